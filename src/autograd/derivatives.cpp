#include <numbers>

#include "autograd/rules.hpp"
#include "ops/complex.hpp"
#include "wgtensor/elementwise.hpp"

namespace wgt::autograd {
namespace {

using graph::Op;

/// The arguments, the result, and its cotangent.
struct Terms {
  const Array &a, &b, &c, &y, &g;
};

using Rule = Array (*)(const Terms&);

struct Row {
  Op op;
  Rule for_a;
  Rule for_b;
};

constexpr Rule zero = nullptr;

/// Equals share the gradient. A plain number takes it all, so that relu has none at 0.
Array share(const Terms& t, const Array& wins, const Array& other) {
  if (other.cell()->node()->is_plain_number) return where(wins, t.g, 0);
  return where(wins, t.g, where(t.a == t.b, t.g * 0.5, 0));
}

/// `a^(b - 1)`, which is finite where `b` is 0, since it is then multiplied by that.
Array lower_power(const Array& a, const Array& b) {
  return pow(a, where(b == 0 && !isfinite(1 / a), 0, b - 1));
}

Array root_of_one_plus_square(const Array& x) {
  return is_complex(x.dtype()) ? sqrt(1 + x * x) : hypot(x, 1);
}

Array one_less_square(const Array& x) { return (1 - x) * (1 + x); }

/// `x / size`, and 0 at the origin.
Array direction(const Array& x, const Array& size) { return x / where(size == 0, 1, size); }

Array over_squares(const Array& x, const Terms& t) {
  const Array size = hypot(t.a, t.b);
  return t.g * direction(direction(x, size), size);
}

// clang-format off
#define WGT_RULE(expression) [](const Terms& t) -> Array { return (expression); }
constexpr std::array<Row, graph::op_count> table{{
  {Op::cast,         WGT_RULE(ops::as(t.g, t.a.dtype())), zero},
  {Op::reinterpret,  zero, zero},
  {Op::imag,         WGT_RULE(ops::make_complex(ops::constant(t.g.shape(), 0, t.g.dtype(), t.g.device()), t.g)), zero},
  {Op::make_complex, WGT_RULE(real(t.g)), WGT_RULE(imag(t.g))},
  {Op::add,          WGT_RULE(t.g), WGT_RULE(t.g)},
  {Op::subtract,     WGT_RULE(t.g), WGT_RULE(-t.g)},
  {Op::multiply,     WGT_RULE(t.g * t.b), WGT_RULE(t.g * t.a)},
  {Op::divide,       WGT_RULE(t.g / t.b), WGT_RULE(-(t.g / t.b) * t.y)},
  {Op::floor_divide, zero, zero},
  {Op::remainder,    WGT_RULE(t.g), WGT_RULE(-t.g * floor_divide(t.a, t.b))},
  {Op::pow,          WGT_RULE(t.g * t.b * lower_power(t.a, t.b)),
                     WGT_RULE(t.g * t.y * log(where(t.a == 0, 1, t.a)))},
  {Op::minimum,      WGT_RULE(share(t, t.a < t.b, t.b)), WGT_RULE(share(t, t.b < t.a, t.a))},
  {Op::maximum,      WGT_RULE(share(t, t.a > t.b, t.b)), WGT_RULE(share(t, t.b > t.a, t.a))},
  {Op::negative,     WGT_RULE(-t.g), zero},
  {Op::abs,          WGT_RULE(t.g * sign(t.a)), zero},
  {Op::sqrt,         WGT_RULE(t.g / (2 * t.y)), zero},
  {Op::rsqrt,        WGT_RULE(t.g * t.y * (t.y * t.y * -0.5)), zero},
  {Op::exp,          WGT_RULE(t.g * t.y), zero},
  {Op::log,          WGT_RULE(t.g / t.a), zero},
  {Op::sin,          WGT_RULE(t.g * cos(t.a)), zero},
  {Op::cos,          WGT_RULE(-t.g * sin(t.a)), zero},
  {Op::tan,          WGT_RULE(t.g * (1 + t.y * t.y)), zero},
  {Op::tanh,         WGT_RULE(t.g * one_less_square(t.y)), zero},
  {Op::sigmoid,      WGT_RULE(t.g * t.y * (1 - t.y)), zero},
  {Op::erf,          WGT_RULE(t.g * exp(-t.a * t.a) * (2 * std::numbers::inv_sqrtpi)), zero},
  {Op::expm1,        WGT_RULE(t.g * exp(t.a)), zero},
  {Op::log1p,        WGT_RULE(t.g / (1 + t.a)), zero},
  {Op::log2,         WGT_RULE(t.g / t.a * std::numbers::log2e), zero},
  {Op::log10,        WGT_RULE(t.g / t.a * std::numbers::log10e), zero},
  {Op::sinh,         WGT_RULE(t.g * cosh(t.a)), zero},
  {Op::cosh,         WGT_RULE(t.g * sinh(t.a)), zero},
  {Op::asin,         WGT_RULE(t.g / sqrt(one_less_square(t.a))), zero},
  {Op::acos,         WGT_RULE(-t.g / sqrt(one_less_square(t.a))), zero},
  {Op::atan2,        WGT_RULE(over_squares(t.b, t)), WGT_RULE(over_squares(-t.a, t))},
  {Op::asinh,        WGT_RULE(t.g / root_of_one_plus_square(t.a)), zero},
  {Op::acosh,        WGT_RULE(t.g / (sqrt(t.a - 1) * sqrt(t.a + 1))), zero},
  {Op::atanh,        WGT_RULE(t.g / one_less_square(t.a)), zero},
  {Op::hypot,        WGT_RULE(t.g * direction(t.a, t.y)), WGT_RULE(t.g * direction(t.b, t.y))},
  {Op::logaddexp,    WGT_RULE(t.g * sigmoid(t.a - t.b)), WGT_RULE(t.g * sigmoid(t.b - t.a))},
  {Op::copysign,     WGT_RULE(t.g * sign(t.a) * sign(t.y)), zero},
  {Op::trunc,        zero, zero},
  {Op::floor,        zero, zero},
  {Op::ceil,         zero, zero},
  {Op::round,        zero, zero},
  {Op::bitwise_and,  zero, zero},
  {Op::bitwise_or,   zero, zero},
  {Op::bitwise_xor,  zero, zero},
  {Op::left_shift,   zero, zero},
  {Op::right_shift,  zero, zero},
  {Op::equal,        zero, zero},
  {Op::not_equal,    zero, zero},
  {Op::less,         zero, zero},
  {Op::less_equal,   zero, zero},
  {Op::select,       WGT_RULE(where(t.c, t.g, 0)), WGT_RULE(where(t.c, 0, t.g))},
  {Op::sort_key,     zero, zero},
  {Op::join_words,   zero, zero},
  {Op::random_bits,  zero, zero},
}};
#undef WGT_RULE
// clang-format on

static_assert(graph::has_one_row_per_op(table), "each primitive needs a row, in the order of Op");

}  // namespace

Array conjugate(const Array& x) { return is_complex(x.dtype()) ? conj(x) : x; }

std::optional<Array> derivative(const device::Tape::Step& step, size_t input, const Array& g) {
  const Row& row = table[static_cast<size_t>(step.op)];
  const Rule rule = input == 0 ? row.for_a : row.for_b;
  if (rule == zero) return std::nullopt;
  const Arrays& x = step.inputs;
  const auto apply = [&](const Array& cotangent) {
    return rule({x[0], x[std::min<size_t>(1, x.size() - 1)], x.back(), step.results[0], cotangent});
  };
  // A complex function multiplies its cotangent by the conjugate of its slope.
  const bool only_moves = graph::primitive(step.op).rule == graph::Rule::internal;
  return only_moves ? apply(g) : conjugate(apply(conjugate(g)));
}

}  // namespace wgt::autograd
