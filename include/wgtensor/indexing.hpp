#pragma once

#include "wgtensor/array.hpp"

// Indexing with arrays. Negative indices count from the end.
//
// Only the device can see an index that is out of range. So a function that reads returns at once,
// and reading its result, or anything computed from it, throws `IndexError`. A function that writes
// waits for the check, and changes nothing if it fails.
namespace wgt {

/// One item of NumPy's advanced index: a basic index, or an array of integers or booleans.
using Selector = std::variant<Index, Array>;

/// NumPy's `x[selectors]`: a view if all are basic, and otherwise a new array. A boolean array
/// makes it wait for the device, since the shape depends on the data.
Array gather(const Array& x, const std::vector<Selector>& selectors);

/// NumPy's `x[selectors] = value`. Where an element is selected twice, the later value stays.
void scatter(const Array& x, const std::vector<Selector>& selectors, const Operand& value);

/// NumPy's `add.at(x, selectors, value)`. The order of the sums depends only on the indices.
void scatter_add(const Array& x, const std::vector<Selector>& selectors, const Operand& value);

/// The items at `indices` along an axis, or of the flattened array.
Array take(const Array& x, const Array& indices, std::optional<int64_t> axis = {});

/// For each position of `indices`, which has the rank of `x`, one element along the axis.
Array take_along_axis(const Array& x, const Array& indices, int64_t axis = -1);

/// `size` items along an axis, from `start`: an array of one integer that is not negative. Unlike
/// a slice it is a new array, and `compile` does not fix its place.
Array dynamic_slice(const Array& x, const Array& start, int64_t size, int64_t axis = 0);

/// Writes `values`, which has the rank of `x`, to such a slice.
void dynamic_update(const Array& x, const Array& start, const Array& values, int64_t axis = 0);

/// The coordinates of the elements that are not zero, one int64 vector for each axis. It waits.
std::vector<Array> nonzero(const Array& x);

}  // namespace wgt
