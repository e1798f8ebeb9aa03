#pragma once

#include "ops/record.hpp"

namespace wgt::ops {

/// An array from real and imaginary parts of one floating dtype, which broadcast.
Array make_complex(const Array& real, const Array& imaginary);

/// A primitive that has no complex formula of its own, composed from real operations, with the
/// special values of C's Annex G. `w` is ignored by functions of one argument.
/// Throws `DtypeError` if it is not defined for complex numbers.
Array complex_form(std::string_view operation, Op op, const Array& z, const Array& w);

Array complex_atan(const Array& z);

}  // namespace wgt::ops
