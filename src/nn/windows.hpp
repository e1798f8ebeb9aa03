#pragma once

#include "wgtensor/array.hpp"

namespace wgt::nn {

/// A window that slides over the last axes of an array. Each list has a number for each of those.
struct Window {
  Dims size;
  Dims stride;
  Dims dilation;
  Dims before;  ///< The padding
  Dims after;

  /// From its first element to its last.
  int64_t span(int axis) const { return dilation[axis] * (size[axis] - 1) + 1; }
};

/// A list for `count` axes, from one with that many numbers or with one. None may be below `least`.
Dims per_axis(std::string_view operation, std::string_view name, const Dims& given, int count,
              int64_t least);

/// A view of the padded array with the axes (leading..., places..., offsets in the window...).
Array windows_of(std::string_view operation, const Array& x, const Window& window,
                 const Scalar& fill);

}  // namespace wgt::nn
