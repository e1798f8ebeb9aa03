#include "graph/primitive.hpp"

#include <cmath>

#include "core/element.hpp"
#include "graph/host_math.hpp"
#include "graph/portable.hpp"

namespace wgt::graph {
namespace {

// clang-format off
constexpr std::array<Primitive, op_count> table{{
  // These only convert or move bits, for any dtypes: see kernels/formula.cpp and host/formula.cpp.
  {.op = Op::cast, .name = "astype", .arity = 1, .rule = Rule::internal},
  {.op = Op::reinterpret, .name = "reinterpret", .arity = 1, .rule = Rule::internal, .cost = 0},
  {.op = Op::imag, .name = "imag", .arity = 1, .rule = Rule::internal, .cost = 0},
  {.op = Op::make_complex, .name = "make_complex", .arity = 2, .rule = Rule::internal, .cost = 0},

  {.op = Op::add, .name = "add", .arity = 2, .rule = Rule::same,
   .wgsl = {.real = "add(a, b)", .word = "a + b", .wide = "add_64(a, b)", .exact = "add(a, b)",
            .complex = "complex_add(a, b)"},
   .host = {.real = [](Reals x) { return x.a + x.b; },
            .integer = [](Integers x) { return x.a + x.b; },
            .complex = complex_sum}},

  {.op = Op::subtract, .name = "subtract", .arity = 2, .rule = Rule::not_bool,
   .wgsl = {.real = "sub(a, b)", .word = "a - b", .wide = "subtract_64(a, b)", .exact = "sub(a, b)"},
   .host = {.real = [](Reals x) { return x.a - x.b; },
            .integer = [](Integers x) { return x.a - x.b; }}},

  {.op = Op::multiply, .name = "multiply", .arity = 2, .rule = Rule::same,
   .wgsl = {.real = "mul(a, b)", .word = "a * b", .wide = "multiply_64(a, b)",
            .exact = "exact_multiply(a, b)", .complex = "complex_multiply(a, b)"},
   .host = {.real = [](Reals x) { return x.a * x.b; },
            .integer = [](Integers x) { return x.a * x.b; },
            .complex = complex_product}},

  {.op = Op::divide, .name = "divide", .arity = 2, .rule = Rule::floating, .cost = 2,
   .wgsl = {.real = "divide_f32(a, b)", .exact = "exact_divide(a, b)"},
   .host = {.real = [](Reals x) { return x.a / x.b; }}},

  {.op = Op::floor_divide, .name = "floor_divide", .arity = 2, .rule = Rule::numeric, .cost = 12,
   .approximate = true,
   .wgsl = {.real = "floor_divide_f32(a, b)", .word = "floor_divide_$(a, b)",
            .wide = "divide_$(a, b).xy"},
   .host = {.real = floored_quotient, .integer = floored_quotient}},

  {.op = Op::remainder, .name = "remainder", .arity = 2, .rule = Rule::numeric, .cost = 12,
   .approximate = true,
   .wgsl = {.real = "remainder_f32(a, b)", .word = "remainder_$(a, b)", .wide = "divide_$(a, b).zw"},
   .host = {.real = floored_remainder,
            .integer = [](Integers x) { return x.b == 0 ? 0 : x.a - x.b * floored_quotient(x); }}},

  {.op = Op::pow, .name = "pow", .arity = 2, .rule = Rule::numeric, .cost = 24, .approximate = true,
   .wgsl = {.real = "pow_f32(a, b)", .word = "pow_$(a, b)", .wide = "pow_$(a, b)"},
   .host = {.real = [](Reals x) { return std::pow(x.a, x.b); }, .integer = integer_power}},

  {.op = Op::minimum, .name = "minimum", .arity = 2, .rule = Rule::same,
   .wgsl = {.real = "minimum_f32(a, b)", .word = "min(a, b)",
            .wide = "select(b, a, less_$(a, b))",
            .exact = "minimum_f32(a, b)"},
   .host = {.real = [](Reals x) { return least(x.a, x.b); },
            .integer = [](Integers x) { return x.is_less(x.a, x.b) ? x.a : x.b; }}},

  {.op = Op::maximum, .name = "maximum", .arity = 2, .rule = Rule::same,
   .wgsl = {.real = "maximum_f32(a, b)", .word = "max(a, b)",
            .wide = "select(a, b, less_$(a, b))",
            .exact = "maximum_f32(a, b)"},
   .host = {.real = [](Reals x) { return -least(-x.a, -x.b); },
            .integer = [](Integers x) { return x.is_less(x.a, x.b) ? x.b : x.a; }}},

  {.op = Op::negative, .name = "negative", .arity = 1, .rule = Rule::not_bool,
   .wgsl = {.real = "negate_f32(a)", .word = "$() - a", .wide = "negate_64_if(a, true)"},
   .host = {.real = [](Reals x) { return -x.a; }, .integer = [](Integers x) { return -x.a; }}},

  {.op = Op::abs, .name = "abs", .arity = 1, .rule = Rule::same,
   .wgsl = {.real = "abs_f32(a)", .word = "abs(a)", .wide = "abs_$(a)"},
   .host = {.real = [](Reals x) { return std::abs(x.a); },
            .integer = [](Integers x) { return x.is_less(x.a, 0) ? -x.a : x.a; }}},

  {.op = Op::sqrt, .name = "sqrt", .arity = 1, .rule = Rule::floating, .cost = 2,
   .wgsl = {.real = "sqrt_f32(a)", .exact = "exact_sqrt(a)"},
   .host = {.real = [](Reals x) { return std::sqrt(x.a); }}},

  {.op = Op::rsqrt, .name = "rsqrt", .arity = 1, .rule = Rule::floating, .approximate = true,
   .wgsl = {.real = "rsqrt_f32(a)"},
   .host = {.real = [](Reals x) { return 1 / std::sqrt(x.a); }}},

  {.op = Op::exp, .name = "exp", .arity = 1, .rule = Rule::floating, .cost = 3,
   .wgsl = {.real = "exp_f32(a)", .exact = "portable_exp(a)"},
   .host = {.real = [](Reals x) { return std::exp(x.a); }, .exact = portable::portable_exp}},

  {.op = Op::log, .name = "log", .arity = 1, .rule = Rule::floating, .cost = 4,
   .wgsl = {.real = "log_f32(a)", .exact = "portable_log(a)"},
   .host = {.real = [](Reals x) { return std::log(x.a); }, .exact = portable::portable_log}},

  {.op = Op::sin, .name = "sin", .arity = 1, .rule = Rule::floating, .cost = 16,
   .wgsl = {.real = "sine_and_cosine(a).x", .exact = "sine_and_cosine(a).x"},
   .host = {.real = [](Reals x) -> double { return std::sin(Angle{x.a}); },
            .exact = [](float a) { return portable::sine_and_cosine(a).x; }}},

  {.op = Op::cos, .name = "cos", .arity = 1, .rule = Rule::floating, .cost = 16,
   .wgsl = {.real = "sine_and_cosine(a).y", .exact = "sine_and_cosine(a).y"},
   .host = {.real = [](Reals x) -> double { return std::cos(Angle{x.a}); },
            .exact = [](float a) { return portable::sine_and_cosine(a).y; }}},

  {.op = Op::tan, .name = "tan", .arity = 1, .rule = Rule::floating, .cost = 18, .approximate = true,
   .wgsl = {.real = "tan_f32(a)"},
   .host = {.real = [](Reals x) -> double { return std::tan(Angle{x.a}); }}},

  {.op = Op::tanh, .name = "tanh", .arity = 1, .rule = Rule::floating, .cost = 4, .approximate = true,
   .wgsl = {.real = "tanh_f32(a)"},
   .host = {.real = [](Reals x) { return std::tanh(x.a); }}},

  {.op = Op::sigmoid, .name = "sigmoid", .arity = 1, .rule = Rule::floating, .cost = 6,
   .approximate = true,
   .wgsl = {.real = "sigmoid_f32(a)"},
   .host = {.real = [](Reals x) { return 1 / (1 + std::exp(-x.a)); }}},

  {.op = Op::erf, .name = "erf", .arity = 1, .rule = Rule::floating, .cost = 5, .approximate = true,
   .wgsl = {.real = "erf_f32(a)"},
   .host = {.real = [](Reals x) { return std::erf(x.a); }}},

  {.op = Op::expm1, .name = "expm1", .arity = 1, .rule = Rule::floating, .cost = 12,
   .approximate = true, .wgsl = {.real = "expm1_f32(a)"},
   .host = {.real = [](Reals x) { return std::expm1(x.a); }}},

  {.op = Op::log1p, .name = "log1p", .arity = 1, .rule = Rule::floating, .cost = 8,
   .approximate = true, .wgsl = {.real = "log1p_f32(a)"},
   .host = {.real = [](Reals x) { return std::log1p(x.a); }}},

  {.op = Op::log2, .name = "log2", .arity = 1, .rule = Rule::floating, .cost = 16,
   .approximate = true, .wgsl = {.real = "log_times(a, log2_e_pair)"},
   .host = {.real = [](Reals x) { return std::log2(x.a); }}},

  {.op = Op::log10, .name = "log10", .arity = 1, .rule = Rule::floating, .cost = 16,
   .approximate = true, .wgsl = {.real = "log_times(a, log10_e_pair)"},
   .host = {.real = [](Reals x) { return std::log10(x.a); }}},

  {.op = Op::sinh, .name = "sinh", .arity = 1, .rule = Rule::floating, .cost = 14,
   .approximate = true, .wgsl = {.real = "sinh_f32(a)"},
   .host = {.real = [](Reals x) { return std::sinh(x.a); }}},

  {.op = Op::cosh, .name = "cosh", .arity = 1, .rule = Rule::floating, .cost = 10,
   .approximate = true, .wgsl = {.real = "cosh_f32(a)"},
   .host = {.real = [](Reals x) { return std::cosh(x.a); }}},

  {.op = Op::asin, .name = "asin", .arity = 1, .rule = Rule::floating, .cost = 18,
   .approximate = true, .wgsl = {.real = "atan2_f32(a, other_leg(a))"},
   .host = {.real = [](Reals x) { return std::asin(x.a); }}},

  {.op = Op::acos, .name = "acos", .arity = 1, .rule = Rule::floating, .cost = 18,
   .approximate = true, .wgsl = {.real = "atan2_f32(other_leg(a), a)"},
   .host = {.real = [](Reals x) { return std::acos(x.a); }}},

  {.op = Op::atan2, .name = "atan2", .arity = 2, .rule = Rule::floating, .cost = 14,
   .approximate = true, .wgsl = {.real = "atan2_f32(a, b)"},
   .host = {.real = [](Reals x) { return std::atan2(x.a, x.b); }}},

  {.op = Op::asinh, .name = "asinh", .arity = 1, .rule = Rule::floating, .cost = 14,
   .approximate = true, .wgsl = {.real = "asinh_f32(a)"},
   .host = {.real = [](Reals x) { return std::asinh(x.a); }}},

  {.op = Op::acosh, .name = "acosh", .arity = 1, .rule = Rule::floating, .cost = 12,
   .approximate = true, .wgsl = {.real = "acosh_f32(a)"},
   .host = {.real = [](Reals x) { return std::acosh(x.a); }}},

  {.op = Op::atanh, .name = "atanh", .arity = 1, .rule = Rule::floating, .cost = 12,
   .approximate = true, .wgsl = {.real = "atanh_f32(a)"},
   .host = {.real = [](Reals x) { return std::atanh(x.a); }}},

  {.op = Op::hypot, .name = "hypot", .arity = 2, .rule = Rule::floating, .cost = 6,
   .approximate = true, .wgsl = {.real = "hypot_f32(a, b)"},
   .host = {.real = [](Reals x) { return std::hypot(x.a, x.b); }}},

  {.op = Op::logaddexp, .name = "logaddexp", .arity = 2, .rule = Rule::floating, .cost = 16,
   .approximate = true, .wgsl = {.real = "logaddexp_f32(a, b)"},
   .host = {.real = log_of_summed_exps}},

  {.op = Op::copysign, .name = "copysign", .arity = 2, .rule = Rule::floating,
   .wgsl = {.real = "copy_sign(a, b)"},
   .host = {.real = [](Reals x) { return std::copysign(x.a, x.b); }}},

  {.op = Op::trunc, .name = "trunc", .arity = 1, .rule = Rule::same,
   .wgsl = {.real = "finish_rounding(trunc(a), a)", .word = "a", .wide = "a"},
   .host = {.real = [](Reals x) { return std::trunc(x.a); },
            .integer = [](Integers x) { return x.a; }}},

  {.op = Op::floor, .name = "floor", .arity = 1, .rule = Rule::same,
   .wgsl = {.real = "finish_rounding(floor(lift_subnormal(a)), a)", .word = "a", .wide = "a"},
   .host = {.real = [](Reals x) { return std::floor(x.a); },
            .integer = [](Integers x) { return x.a; }}},

  {.op = Op::ceil, .name = "ceil", .arity = 1, .rule = Rule::same,
   .wgsl = {.real = "finish_rounding(ceil(lift_subnormal(a)), a)", .word = "a", .wide = "a"},
   .host = {.real = [](Reals x) { return std::ceil(x.a); },
            .integer = [](Integers x) { return x.a; }}},

  {.op = Op::round, .name = "round", .arity = 1, .rule = Rule::same,
   .wgsl = {.real = "finish_rounding(nearest_integer(a), a)", .word = "a", .wide = "a"},
   .host = {.real = [](Reals x) { return std::nearbyint(x.a); },
            .integer = [](Integers x) { return x.a; }}},

  {.op = Op::bitwise_and, .name = "bitwise_and", .arity = 2, .rule = Rule::bits,
   .wgsl = {.word = "a & b", .wide = "a & b"},
   .host = {.integer = [](Integers x) { return x.a & x.b; }}},

  {.op = Op::bitwise_or, .name = "bitwise_or", .arity = 2, .rule = Rule::bits,
   .wgsl = {.word = "a | b", .wide = "a | b"},
   .host = {.integer = [](Integers x) { return x.a | x.b; }}},

  {.op = Op::bitwise_xor, .name = "bitwise_xor", .arity = 2, .rule = Rule::bits,
   .wgsl = {.word = "a ^ b", .wide = "a ^ b"},
   .host = {.integer = [](Integers x) { return x.a ^ x.b; }}},

  {.op = Op::left_shift, .name = "bitwise_left_shift", .arity = 2, .rule = Rule::bits,
   .wgsl = {.word = "left_shift_$(a, b)", .wide = "left_shift_wide(a, b)"},
   .host = {.integer = [](Integers x) { return x.b < 64 ? x.a << x.b : 0; }}},

  {.op = Op::right_shift, .name = "bitwise_right_shift", .arity = 2, .rule = Rule::bits,
   .wgsl = {.word = "right_shift_$(a, b)", .wide = "right_shift_$(a, b)"},
   .host = {.integer = shifted_right}},

  {.op = Op::equal, .name = "equal", .arity = 2, .rule = Rule::comparison,
   .wgsl = {.real = "u32(equal_f32(a, b))", .word = "u32(a == b)", .wide = "u32(all(a == b))"},
   .host = {.real = [](Reals x) -> double { return x.a == x.b; },
            .integer = [](Integers x) -> uint64_t { return x.a == x.b; }}},

  {.op = Op::not_equal, .name = "not_equal", .arity = 2, .rule = Rule::comparison,
   .wgsl = {.real = "u32(!equal_f32(a, b))", .word = "u32(a != b)", .wide = "u32(any(a != b))"},
   .host = {.real = [](Reals x) -> double { return x.a != x.b; },
            .integer = [](Integers x) -> uint64_t { return x.a != x.b; }}},

  {.op = Op::less, .name = "less", .arity = 2, .rule = Rule::comparison,
   .wgsl = {.real = "u32(less_f32(a, b))", .word = "u32(a < b)", .wide = "u32(less_$(a, b))"},
   .host = {.real = [](Reals x) -> double { return x.a < x.b; },
            .integer = [](Integers x) -> uint64_t { return x.is_less(x.a, x.b); }}},

  {.op = Op::less_equal, .name = "less_equal", .arity = 2, .rule = Rule::comparison,
   .wgsl = {.real = "u32(less_equal_f32(a, b))", .word = "u32(a <= b)", .wide = "u32(!less_$(b, a))"},
   .host = {.real = [](Reals x) -> double { return x.a <= x.b; },
            .integer = [](Integers x) -> uint64_t { return !x.is_less(x.b, x.a); }}},

    // `a` where `c` holds, and otherwise `b`. Like a cast, it works on any dtype and needs no formula.
  {.op = Op::select, .name = "where", .arity = 3, .rule = Rule::internal},

// A uint32 that orders as a value of up to 32 bits does, with NaN first.
  {.op = Op::sort_key, .name = "sort_key", .arity = 1, .rule = Rule::internal,
   .wgsl = {.real = "sort_key_f32(a)", .word = "sort_key_$(a)"},
   .host = {.real = sort_key,
            .integer = [](Integers x) { return x.a ^ (x.is_signed ? portable::sign_mask : 0); }}},

  // The uint64 with the high word `a` and the low word `b`.
  {.op = Op::join_words, .name = "join_words", .arity = 2, .rule = Rule::internal,
   .wgsl = {.word = "vec2u(b, a)"},
   .host = {.integer = [](Integers x) { return x.a << 32 | x.b; }}},

  // The random uint32 at position `a` of the stream with seed `b`.
  {.op = Op::random_bits, .name = "random_bits", .arity = 2, .rule = Rule::internal, .cost = 10,
   .wgsl = {.wide = "threefry(a, b)"},
   .host = {.integer = random_word}},
}};
// clang-format on

static_assert(has_one_row_per_op(table), "the rows must follow the order of Op");

}  // namespace

const Primitive& primitive(Op op) { return table[static_cast<size_t>(op)]; }

int cost_of(Op op, Dtype dtype, bool exact) {
  const Primitive& row = primitive(op);
  // A loop takes some compilers far longer than its size suggests.
  constexpr int loop_cost = 44;
  const bool divides = op == Op::floor_divide || op == Op::remainder;
  if (divides && (is_floating(dtype) || itemsize(dtype) > 4)) return loop_cost;
  if (op == Op::pow && !is_floating(dtype)) return loop_cost;
  if (exact && !row.wgsl.exact.empty()) return 3 * row.cost;
  return dtype == float64 && row.cost > 2 ? row.cost + 8 : row.cost;
}

Scalar identity_of(Op op, Dtype dtype) {
  switch (op) {
    case Op::add: return -0.0;  // +0 would turn a sum of -0 into +0.
    case Op::multiply: return 1;
    case Op::minimum: return highest_value(dtype);
    default: return lowest_value(dtype);
  }
}

Dtype accumulator_of(Dtype dtype, bool exact) {
  return dtype == bfloat16 || (dtype == float16 && !exact) ? float32 : dtype;
}

}  // namespace wgt::graph
