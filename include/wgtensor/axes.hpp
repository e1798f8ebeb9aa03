#pragma once

#include <concepts>
#include <optional>

#include "wgtensor/shape.hpp"

namespace wgt {

/// One axis, several, or all of them. Negative axes count from the end.
class Axes {
 public:
  explicit Axes(std::nullopt_t /*all*/) noexcept {}
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  Axes(T axis) : listed_(static_cast<int64_t>(axis)) {}
  Axes(std::initializer_list<int64_t> axes) : listed_(axes) {}
  Axes(const Dims& axes) : listed_(axes) {}

  /// Nothing for all axes.
  const std::optional<Dims>& listed() const { return listed_; }

 private:
  std::optional<Dims> listed_;
};

inline const Axes all_axes(std::nullopt);

}  // namespace wgt
