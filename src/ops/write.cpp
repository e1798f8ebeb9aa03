#include "ops/write.hpp"

#include "core/text.hpp"
#include "wgtensor/elementwise.hpp"
#include "wgtensor/error.hpp"

namespace wgt {
namespace ops {

void check_writable(std::string_view operation, const Array& target) {
  if (!may_overlap(target.layout())) return;
  throw ValueError(text("{}: a view of shape {} and strides {} overlaps itself; write to a copy",
                        operation, target.shape(), target.strides()));
}

void check_keeps_kind(std::string_view operation, const Array& target, Dtype result) {
  if (kind_of(result) <= kind_of(target.dtype())) return;
  throw DtypeError(text("{}: the result is {}, which {} cannot hold; use astype first", operation,
                        result, target.dtype()));
}

Array value_to_write(std::string_view operation, const Array& target, const Shape& shape,
                     const Operand& value) {
  Array source = as_array(operation, value, target.dtype(), target.device());
  check_same_device(operation, target, source);
  while (source.ndim() > shape.size() && source.shape()[0] == 1) source = source[0];
  if (!broadcasts_to(source.shape(), shape)) {
    throw ShapeError(
        text("{}: cannot write shape {} into shape {}", operation, source.shape(), shape));
  }
  return view(source, stretch(source.layout(), shape));
}

}  // namespace ops

using namespace ops;

void Array::assign(const Operand& value) const {
  check_writable("assign", *this);
  // Python ends `x[i] += y` by assigning the view to itself.
  const Array* source = value.array();
  if (source != nullptr && source->cell() == cell_ && source->layout() == layout_) return;
  graph::Edge edge = device::edge_of(value_to_write("assign", *this, shape(), value));
  if (size() > 0) device().context().write(*this, std::move(edge));
}

void write_result(std::string_view operation, const Array& x, Array result) {
  check_writable(operation, x);
  check_keeps_kind(operation, x, result.dtype());
  if (result.shape() != x.shape()) {
    throw ShapeError(text("{}: the result has shape {}, and cannot replace shape {}", operation,
                          result.shape(), x.shape()));
  }
  graph::Edge edge = device::edge_of(value_to_write(operation, x, x.shape(), result));
  // While a handle holds the result, the old values that it reads would have to be kept.
  result = x;
  if (x.size() > 0) x.device().context().write(x, std::move(edge));
}

}  // namespace wgt
