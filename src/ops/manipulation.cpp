#include "wgtensor/manipulation.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "ops/promotion.hpp"
#include "wgtensor/error.hpp"

namespace wgt {

using namespace ops;

namespace {

/// `shape` with its -1, if it has one, worked out.
Shape resolve_shape(const Array& x, const Shape& shape) {
  Shape resolved = shape;
  int64_t* unknown = std::ranges::find(resolved, -1);
  const bool has_unknown = unknown != resolved.end();
  if (has_unknown) *unknown = 1;
  if (contains(resolved, -1)) {
    throw ShapeError(text("reshape: the shape {} has more than one -1", shape));
  }
  check_shape("reshape", resolved);
  const int64_t known = element_count(resolved);
  if (has_unknown && known > 0) *unknown = x.size() / known;
  if (element_count(resolved) != x.size() || (has_unknown && known == 0)) {
    throw ShapeError(text("reshape: cannot arrange the {} elements of shape {} as {}", x.size(),
                          x.shape(), shape));
  }
  return resolved;
}

Array permute(std::string_view operation, const Array& x, const Dims& axes) {
  if (axes.size() != x.ndim()) {
    throw ShapeError(
        text("{}: {} does not list each axis of shape {} once", operation, axes, x.shape()));
  }
  return view(x, select_axes(x.layout(), normalize_axes(operation, axes, x.ndim())));
}

Array row_major_copy(const Array& x) {
  graph::Edge edge = device::edge_of(x);
  // Nodes never change, so a copy of a whole one can share it until either is written.
  if (x.size() > 0 && x.size() == edge.node->size && is_row_major(edge.layout)) {
    return device::array_of({edge.node, dense_layout(x.shape())}, x.device().context());
  }
  return record(x.device(), device::copy_of(std::move(edge)));
}

Array join_along(std::string_view operation, const std::vector<Array>& arrays, int axis) {
  const Array& first = arrays[0];
  Shape shape = first.shape();
  shape[axis] = 0;
  Dtype dtype = first.dtype();
  for (const Array& x : arrays) {
    check_same_device(operation, first, x);
    Shape expected = first.shape();
    if (x.ndim() == first.ndim()) expected[axis] = x.shape()[axis];
    if (x.shape() != expected) {
      throw ShapeError(text("{}: the shapes {} and {} differ outside axis {}", operation,
                            first.shape(), x.shape(), axis));
    }
    shape[axis] += x.shape()[axis];
    check_shape(operation, shape);
    dtype = promote(operation, dtype, x.dtype());
  }

  graph::NodePtr node = make_node(graph::NodeKind::assemble, dtype, shape);
  Layout place = dense_layout(shape);
  for (const Array& x : arrays) {
    if (x.size() == 0) continue;
    place.shape = x.shape();
    node->inputs.push_back(input_edge(operation, x, dtype, x.shape()));
    node->places.push_back(place);
    place.offset += x.shape()[axis] * place.strides[axis];
  }
  return record(first.device(), std::move(node));
}

}  // namespace

Array reshape(const Array& x, const Shape& shape) {
  const Layout dense = dense_layout(resolve_shape(x, shape));
  if (x.size() == 0) return view(x, dense);
  if (auto layout = compose(dense, x.layout())) return view(x, std::move(*layout));
  return view(copy(x), dense);
}

Array permute_dims(const Array& x, const Dims& axes) { return permute("permute_dims", x, axes); }
Array transpose(const Array& x, const Dims& axes) { return permute("transpose", x, axes); }

Array transpose(const Array& x) {
  Layout layout = x.layout();
  std::ranges::reverse(layout.shape);
  std::ranges::reverse(layout.strides);
  return view(x, std::move(layout));
}

Array Array::T() const { return transpose(*this); }

Array Array::mT() const {
  if (ndim() < 2) throw ShapeError(text("mT: shape {} has fewer than two axes", shape()));
  return swapaxes(*this, -1, -2);
}

Array swapaxes(const Array& x, int64_t first, int64_t second) {
  Dims axes = axes_between(0, x.ndim());
  std::swap(axes[normalize_axis("swapaxes", first, x.ndim())],
            axes[normalize_axis("swapaxes", second, x.ndim())]);
  return permute_dims(x, axes);
}

Array flip(const Array& x, const Axes& axes) {
  std::vector<Index> indices(x.ndim(), Slice{});
  for (const int64_t axis : normalize_axes("flip", axes, x.ndim())) {
    indices[axis] = Slice{.step = -1};
  }
  return x.at(indices);
}

Array broadcast_to(const Array& x, const Shape& shape) {
  check_shape("broadcast_to", shape);
  if (!broadcasts_to(x.shape(), shape)) {
    throw ShapeError(text("broadcast_to: cannot repeat shape {} to fill {}", x.shape(), shape));
  }
  return view(x, stretch(x.layout(), shape));
}

Array squeeze(const Array& x, const Axes& axes) {
  const Dims named = normalize_axes("squeeze", axes, x.ndim());
  Dims kept;
  for (int axis = 0; axis < x.ndim(); ++axis) {
    if (x.shape()[axis] != 1 && axes.listed() && contains(named, axis)) {
      throw ShapeError(text("squeeze: axis {} of shape {} does not have size 1", axis, x.shape()));
    }
    if (x.shape()[axis] != 1 || !contains(named, axis)) kept.push_back(axis);
  }
  return view(x, select_axes(x.layout(), kept));
}

Array expand_dims(const Array& x, const Dims& axes) {
  const int rank = x.ndim() + axes.size();
  check_shape("expand_dims", Shape::filled(rank, 1));
  std::vector<Index> indices(rank, Slice{});
  for (const int64_t axis : normalize_axes("expand_dims", axes, rank)) indices[axis] = newaxis;
  return x.at(indices);
}

Array as_strided(const Array& x, const Shape& shape, const Strides& strides, int64_t offset) {
  check_shape("as_strided", shape);
  if (strides.size() != shape.size()) {
    throw ShapeError(text("as_strided: the strides {} do not match the shape {}", strides, shape));
  }
  if (element_count(shape) == 0) return view(x, dense_layout(shape));
  const int64_t available = x.cell()->size;
  Layout layout{shape, strides, offset};
  if (is_addressable(layout)) {
    layout.offset += x.layout().offset;
    const Extent extent = extent_of(layout);
    if (extent.lowest >= 0 && extent.highest < available) return view(x, std::move(layout));
  }
  throw IndexError(
      text("as_strided: shape {} with strides {} and offset {} reaches outside the {} elements "
           "behind the array",
           shape, strides, offset, available));
}

Array copy(const Array& x, Order order) {
  return order == Order::row_major ? row_major_copy(x) : row_major_copy(x.T()).T();
}

Array concat(const std::vector<Array>& arrays, int64_t axis) {
  if (arrays.empty()) throw ValueError("concat: there are no arrays to join");
  return join_along("concat", arrays, normalize_axis("concat", axis, arrays[0].ndim()));
}

Array stack(const std::vector<Array>& arrays, int64_t axis) {
  if (arrays.empty()) throw ValueError("stack: there are no arrays to join");
  const int position = normalize_axis("stack", axis, arrays[0].ndim() + 1);
  std::vector<Array> expanded;
  for (const Array& x : arrays) {
    if (x.shape() != arrays[0].shape()) {
      throw ShapeError(text("stack: the shapes {} and {} differ", arrays[0].shape(), x.shape()));
    }
    expanded.push_back(expand_dims(x, position));
  }
  return join_along("stack", expanded, position);
}

}  // namespace wgt
