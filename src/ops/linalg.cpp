#include "wgtensor/linalg.hpp"

#include "core/text.hpp"
#include "ops/promotion.hpp"
#include "wgtensor/error.hpp"
#include "wgtensor/manipulation.hpp"

namespace wgt {

using namespace ops;

namespace {

Shape batch_of(const Array& matrix) { return slice_of(matrix.shape(), 0, matrix.ndim() - 2); }

Array product(std::string_view operation, const Array& a, const Array& b) {
  const auto refuse = [&](const std::string& reason) {
    return ShapeError(
        text("{}: cannot multiply {} by {}: {}", operation, a.shape(), b.shape(), reason));
  };
  if (a.ndim() == 0 || b.ndim() == 0) throw refuse("one has no axes; use multiply");
  const Device device = common_device(operation, {a, b});
  const Dtype dtype = common_dtype(operation, {a, b});
  check_arithmetic(operation, dtype);

  const Array left = a.ndim() == 1 ? expand_dims(a, 0) : a;
  const Array right = b.ndim() == 1 ? expand_dims(b, 1) : b;
  const int64_t rows = left.shape()[left.ndim() - 2];
  const int64_t inner = left.shape().back();
  const int64_t columns = right.shape().back();
  if (const int64_t other = right.shape()[right.ndim() - 2]; other != inner) {
    throw refuse(text("the inner sizes {} and {} differ", inner, other));
  }
  Shape batch;
  try {
    batch = broadcast_shapes(operation, batch_of(left), batch_of(right));
  } catch (const ShapeError&) {
    throw refuse(
        text("the batch shapes {} and {} do not broadcast", batch_of(left), batch_of(right)));
  }
  const std::array shapes{joined(batch, {rows, inner}), joined(batch, {inner, columns}),
                          joined(batch, {rows, columns})};
  for (const Shape& shape : shapes) check_shape(operation, shape);

  graph::NodePtr node = constant_node(shapes[2], 0, dtype);
  if (inner > 0) {
    node = make_node(graph::NodeKind::matmul, dtype, shapes[2]);
    node->inputs = {input_edge(operation, left, dtype, shapes[0]),
                    input_edge(operation, right, dtype, shapes[1])};
  }
  if (a.ndim() > 1) batch.push_back(rows);
  if (b.ndim() > 1) batch.push_back(columns);
  return view(record(device, std::move(node)), dense_layout(batch));
}

}  // namespace

Array matmul(const Array& a, const Array& b) { return product("matmul", a, b); }

Array dot(const Array& a, const Array& b) {
  if (a.ndim() != 1 || b.ndim() != 1) {
    throw ShapeError(text("dot: {} and {} are not both vectors; use matmul", a.shape(), b.shape()));
  }
  return product("dot", a, b);
}

}  // namespace wgt
