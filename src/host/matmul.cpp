#include "core/cursor.hpp"
#include "host/compute.hpp"
#include "host/formula.hpp"
#include "host/tree.hpp"
#include "wgtensor/error.hpp"

namespace wgt::host {
namespace {

/// Plain float arithmetic, which the compiler vectorises.
struct FloatArithmetic {
  using Number = float;

  static float from(const Scalar& value) { return static_cast<float>(value.real()); }
  static float multiply(float a, float b) { return a * b; }
  static float add(float a, float b) { return a + b; }
};

/// Integers, float64 and exact mode, through the primitives' own formulas.
struct FormulaArithmetic {
  using Number = Scalar;

  static Scalar from(const Scalar& value) { return value; }
  Formula multiply;
  Formula add;
};

template <class Arithmetic>
void multiply_matrices(const Arithmetic& arithmetic, const graph::Node& node, const View& left,
                       const View& right, std::byte* result) {
  using Row = std::vector<typename Arithmetic::Number>;
  Dims batch_axes;
  Dims row_axes;
  Dims column_axes;
  Dims inner_axes;
  for (int axis = 0; axis < left.layout.shape.size(); ++axis) {
    (axis >= node.shape.size()         ? inner_axes
     : left.layout.strides[axis] == 0  ? column_axes
     : right.layout.strides[axis] == 0 ? row_axes
                                       : batch_axes)
        .push_back(axis);
  }
  const auto count = [&](const Dims& axes) {
    return element_count(select_axes(left.layout, axes).shape);
  };
  const int64_t rows = count(row_axes);
  const int64_t columns = count(column_axes);
  const int64_t inner = count(inner_axes);
  const auto walk = [&](const Layout& layout, const Dims& slow, const Dims& fast) {
    return Cursor(select_axes(layout, joined(joined(batch_axes, slow), fast)));
  };

  const auto join = [&](const Row& earlier, Row& later) {
    for (int64_t j = 0; j < columns; ++j) later[j] = arithmetic.add(earlier[j], later[j]);
  };
  Tree<Row, decltype(join)> tree(join);
  Cursor left_cursor = walk(left.layout, row_axes, inner_axes);
  Cursor right_cursor = walk(right.layout, inner_axes, column_axes);
  Cursor result_cursor = walk(dense_layout(node.shape), row_axes, column_axes);
  Row right_matrix(inner * columns);
  Row products(columns);

  for (int64_t row = 0; row < node.size / columns; ++row) {
    if (row % rows == 0) {
      for (auto& element : right_matrix) element = Arithmetic::from(right.at(right_cursor.next()));
    }
    for (int64_t k = 0; k < inner; ++k) {
      const auto factor = Arithmetic::from(left.at(left_cursor.next()));
      for (int64_t j = 0; j < columns; ++j) {
        products[j] = arithmetic.multiply(factor, right_matrix[k * columns + j]);
      }
      tree.push(products);
    }
    for (const auto& total : tree.finish()) {
      write_element(node.dtype, total, result + result_cursor.next() * itemsize(node.dtype));
    }
  }
}

}  // namespace

void compute_matmul(const graph::Node& node, const View& left, const View& right,
                    std::byte* result) try {
  if (is_floating(node.dtype) && node.dtype != float64 && !node.exact) {
    multiply_matrices(FloatArithmetic{}, node, left, right, result);
    return;
  }
  const Dtype dtype = graph::accumulator_of(node.dtype, node.exact);
  multiply_matrices(FormulaArithmetic{.multiply = {graph::Op::multiply, dtype, dtype, node.exact},
                                      .add = {graph::Op::add, dtype, dtype, node.exact}},
                    node, left, right, result);
} catch (const std::bad_alloc&) {
  throw MemoryError("matmul: the host has no room for a copy of the right factor");
}

}  // namespace wgt::host
