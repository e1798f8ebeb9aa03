#pragma once

#include "wgtensor/array.hpp"
#include "wgtensor/axes.hpp"

// These return views unless they say otherwise.
namespace wgt {

/// One size may be -1. Copies if no strides can describe the new shape.
Array reshape(const Array& x, const Shape& shape);

Array permute_dims(const Array& x, const Dims& axes);
/// Reverses all axes.
Array transpose(const Array& x);
Array transpose(const Array& x, const Dims& axes);
Array flip(const Array& x, const Axes& axes = all_axes);
Array broadcast_to(const Array& x, const Shape& shape);
/// Removes `axes`, which must have size 1, or else every axis of size 1.
Array squeeze(const Array& x, const Axes& axes = all_axes);
/// Inserts axes of size 1, at these positions of the result.
Array expand_dims(const Array& x, const Dims& axes = 0);

/// Any layout over the data behind `x`. `strides` and `offset` count elements, from the first
/// element of `x`. Throws `IndexError` if the view would reach outside the data.
Array as_strided(const Array& x, const Shape& shape, const Strides& strides, int64_t offset = 0);

/// A new, contiguous array.
Array copy(const Array& x, Order order = Order::row_major);

/// A new array: `arrays` joined along an existing axis.
Array concat(const std::vector<Array>& arrays, int64_t axis = 0);
/// A new array: `arrays` joined along a new axis.
Array stack(const std::vector<Array>& arrays, int64_t axis = 0);

}  // namespace wgt
