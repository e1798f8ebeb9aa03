#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>
#include <variant>

namespace wgt {

/// Python's `start:stop:step`. `Slice{}` is `:`, and `Slice{.step = -1}` is `::-1`.
struct Slice {
  std::optional<int64_t> start = std::nullopt;
  std::optional<int64_t> stop = std::nullopt;
  int64_t step = 1;
};

struct NewAxis {};
struct Ellipsis {};

inline constexpr NewAxis newaxis;
inline constexpr Ellipsis ellipsis;

/// One item between the brackets of `x[...]`.
struct Index {
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  Index(T position)
      : item(std::cmp_greater(position, INT64_MAX) ? INT64_MAX : static_cast<int64_t>(position)) {}
  Index(Slice slice) : item(slice) {}
  Index(NewAxis marker) : item(marker) {}
  Index(Ellipsis marker) : item(marker) {}

  std::variant<int64_t, Slice, NewAxis, Ellipsis> item;
};

}  // namespace wgt
