#include "core/text.hpp"
#include "ops/promotion.hpp"
#include "wgtensor/elementwise.hpp"
#include "wgtensor/error.hpp"

namespace wgt {

using namespace ops;

namespace {

/// Checks a value, and gives it the view's dtype and shape.
graph::Edge edge_to_write(std::string_view operation, const Array& target, const Operand& value) {
  if (may_overlap(target.layout())) {
    throw ValueError(text("{}: a view of shape {} and strides {} overlaps itself; write to a copy",
                          operation, target.shape(), target.strides()));
  }
  if (value.array() == nullptr) return input_edge(operation, value, target.dtype(), target.shape());
  Array source = *value.array();
  check_same_device(operation, target, source);
  while (source.ndim() > target.ndim() && source.shape()[0] == 1) source = source[0];
  if (!broadcasts_to(source.shape(), target.shape())) {
    throw ShapeError(text("{}: cannot write shape {} into shape {}", operation,
                          value.array()->shape(), target.shape()));
  }
  return input_edge(operation, source, target.dtype(), target.shape());
}

void write(const Array& target, graph::Edge value) {
  if (target.size() > 0) target.device().context().write(target, std::move(value));
}

void update(std::string_view operation, Op op, const Array& x, const Operand& y) {
  // The result's handle must be gone before the write, or the old values would have to be kept.
  graph::Edge value = [&] {
    const Array result = elementwise(operation, op, {x, y});
    if (kind_of(result.dtype()) > kind_of(x.dtype())) {
      throw DtypeError(text("{}: the result is {}, which {} cannot hold; use astype first",
                            operation, result.dtype(), x.dtype()));
    }
    return edge_to_write(operation, x, result);
  }();
  write(x, std::move(value));
}

}  // namespace

void Array::assign(const Operand& value) const {
  write(*this, edge_to_write("assign", *this, value));
}

void operator+=(const Array& x, const Operand& y) { update("+=", Op::add, x, y); }
void operator-=(const Array& x, const Operand& y) { update("-=", Op::subtract, x, y); }
void operator*=(const Array& x, const Operand& y) { update("*=", Op::multiply, x, y); }
void operator/=(const Array& x, const Operand& y) { update("/=", Op::divide, x, y); }
void operator%=(const Array& x, const Operand& y) { update("%=", Op::remainder, x, y); }

}  // namespace wgt
