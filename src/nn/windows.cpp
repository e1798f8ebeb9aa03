#include "nn/windows.hpp"

#include <algorithm>

#include "nn/floats.hpp"

namespace wgt::nn {
namespace {

// One node, where `pad` would copy once for each axis.
Array padded(const Array& x, const Window& window, const Scalar& fill) {
  const int leading = x.ndim() - window.size.size();
  Shape shape = x.shape();
  for (int i = 0; i < window.size.size(); ++i) {
    shape[leading + i] += window.before[i] + window.after[i];
  }
  if (shape == x.shape()) return x;
  check_shape("pad", shape);
  const graph::NodePtr node = ops::make_node(graph::NodeKind::assemble, x.dtype(), shape);
  const graph::NodePtr filler = graph::constant_node({}, fill, x.dtype());
  Layout inside = dense_layout(shape);
  const auto add_part = [&](graph::Edge edge, const Layout& place) {
    if (element_count(place.shape) == 0) return;
    node->inputs.push_back(std::move(edge));
    node->places.push_back(place);
  };
  for (int axis = leading; axis < x.ndim(); ++axis) {
    const int64_t before = window.before[axis - leading];
    const int64_t after = window.after[axis - leading];
    const int64_t far_side = (before + x.shape()[axis]) * inside.strides[axis];
    const auto add_borders = [&](int64_t count, int64_t width, int64_t start) {
      const Layout place{spliced(inside.shape, axis, axis + 1, {count, width}),
                         spliced(inside.strides, axis, axis, far_side), inside.offset + start};
      add_part({filler, stretch({}, place.shape)}, place);
    };
    // Each part costs a dispatch, so equal borders are one.
    add_borders(before == after ? 2 : 1, before, 0);
    if (before != after) add_borders(1, after, far_side);
    inside.offset += before * inside.strides[axis];
    inside.shape[axis] = x.shape()[axis];
  }
  add_part(device::edge_of(x), inside);
  return ops::record(x.device(), node);
}

}  // namespace

Dims per_axis(std::string_view operation, std::string_view name, const Dims& given, int count,
              int64_t least) {
  const auto is_wrong = [&](int64_t number) { return number < least || number > INT32_MAX; };
  if ((given.size() != 1 && given.size() != count) || std::ranges::any_of(given, is_wrong)) {
    throw ValueError(text("{}: the {} is {}, but must be one number or {}, from {} to 2^31 - 1",
                          operation, name, given, count, least));
  }
  return given.size() == count ? given : Dims::filled(count, given[0]);
}

Array windows_of(std::string_view operation, const Array& x, const Window& window,
                 const Scalar& fill) {
  // With margins of whole vectors, rows that are whole vectors are copied as such.
  Window wider = window;
  if (x.shape().back() % 4 == 0) {
    for (int64_t* margin : {&wider.before.back(), &wider.after.back()}) {
      *margin = round_up(*margin, 4);
    }
  }
  const int64_t start = wider.before.back() - window.before.back();
  const int64_t length = window.before.back() + x.shape().back() + window.after.back();
  const Array source =
      ops::slice_along(padded(x, wider, fill), x.ndim() - 1, {start, start + length});
  const int leading = x.ndim() - window.size.size();
  Layout layout = source.layout();
  for (int i = 0; i < window.size.size(); ++i) {
    const int axis = leading + i;
    if (layout.shape[axis] < window.span(i)) {
      throw ShapeError(
          text("{}: a window of {} with dilation {} does not fit in shape {}, padded to {}",
               operation, window.size, window.dilation, x.shape(), source.shape()));
    }
    layout.shape.push_back(window.size[i]);
    layout.strides.push_back(window.size[i] > 1 ? layout.strides[axis] * window.dilation[i] : 0);
    layout.shape[axis] = (layout.shape[axis] - window.span(i)) / window.stride[i] + 1;
    if (layout.shape[axis] > 1) layout.strides[axis] *= window.stride[i];
  }
  check_shape(operation, layout.shape);
  return ops::view(source, std::move(layout));
}

}  // namespace wgt::nn
