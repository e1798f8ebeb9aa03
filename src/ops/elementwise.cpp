#include "wgtensor/elementwise.hpp"

#include "core/text.hpp"
#include "ops/promotion.hpp"
#include "wgtensor/error.hpp"
#include "wgtensor/exact.hpp"
#include "wgtensor/manipulation.hpp"

namespace wgt {

using namespace ops;

namespace {

Array apply(Op op, Operands operands) { return elementwise(primitive(op).name, op, operands); }

Array truth(const Array& x) { return x.dtype() == bool_ ? x : astype(x, bool_); }

Array logical(std::string_view operation, Op op, const Operand& a, const Operand& b) {
  const Device device = common_device(operation, {a, b});
  const auto as_bool = [&](const Operand& x) {
    return x.array() != nullptr ? truth(*x.array()) : constant({}, x.scalar(), bool_, device);
  };
  return elementwise(operation, op, {as_bool(a), as_bool(b)});
}

/// Compares the size of each float with infinity. No integer comes near it.
Array compare_with_infinity(std::string_view operation, Op op, const Array& x) {
  check_arithmetic(operation, x.dtype());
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
  const bool squares =
      a.array() != nullptr && a.array()->dtype() == dtype && b.scalar().real() == 2;
  return squares && !is_exact() ? elementwise("pow", Op::multiply, {a, a}) : apply(Op::pow, {a, b});
}

Array clip(const Array& x, const std::optional<Operand>& min, const std::optional<Operand>& max) {
  const Array raised = min ? elementwise("clip", Op::maximum, {x, *min}) : copy(x);
  return max ? elementwise("clip", Op::minimum, {raised, *max}) : raised;
}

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

Array relu(const Array& x) { return elementwise("relu", Op::maximum, {x, false}); }
Array sigmoid(const Array& x) { return apply(Op::sigmoid, {x}); }

Array prelu(const Array& x, const Operand& slope) {
  const Array scaled = elementwise("prelu", Op::multiply, {x, slope});
  return where(x < 0, scaled, x);
}

Array equal(const Operand& a, const Operand& b) { return apply(Op::equal, {a, b}); }
Array not_equal(const Operand& a, const Operand& b) { return apply(Op::not_equal, {a, b}); }
Array less(const Operand& a, const Operand& b) { return apply(Op::less, {a, b}); }
Array less_equal(const Operand& a, const Operand& b) { return apply(Op::less_equal, {a, b}); }
Array greater(const Operand& a, const Operand& b) {
  return elementwise("greater", Op::less, {b, a});
}

Array greater_equal(const Operand& a, const Operand& b) {
  return elementwise("greater_equal", Op::less_equal, {b, a});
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
Array logical_not(const Array& x) { return equal(truth(x), false); }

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
