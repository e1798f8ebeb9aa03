#pragma once

#include "wgtensor/array.hpp"

namespace wgt {

/// The matrix product over the last two axes; the others broadcast. A vector counts as a row on the
/// left and as a column on the right. Transposed and sliced operands are read in place.
Array matmul(const Array& a, const Array& b);

/// NumPy's `dot`: sums over the last axis of `a` and the one before the last of `b`, or its only
/// one. It conjugates neither.
Array dot(const Array& a, const Array& b);

/// The sum of `conj(a) * b` along an axis of both. The others broadcast.
Array vecdot(const Array& a, const Array& b, int64_t axis = -1);

/// Sums products over listed pairs of axes, or the last `count` of `a` and the first of `b`.
Array tensordot(const Array& a, const Array& b, const Dims& a_axes, const Dims& b_axes);
Array tensordot(const Array& a, const Array& b, int64_t count = 2);

/// NumPy's `einsum`, as matrix products of pairs in a greedy order that keeps results small.
Array einsum(std::string_view subscripts, const std::vector<Array>& operands);

}  // namespace wgt
