#pragma once

#include <string_view>

#include "core/dtype.hpp"

namespace wgt::graph {

/// The elementwise primitives. Each has one row in primitive.cpp.
enum class Op : uint8_t {
  cast,
  reinterpret,
  imag,
  make_complex,
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  remainder,
  pow,
  minimum,
  maximum,
  negative,
  abs,
  sqrt,
  rsqrt,
  exp,
  log,
  sin,
  cos,
  tan,
  tanh,
  sigmoid,
  erf,
  expm1,
  log1p,
  log2,
  log10,
  sinh,
  cosh,
  asin,
  acos,
  atan2,
  asinh,
  acosh,
  atanh,
  hypot,
  logaddexp,
  copysign,
  trunc,
  floor,
  ceil,
  round,
  bitwise_and,
  bitwise_or,
  bitwise_xor,
  left_shift,
  right_shift,
  equal,
  not_equal,
  less,
  less_equal,
  select,
  sort_key,
  join_words,
  random_bits,
};
inline constexpr int op_count = static_cast<int>(Op::random_bits) + 1;
inline constexpr int max_arity = 3;

consteval bool has_one_row_per_op(const auto& table) {
  for (int i = 0; i < op_count; ++i) {
    if (table[i].op != static_cast<Op>(i)) return false;
  }
  return true;
}

/// How the promoted dtype of the operands gives the dtypes of a primitive.
enum class Rule : uint8_t {
  same,        ///< It is used as it is
  not_bool,    ///< Likewise, but booleans are refused
  numeric,     ///< Booleans become int8
  floating,    ///< Booleans and integers become float32
  bits,        ///< Only booleans and integers
  comparison,  ///< The result is bool
  internal,    ///< The caller sets the dtypes
};

/// Expressions of `a`, `b` and `c`, chosen by the dtype of `a`. `$` stands for the name of its
/// register type: i32 or u32 in `word`, and i64 or u64 in `wide`. `real` and `complex` are written
/// for float32 parts, and serve float64 too.
struct WgslFormulas {
  std::string_view real;
  std::string_view word;
  std::string_view wide;
  std::string_view exact;    ///< For floats in exact mode, between flushes of subnormals
  std::string_view complex;  ///< Without one, `ops` composes the complex form from real ones
};

template <class T>
struct Arguments {
  T a, b;
};

/// Integers of any width, extended to 64 bits.
struct Integers : Arguments<uint64_t> {
  bool is_signed;

  bool is_less(uint64_t x, uint64_t y) const {
    return is_signed ? static_cast<int64_t>(x) < static_cast<int64_t>(y) : x < y;
  }
};

/// The result is rounded or wrapped to the node's dtype afterwards.
struct HostFormulas {
  double (*real)(Arguments<double>) = nullptr;
  uint64_t (*integer)(Integers) = nullptr;
  /// Only where `real`, rounded to float32, is not already the exact result.
  float (*exact)(float) = nullptr;
  Scalar (*complex)(const Scalar&, const Scalar&) = nullptr;
};

struct Primitive {
  Op op;
  std::string_view name;
  int arity;
  Rule rule;
  int cost = 1;  ///< The size of its code, where a few instructions count 1
  /// Its float results may differ between devices, so exact mode refuses it.
  bool approximate = false;
  WgslFormulas wgsl;
  HostFormulas host;
};

const Primitive& primitive(Op op);

/// The size of a primitive's code for one result dtype and mode.
int cost_of(Op op, Dtype dtype, bool exact);

/// The value that leaves any other unchanged under add, multiply, minimum or maximum.
Scalar identity_of(Op op, Dtype dtype);

/// The dtype in which sums and products of `dtype` are formed: float32 for the half types, except
/// that exact mode keeps float16.
Dtype accumulator_of(Dtype dtype, bool exact);

}  // namespace wgt::graph
