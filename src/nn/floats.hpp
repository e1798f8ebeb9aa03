#pragma once

#include "core/text.hpp"
#include "ops/record.hpp"
#include "wgtensor/wgtensor.hpp"

namespace wgt::nn {

inline void require_floats(std::string_view operation, const Array& x) {
  if (!is_floating(x.dtype())) {
    throw DtypeError(text("{}: it takes real floats, not {}; use astype", operation, x.dtype()));
  }
  ops::check_arithmetic(operation, x.dtype(), x.device());
}

/// Real floats, in float32 at the least.
inline Array widened(std::string_view operation, const Array& x) {
  require_floats(operation, x);
  return ops::at_least_float32(x);
}

inline void require_shape(std::string_view operation, std::string_view name, const MaybeArray& x,
                          const Shape& shape) {
  if (!x || x->shape() == shape) return;
  throw ShapeError(text("{}: {} has shape {}, not {}", operation, name, x->shape(), shape));
}

inline void require_fraction(std::string_view operation, std::string_view name, double value) {
  if (value >= 0 && value <= 1) return;
  throw ValueError(text("{}: {} is {}, not from 0 to 1", operation, name, Scalar(value)));
}

/// A vector with this many axes of size 1 after its own, so that it meets the channels.
inline Array per_channel(const Array& vector, int spatial_axes) {
  return reshape(vector, joined(vector.size(), Shape::filled(spatial_axes, 1)));
}

}  // namespace wgt::nn
