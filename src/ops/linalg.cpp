#include "wgtensor/linalg.hpp"

#include "core/text.hpp"
#include "ops/complex.hpp"
#include "ops/promotion.hpp"
#include "wgtensor/elementwise.hpp"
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
  check_arithmetic(operation, dtype, device);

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

  const auto real_product = [&](const Array& first, const Array& second) {
    const Dtype part = part_dtype(dtype);
    // Both get the axes (rows, columns, inner).
    const auto spread = [&](const Array& x, const Dims& last_axes) {
      const Array factor = as(x, part);
      Layout layout = axis_range(factor.layout(), 0, x.ndim() - 2);
      for (const int64_t axis : last_axes) {
        layout.shape.push_back(axis == 0 ? 1 : x.shape()[x.ndim() + axis]);
        layout.strides.push_back(axis == 0 ? 0 : factor.strides()[x.ndim() + axis]);
      }
      return view(factor, std::move(layout));
    };
    return contract(spread(first, {-2, 0, -1}), spread(second, {0, -1, -2}),
                    joined(shapes[2], inner), shapes[2].size());
  };
  // A cast to a real dtype takes the real part.
  Array result = real_product(left, right);
  if (is_complex(dtype)) {
    result = make_complex(result - real_product(imag(left), imag(right)),
                          real_product(left, imag(right)) + real_product(imag(left), right));
  }
  if (a.ndim() > 1) batch.push_back(rows);
  if (b.ndim() > 1) batch.push_back(columns);
  return view(result, dense_layout(batch));
}

}  // namespace

Array matmul(const Array& a, const Array& b) { return product("matmul", a, b); }

Array dot(const Array& a, const Array& b) {
  if (a.ndim() == 0 || b.ndim() == 0) return a * b;
  return b.ndim() <= 2 ? product("dot", a, b) : tensordot(a, b, Dims{-1}, Dims{-2});
}

Array vecdot(const Array& a, const Array& b, int64_t axis) {
  const Array rows = moveaxis(conj(a), normalize_axis("vecdot", axis, a.ndim()), -1);
  const Array columns = moveaxis(b, normalize_axis("vecdot", axis, b.ndim()), -1);
  return product("vecdot", expand_dims(rows, -2), expand_dims(columns, -1))[{ellipsis, 0, 0}];
}

Array tensordot(const Array& a, const Array& b, const Dims& a_axes, const Dims& b_axes) {
  const Dims a_inner = normalize_axes("tensordot", a_axes, a.ndim());
  const Dims b_inner = normalize_axes("tensordot", b_axes, b.ndim());
  const Shape inner = select_axes(a.layout(), a_inner).shape;
  if (inner != select_axes(b.layout(), b_inner).shape) {
    throw ShapeError(text("tensordot: the axes {} of {} and {} of {} differ in size", a_axes,
                          a.shape(), b_axes, b.shape()));
  }
  Shape shape;
  const auto as_matrix = [&](const Array& x, const Dims& summed) {
    const Array moved = moveaxis(x, summed, axes_between(0, summed.size()));
    const Shape outer = slice_of(moved.shape(), summed.size(), x.ndim());
    shape = joined(shape, outer);
    return reshape(moved, {element_count(inner), element_count(outer)});
  };
  const Array left = as_matrix(a, a_inner).T();
  const Array result = product("tensordot", left, as_matrix(b, b_inner));
  return reshape(result, shape);
}

Array tensordot(const Array& a, const Array& b, int64_t count) {
  if (count < 0 || count > std::min(a.ndim(), b.ndim())) {
    throw ShapeError(
        text("tensordot: cannot sum over {} axes of {} and {}", count, a.shape(), b.shape()));
  }
  const Dims first = axes_between(0, static_cast<int>(count));
  Dims last = first;
  for (int64_t& axis : last) axis -= count;
  return tensordot(a, b, last, first);
}

}  // namespace wgt
