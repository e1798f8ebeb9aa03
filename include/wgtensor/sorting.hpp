#pragma once

#include "wgtensor/array.hpp"

// The order is NumPy's: NaN is greatest, the two zeros are equal, and complex numbers go by their
// real parts first. Every sort is stable. The functions on sets flatten their inputs.
namespace wgt {

Array sort(const Array& x, int64_t axis = -1, bool descending = false);
Array argsort(const Array& x, int64_t axis = -1, bool descending = false);

struct TopK {
  Array values;
  Array indices;
};

/// The `k` greatest or least elements along an axis, best first.
TopK top_k(const Array& x, int64_t k, int64_t axis = -1, bool largest = true);

enum class Side : uint8_t { left, right };

/// Where each value would go in a real vector that is sorted, or that `sorter` sorts.
Array searchsorted(const Array& sorted, const Operand& values, Side side = Side::left,
                   const std::optional<Array>& sorter = {});

struct Unique {
  Array values;           ///< Ascending. Each NaN is distinct.
  Array indices;          ///< Of each value's first occurrence
  Array inverse_indices;  ///< Into `values`, in the input's shape
  Array counts;
};

/// It waits for the number of values. The other parts are computed only if they are read.
Unique unique_all(const Array& x);

/// Whether each element equals any candidate, or with `invert` none.
Array isin(const Operand& elements, const Operand& candidates, bool invert = false);

}  // namespace wgt
