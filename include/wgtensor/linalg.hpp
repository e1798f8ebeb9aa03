#pragma once

#include "wgtensor/array.hpp"

namespace wgt {

/// The matrix product over the last two axes; the others broadcast. A vector counts as a row on the
/// left and as a column on the right. Transposed and sliced operands are read in place.
Array matmul(const Array& a, const Array& b);

/// The inner product of two vectors.
Array dot(const Array& a, const Array& b);

}  // namespace wgt
