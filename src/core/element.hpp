#pragma once

#include <array>
#include <cstddef>

#include "core/dtype.hpp"

// Single elements in host memory. These conversions define `astype`.
namespace wgt {

/// Room for one element of any dtype.
using ElementBytes = std::array<std::byte, 16>;

Scalar read_element(Dtype dtype, const std::byte* source);

/// Floats round to nearest even and saturate to an integer's range; integers wrap.
void write_element(Dtype dtype, const Scalar& value, std::byte* destination);

ElementBytes encode_element(Dtype dtype, const Scalar& value);

/// `value` as an element of `dtype` would hold it.
Scalar convert(const Scalar& value, Dtype dtype);

/// False if `dtype` is an integer dtype with no room for `value`, or drops an imaginary part.
bool fits(const Scalar& value, Dtype dtype);

/// The least and the greatest value of a real dtype. For floats these are the infinities.
Scalar lowest_value(Dtype dtype);
Scalar highest_value(Dtype dtype);

}  // namespace wgt
