#include "wgtensor/elementwise.hpp"

#include <bit>
#include <cmath>

#include "core/text.hpp"
#include "ops/complex.hpp"
#include "ops/promotion.hpp"
#include "wgtensor/error.hpp"
#include "wgtensor/exact.hpp"
#include "wgtensor/manipulation.hpp"

namespace wgt {

using namespace ops;

namespace {

Array apply(Op op, Operands operands) { return elementwise(primitive(op).name, op, operands); }

Array swapped(std::string_view operation, Op op, const Operand& a, const Operand& b) {
  common_shape(operation, {a, b});  // So that an error lists the shapes in the caller's order.
  return elementwise(operation, op, {b, a});
}

/// A float's bits as a signed integer.
Array bits_of(const Array& x) {
  return reinterpret(x, itemsize(x.dtype()) == 2   ? int16
                        : itemsize(x.dtype()) == 4 ? int32
                                                   : int64);
}

Array shift(Op op, const Operand& a, const Operand& count) {
  const std::string_view operation = primitive(op).name;
  if (common_dtype(operation, {a, count}) != bool_) return apply(op, {a, count});
  return apply(op, {as_array(operation, a, int8, common_device(operation, {a, count})), count});
}

/// By repeated squaring, which unlike `exp(n * log(z))` keeps whole parts whole.
Array whole_power(const Array& x, int64_t exponent) {
  Array result = x;
  for (int bit = std::bit_width(static_cast<uint64_t>(exponent)) - 2; bit >= 0; --bit) {
    result = elementwise("pow", Op::multiply, {result, result});
    if ((exponent >> bit & 1) != 0) result = result * x;
  }
  return exponent == 1 ? copy(x) : result;
}

Array logical(std::string_view operation, Op op, const Operand& a, const Operand& b) {
  const Device device = common_device(operation, {a, b});
  const auto as_bool = [&](const Operand& x) {
    return x.array() != nullptr ? as(*x.array(), bool_) : constant({}, x.scalar(), bool_, device);
  };
  return elementwise(operation, op, {as_bool(a), as_bool(b)});
}

/// Compares the size of each float with infinity. No integer comes near it.
Array compare_with_infinity(std::string_view operation, Op op, const Array& x) {
  if (is_complex(x.dtype())) {
    const auto compare = [&](const Array& part) {
      return elementwise(operation, op, {abs(part), highest_value(float32)});
    };
    return op == Op::less ? compare(real(x)) && compare(imag(x))
                          : compare(real(x)) || compare(imag(x));
  }
  if (!is_floating(x.dtype())) return constant(x.shape(), op == Op::less, bool_, x.device());
  return elementwise(operation, op, {abs(x), highest_value(float32)});
}

}  // namespace

Array astype(const Array& x, Dtype dtype) {
  return x.dtype() == dtype ? copy(x) : apply_as_is(Op::cast, dtype, {x});
}

Array add(const Operand& a, const Operand& b) { return apply(Op::add, {a, b}); }
Array subtract(const Operand& a, const Operand& b) { return apply(Op::subtract, {a, b}); }
Array multiply(const Operand& a, const Operand& b) { return apply(Op::multiply, {a, b}); }
Array divide(const Operand& a, const Operand& b) { return apply(Op::divide, {a, b}); }
Array floor_divide(const Operand& a, const Operand& b) { return apply(Op::floor_divide, {a, b}); }
Array remainder(const Operand& a, const Operand& b) { return apply(Op::remainder, {a, b}); }
Array minimum(const Operand& a, const Operand& b) { return apply(Op::minimum, {a, b}); }
Array maximum(const Operand& a, const Operand& b) { return apply(Op::maximum, {a, b}); }

Array pow(const Operand& a, const Operand& b) {
  if (b.array() != nullptr) return apply(Op::pow, {a, b});
  const Dtype dtype = common_dtype("pow", {a, b});
  if (kind_of(dtype) < Kind::floating && b.scalar().real() < 0) {
    throw ValueError(text("pow: {} has no power {}; use astype(float32)", dtype, b.scalar()));
  }
  const double exponent = b.scalar().real();
  const bool is_small_and_whole =
      fits(b.scalar(), int8) && exponent >= 1 && exponent == std::trunc(exponent);
  if (a.array() != nullptr && a.array()->dtype() == dtype && is_small_and_whole && !is_exact() &&
      (exponent == 2 || is_complex(dtype))) {
    return whole_power(*a.array(), static_cast<int64_t>(exponent));
  }
  return apply(Op::pow, {a, b});
}

Array clip(const Array& x, const std::optional<Operand>& min, const std::optional<Operand>& max) {
  // A plain bound beyond the dtype's range does nothing.
  const auto binds = [&](const std::optional<Operand>& bound, bool is_upper) {
    return bound &&
           (bound->array() != nullptr || fits(bound->scalar(), common_dtype("clip", {x, *bound})) ||
            (bound->scalar().real() < 0) == is_upper);
  };
  const Array raised =
      min && binds(min, false) ? elementwise("clip", Op::maximum, {x, *min}) : copy(x);
  return max && binds(max, true) ? elementwise("clip", Op::minimum, {raised, *max}) : raised;
}

Array nextafter(const Operand& a, const Operand& b) {
  const Device device = common_device("nextafter", {a, b});
  const Dtype dtype = common_dtype("nextafter", {a, b, 0.0});
  const Array from = as_array("nextafter", a, dtype, device);
  const Array to = as_array("nextafter", b, dtype, device);
  const Array bits = bits_of(from);
  // Neighbouring floats have neighbouring bits, which grow away from zero.
  const Array moved =
      where(elementwise("nextafter", Op::less, {from, to}) == (from > 0), bits + 1, bits - 1);
  const Array next = reinterpret(where(from == 0, bits_of(copysign(0, to)) + 1, moved), dtype);
  return where(from == to || isnan(to), to, where(isnan(from), from, next));
}

Array sign(const Array& x) {
  if (is_complex(x.dtype())) {
    const Array size = abs(x);
    return where(x == 0, 0, make_complex(real(x) / size, imag(x) / size));
  }
  const Array direction =
      elementwise("sign", Op::subtract, {as(x > 0, x.dtype()), as(x < 0, x.dtype())});
  return is_floating(x.dtype()) ? where(isnan(x), x, direction) : direction;
}

Array signbit(const Array& x) {
  return elementwise("signbit", Op::less, {is_floating(x.dtype()) ? bits_of(x) : x, 0});
}

Array atan(const Array& x) {
  return is_complex(x.dtype()) ? complex_atan(x) : elementwise("atan", Op::atan2, {x, 1});
}

Array real(const Array& x) { return astype(x, part_dtype(x.dtype())); }

Array imag(const Array& x) {
  if (!is_complex(x.dtype())) return constant(x.shape(), 0, x.dtype(), x.device());
  return apply_as_is(Op::imag, part_dtype(x.dtype()), {x});
}

Array conj(const Array& x) {
  return is_complex(x.dtype()) ? make_complex(real(x), -imag(x)) : copy(x);
}

Array copysign(const Operand& a, const Operand& b) { return apply(Op::copysign, {a, b}); }
Array hypot(const Operand& a, const Operand& b) { return apply(Op::hypot, {a, b}); }
Array logaddexp(const Operand& a, const Operand& b) { return apply(Op::logaddexp, {a, b}); }
Array bitwise_and(const Operand& a, const Operand& b) { return apply(Op::bitwise_and, {a, b}); }
Array bitwise_or(const Operand& a, const Operand& b) { return apply(Op::bitwise_or, {a, b}); }
Array bitwise_xor(const Operand& a, const Operand& b) { return apply(Op::bitwise_xor, {a, b}); }
Array atan2(const Operand& y, const Operand& x) { return apply(Op::atan2, {y, x}); }
Array bitwise_left_shift(const Operand& a, const Operand& count) {
  return shift(Op::left_shift, a, count);
}
Array bitwise_right_shift(const Operand& a, const Operand& count) {
  return shift(Op::right_shift, a, count);
}

Array bitwise_invert(const Array& x) {
  return elementwise("bitwise_invert", Op::bitwise_xor, {x, convert(-1, x.dtype())});
}

Array positive(const Array& x) { return copy(x); }
Array square(const Array& x) { return elementwise("square", Op::multiply, {x, x}); }
Array expm1(const Array& x) { return apply(Op::expm1, {x}); }
Array log1p(const Array& x) { return apply(Op::log1p, {x}); }
Array log2(const Array& x) { return apply(Op::log2, {x}); }
Array log10(const Array& x) { return apply(Op::log10, {x}); }
Array asin(const Array& x) { return apply(Op::asin, {x}); }
Array acos(const Array& x) { return apply(Op::acos, {x}); }
Array sinh(const Array& x) { return apply(Op::sinh, {x}); }
Array cosh(const Array& x) { return apply(Op::cosh, {x}); }
Array asinh(const Array& x) { return apply(Op::asinh, {x}); }
Array acosh(const Array& x) { return apply(Op::acosh, {x}); }
Array atanh(const Array& x) { return apply(Op::atanh, {x}); }
Array trunc(const Array& x) { return apply(Op::trunc, {x}); }
Array negative(const Array& x) { return apply(Op::negative, {x}); }
Array abs(const Array& x) { return apply(Op::abs, {x}); }
Array reciprocal(const Array& x) { return elementwise("reciprocal", Op::divide, {1, x}); }
Array sqrt(const Array& x) { return apply(Op::sqrt, {x}); }
Array rsqrt(const Array& x) { return apply(Op::rsqrt, {x}); }
Array exp(const Array& x) { return apply(Op::exp, {x}); }
Array log(const Array& x) { return apply(Op::log, {x}); }
Array sin(const Array& x) { return apply(Op::sin, {x}); }
Array cos(const Array& x) { return apply(Op::cos, {x}); }
Array tan(const Array& x) { return apply(Op::tan, {x}); }
Array tanh(const Array& x) { return apply(Op::tanh, {x}); }
Array floor(const Array& x) { return apply(Op::floor, {x}); }
Array ceil(const Array& x) { return apply(Op::ceil, {x}); }
Array round(const Array& x) { return apply(Op::round, {x}); }

Array round_to_places(const Array& x, int64_t decimals) {
  const bool is_whole = kind_of(x.dtype()) < Kind::floating;
  if (decimals == 0 || (is_whole && decimals > 0)) return round(x);
  if (is_whole) {
    throw DtypeError(text("round: {} cannot be rounded to tens; cast it to a float", x.dtype()));
  }
  const Array wide = at_least_float32(x);
  const double scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  const Array rounded = decimals > 0 ? round(wide * scale) / scale : round(wide / scale) * scale;
  // What overflows when it is scaled has no decimals to lose.
  return as(where(isfinite(rounded), rounded, wide), x.dtype());
}

Array relu(const Array& x) { return elementwise("relu", Op::maximum, {x, false}); }
Array sigmoid(const Array& x) { return apply(Op::sigmoid, {x}); }

Array erf(const Array& x) { return apply(Op::erf, {x}); }

Array prelu(const Array& x, const Operand& slope) {
  const Array scaled = elementwise("prelu", Op::multiply, {x, slope});
  return where(x < 0, scaled, x);
}

Array equal(const Operand& a, const Operand& b) { return apply(Op::equal, {a, b}); }
Array not_equal(const Operand& a, const Operand& b) { return apply(Op::not_equal, {a, b}); }
Array less(const Operand& a, const Operand& b) { return apply(Op::less, {a, b}); }
Array less_equal(const Operand& a, const Operand& b) { return apply(Op::less_equal, {a, b}); }
Array greater(const Operand& a, const Operand& b) { return swapped("greater", Op::less, a, b); }

Array greater_equal(const Operand& a, const Operand& b) {
  return swapped("greater_equal", Op::less_equal, a, b);
}

Array isnan(const Array& x) { return elementwise("isnan", Op::not_equal, {x, x}); }
Array isinf(const Array& x) { return compare_with_infinity("isinf", Op::equal, x); }
Array isfinite(const Array& x) { return compare_with_infinity("isfinite", Op::less, x); }

Array logical_and(const Operand& a, const Operand& b) {
  return logical("logical_and", Op::minimum, a, b);
}
Array logical_or(const Operand& a, const Operand& b) {
  return logical("logical_or", Op::maximum, a, b);
}
Array logical_xor(const Operand& a, const Operand& b) {
  return logical("logical_xor", Op::not_equal, a, b);
}
Array logical_not(const Array& x) { return equal(as(x, bool_), false); }

Array where(const Array& condition, const Operand& if_true, const Operand& if_false) {
  const Device device = common_device("where", {condition, if_true, if_false});
  const Shape shape = common_shape("where", {condition, if_true, if_false});
  const Dtype dtype = common_dtype("where", {if_true, if_false});
  graph::NodePtr node = make_node(graph::NodeKind::elementwise, dtype, shape, Op::select);
  node->inputs = {input_edge("where", if_true, dtype, shape),
                  input_edge("where", if_false, dtype, shape),
                  input_edge("where", condition, bool_, shape)};
  return record(device, std::move(node));
}

}  // namespace wgt
