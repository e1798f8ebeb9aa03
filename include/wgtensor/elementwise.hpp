#pragma once

#include "wgtensor/array.hpp"

// Operands broadcast and promote as in NumPy. Either side may be a plain number.
namespace wgt {

/// A new array of `dtype`. Floats saturate to an integer's range and NaN becomes 0; integers wrap;
/// complex numbers lose their imaginary part.
Array astype(const Array& x, Dtype dtype);

Array add(const Operand& a, const Operand& b);
Array subtract(const Operand& a, const Operand& b);
Array multiply(const Operand& a, const Operand& b);
/// True division: integers give float32.
Array divide(const Operand& a, const Operand& b);
/// Rounds the quotient down. An integer divided by zero gives 0. With an infinity it is `a / b`,
/// as the Array API standard asks and NumPy does not.
Array floor_divide(const Operand& a, const Operand& b);
/// Has the sign of `b`. An integer divided by zero leaves 0.
Array remainder(const Operand& a, const Operand& b);
/// For integers, a negative plain exponent is a `ValueError`, and one in an array gives the power
/// rounded toward zero.
Array pow(const Operand& a, const Operand& b);
/// NaN if either is NaN.
Array minimum(const Operand& a, const Operand& b);
Array maximum(const Operand& a, const Operand& b);
Array clip(const Array& x, const std::optional<Operand>& min, const std::optional<Operand>& max);

Array copysign(const Operand& a, const Operand& b);
/// The float next to `a` in the direction of `b`.
Array nextafter(const Operand& a, const Operand& b);
Array hypot(const Operand& a, const Operand& b);
Array atan2(const Operand& y, const Operand& x);
/// `log(exp(a) + exp(b))`, without overflow.
Array logaddexp(const Operand& a, const Operand& b);

Array positive(const Array& x);
Array negative(const Array& x);
/// -1, 0, 1 or NaN. For a complex number, `x / abs(x)`.
Array sign(const Array& x);
Array signbit(const Array& x);
Array square(const Array& x);
Array abs(const Array& x);
Array reciprocal(const Array& x);
Array sqrt(const Array& x);
Array rsqrt(const Array& x);
Array exp(const Array& x);
Array log(const Array& x);
Array expm1(const Array& x);
Array log1p(const Array& x);
Array log2(const Array& x);
Array log10(const Array& x);
Array sin(const Array& x);
Array cos(const Array& x);
Array tan(const Array& x);
Array asin(const Array& x);
Array acos(const Array& x);
Array atan(const Array& x);
Array sinh(const Array& x);
Array cosh(const Array& x);
Array tanh(const Array& x);
Array asinh(const Array& x);
Array acosh(const Array& x);
Array atanh(const Array& x);
Array trunc(const Array& x);
Array floor(const Array& x);
Array ceil(const Array& x);
/// Ties go to the even neighbour.
Array round(const Array& x);
/// Rounds floats to decimal places as NumPy does: it scales, rounds, and scales back.
Array round_to_places(const Array& x, int64_t decimals);

/// These give new arrays, not views.
Array real(const Array& x);
Array imag(const Array& x);
Array conj(const Array& x);

Array bitwise_and(const Operand& a, const Operand& b);
Array bitwise_or(const Operand& a, const Operand& b);
Array bitwise_xor(const Operand& a, const Operand& b);
Array bitwise_invert(const Array& x);
/// A count that is negative, or not less than the width, shifts every bit out.
Array bitwise_left_shift(const Operand& a, const Operand& count);
Array bitwise_right_shift(const Operand& a, const Operand& count);

Array relu(const Array& x);
/// `x` where it is not negative, and `slope * x` elsewhere.
Array prelu(const Array& x, const Operand& slope);
Array sigmoid(const Array& x);
Array erf(const Array& x);

Array equal(const Operand& a, const Operand& b);
Array not_equal(const Operand& a, const Operand& b);
Array less(const Operand& a, const Operand& b);
Array less_equal(const Operand& a, const Operand& b);
Array greater(const Operand& a, const Operand& b);
Array greater_equal(const Operand& a, const Operand& b);
Array isnan(const Array& x);
Array isinf(const Array& x);
Array isfinite(const Array& x);

Array logical_and(const Operand& a, const Operand& b);
Array logical_or(const Operand& a, const Operand& b);
Array logical_xor(const Operand& a, const Operand& b);
Array logical_not(const Array& x);
Array where(const Array& condition, const Operand& if_true, const Operand& if_false);

inline Array operator+(const Operand& a, const Operand& b) { return add(a, b); }
inline Array operator-(const Operand& a, const Operand& b) { return subtract(a, b); }
inline Array operator*(const Operand& a, const Operand& b) { return multiply(a, b); }
inline Array operator/(const Operand& a, const Operand& b) { return divide(a, b); }
inline Array operator%(const Operand& a, const Operand& b) { return remainder(a, b); }
inline Array operator&(const Operand& a, const Operand& b) { return bitwise_and(a, b); }
inline Array operator|(const Operand& a, const Operand& b) { return bitwise_or(a, b); }
inline Array operator^(const Operand& a, const Operand& b) { return bitwise_xor(a, b); }
inline Array operator<<(const Operand& a, const Operand& b) { return bitwise_left_shift(a, b); }
inline Array operator>>(const Operand& a, const Operand& b) { return bitwise_right_shift(a, b); }
inline Array operator~(const Array& x) { return bitwise_invert(x); }
inline Array operator-(const Array& x) { return negative(x); }
inline Array operator==(const Operand& a, const Operand& b) { return equal(a, b); }
inline Array operator!=(const Operand& a, const Operand& b) { return not_equal(a, b); }
inline Array operator<(const Operand& a, const Operand& b) { return less(a, b); }
inline Array operator<=(const Operand& a, const Operand& b) { return less_equal(a, b); }
inline Array operator>(const Operand& a, const Operand& b) { return greater(a, b); }
inline Array operator>=(const Operand& a, const Operand& b) { return greater_equal(a, b); }
inline Array operator&&(const Array& a, const Array& b) { return logical_and(a, b); }
inline Array operator||(const Array& a, const Array& b) { return logical_or(a, b); }
inline Array operator!(const Array& x) { return logical_not(x); }

/// Writes the result of an operation on `x` through that view, in place if it can. As in NumPy, the
/// result must be of the kind that `x` holds.
void write_result(std::string_view operation, const Array& x, Array result);

inline void operator+=(const Array& x, const Operand& y) { write_result("+=", x, x + y); }
inline void operator-=(const Array& x, const Operand& y) { write_result("-=", x, x - y); }
inline void operator*=(const Array& x, const Operand& y) { write_result("*=", x, x * y); }
inline void operator/=(const Array& x, const Operand& y) { write_result("/=", x, x / y); }
inline void operator%=(const Array& x, const Operand& y) { write_result("%=", x, x % y); }
inline void operator&=(const Array& x, const Operand& y) { write_result("&=", x, x & y); }
inline void operator|=(const Array& x, const Operand& y) { write_result("|=", x, x | y); }
inline void operator^=(const Array& x, const Operand& y) { write_result("^=", x, x ^ y); }

}  // namespace wgt
