#pragma once

#include "wgtensor/elementwise.hpp"

// The elementwise functions by name, for the bindings of other languages and for `estimate`.
namespace wgt::ops {

struct UnaryFunction {
  const char* name;
  Array (*function)(const Array&);
  const char* doc;
};

struct BinaryFunction {
  const char* name;
  Array (*function)(const Operand&, const Operand&);
  const char* doc;
};

// clang-format off
inline constexpr auto unary_functions = std::to_array<UnaryFunction>({
  {"abs", abs, "The absolute value."},
  {"acos", acos, "The inverse cosine."},
  {"acosh", acosh, "The inverse hyperbolic cosine."},
  {"asin", asin, "The inverse sine."},
  {"asinh", asinh, "The inverse hyperbolic sine."},
  {"atan", atan, "The inverse tangent."},
  {"atanh", atanh, "The inverse hyperbolic tangent."},
  {"bitwise_invert", bitwise_invert, "Flips every bit."},
  {"ceil", ceil, "Rounds up."},
  {"conj", conj, "The complex conjugate."},
  {"cos", cos, "The cosine."},
  {"cosh", cosh, "The hyperbolic cosine."},
  {"erf", erf, "The error function."},
  {"exp", exp, "e to the power x."},
  {"expm1", expm1, "exp(x) - 1, accurate near 0."},
  {"floor", floor, "Rounds down."},
  {"imag", imag, "The imaginary part."},
  {"isfinite", isfinite, "Whether it is neither infinite nor NaN."},
  {"isinf", isinf, "Whether it is infinite."},
  {"isnan", isnan, "Whether it is NaN."},
  {"log", log, "The natural logarithm."},
  {"log10", log10, "The logarithm to base 10."},
  {"log1p", log1p, "log(1 + x), accurate near 0."},
  {"log2", log2, "The logarithm to base 2."},
  {"logical_not", logical_not, "Whether it is zero."},
  {"negative", negative, "-x."},
  {"positive", positive, "+x, a copy."},
  {"real", real, "The real part."},
  {"reciprocal", reciprocal, "1 / x."},
  {"relu", relu, "maximum(x, 0)."},
  {"rsqrt", rsqrt, "1 / sqrt(x)."},
  {"sigmoid", sigmoid, "1 / (1 + exp(-x))."},
  {"sign", sign, "-1, 0, 1 or NaN; for a complex number, x / abs(x)."},
  {"signbit", signbit, "Whether the sign bit is set."},
  {"sin", sin, "The sine."},
  {"sinh", sinh, "The hyperbolic sine."},
  {"sqrt", sqrt, "The square root."},
  {"square", square, "x * x."},
  {"tan", tan, "The tangent."},
  {"tanh", tanh, "The hyperbolic tangent."},
  {"trunc", trunc, "Rounds toward zero."},
});

inline constexpr auto binary_functions = std::to_array<BinaryFunction>({
  {"add", add, "x1 + x2."},
  {"atan2", atan2, "The angle of the point with y = x1 and x = x2."},
  {"bitwise_and", bitwise_and, "x1 & x2."},
  {"bitwise_left_shift", bitwise_left_shift, "x1 << x2."},
  {"bitwise_or", bitwise_or, "x1 | x2."},
  {"bitwise_right_shift", bitwise_right_shift, "x1 >> x2."},
  {"bitwise_xor", bitwise_xor, "x1 ^ x2."},
  {"copysign", copysign, "The size of x1 with the sign of x2."},
  {"divide", divide, "x1 / x2. Integers give float32."},
  {"equal", equal, "x1 == x2."},
  {"floor_divide", floor_divide, "x1 // x2. An integer divided by zero gives 0."},
  {"greater", greater, "x1 > x2."},
  {"greater_equal", greater_equal, "x1 >= x2."},
  {"hypot", hypot, "sqrt(x1**2 + x2**2), without overflow."},
  {"less", less, "x1 < x2."},
  {"less_equal", less_equal, "x1 <= x2."},
  {"logaddexp", logaddexp, "log(exp(x1) + exp(x2)), without overflow."},
  {"logical_and", logical_and, "Whether both are not zero."},
  {"logical_or", logical_or, "Whether either is not zero."},
  {"logical_xor", logical_xor, "Whether just one is not zero."},
  {"maximum", maximum, "The greater, or NaN if either is."},
  {"minimum", minimum, "The lesser, or NaN if either is."},
  {"multiply", multiply, "x1 * x2."},
  {"nextafter", nextafter, "The float next to x1 in the direction of x2."},
  {"not_equal", not_equal, "x1 != x2."},
  {"pow", pow, "x1 ** x2."},
  {"remainder", remainder, "x1 % x2, with the sign of x2."},
  {"subtract", subtract, "x1 - x2."},
});
// clang-format on

}  // namespace wgt::ops
