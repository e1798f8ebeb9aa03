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

Shape broadcast_shapes(const std::vector<Shape>& shapes);
std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays);
Array moveaxis(const Array& x, const Dims& source, const Dims& destination);
Array swapaxes(const Array& x, int64_t first, int64_t second);
std::vector<Array> unstack(const Array& x, int64_t axis = 0);

// The rest give new arrays.

/// With all axes, it shifts the elements in row-major order.
Array roll(const Array& x, const Dims& shift, const Axes& axes = all_axes);
Array tile(const Array& x, const Dims& repetitions);
/// Repeats each item along an axis, or of the flattened array. It waits for an array of counts.
Array repeat(const Array& x, const Operand& repeats, std::optional<int64_t> axis = {});

enum class PadMode : uint8_t { constant, edge, reflect, symmetric, wrap };

/// `widths` has the counts before and after, for each axis or once for all.
Array pad(const Array& x, const std::vector<std::array<int64_t, 2>>& widths,
          PadMode mode = PadMode::constant, const Scalar& value = 0);

/// Zeroes what lies above, or below, the diagonal that is `k` places above the main one.
Array tril(const Array& x, int64_t k = 0);
Array triu(const Array& x, int64_t k = 0);

/// One grid for each vector. `cartesian` swaps the first two axes.
std::vector<Array> meshgrid(const std::vector<Array>& vectors, bool cartesian = true);

}  // namespace wgt
