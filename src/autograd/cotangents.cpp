#include "autograd/cotangents.hpp"

#include <cstdlib>

#include "ops/record.hpp"
#include "wgtensor/wgtensor.hpp"

namespace wgt::autograd {
namespace {

/// `target += values`, for a view that may overlap itself, as the windows of a convolution do.
// NOLINTNEXTLINE(misc-no-recursion): one level for each axis at most.
void add_into(const Array& target, const Array& values) {
  if (!may_overlap(target.layout())) {
    target += values;
    return;
  }
  // The shortest axis that takes part in an overlap is walked item by item.
  const Dims axes = axes_by_stride(target.layout());
  int64_t reach = 0;
  int widest = axes.size() - 1;
  for (int i = widest; std::abs(target.strides()[axes[i]]) > reach; widest = --i) {
    reach += std::abs(target.strides()[axes[i]]) * (target.shape()[axes[i]] - 1);
  }
  const int64_t axis = sorted_by(slice_of(axes, widest, widest + 2),
                                 [&](int64_t one) { return target.shape()[one]; })[0];
  const Arrays targets = unstack(target, axis);
  const Arrays parts = unstack(values, axis);
  for (size_t i = 0; i < targets.size(); ++i) add_into(targets[i], parts[i]);
}

}  // namespace

Dims axes_by_stride(const Layout& layout) {
  Dims axes;
  for (int axis = 0; axis < layout.shape.size(); ++axis) {
    if (layout.shape[axis] > 1 && layout.strides[axis] != 0) axes.push_back(axis);
  }
  return sorted_by(axes, [&](int64_t axis) { return -std::abs(layout.strides[axis]); });
}

void Cotangents::add(const Array& view, const Array& cotangent) {
  if (!wants(view)) return;
  const Dims axes = axes_by_stride(view.layout());
  Dims repeated;
  for (int axis = 0; axis < view.ndim(); ++axis) {
    if (view.shape()[axis] > 1 && view.strides()[axis] == 0) repeated.push_back(axis);
  }
  const Array summed = repeated.empty() ? cotangent : sum(cotangent, repeated, true);
  const Array values = ops::view(summed, select_axes(summed.layout(), axes));
  const Layout place = select_axes(view.layout(), axes);
  const graph::NodePtr node = view.cell()->node();
  if (values.size() < node->size || may_overlap(place)) {
    add_into(ops::view(writable(view), place), values);
    return;
  }
  // It reaches each element once, so in the order of its strides it is the node's own order.
  Dims backward;
  for (int axis = 0; axis < axes.size(); ++axis) {
    if (place.strides[axis] < 0) backward.push_back(axis);
  }
  const Array whole = reshape(flip(values, backward), node->shape);
  const auto [known, is_first] = sums_.try_emplace(node, whole);
  if (!is_first) known->second = known->second + whole;
}

const Array& Cotangents::writable(const Array& x) {
  const graph::NodePtr node = x.cell()->node();
  Array& total = sums_.try_emplace(node, zeros(node->shape, x.dtype(), x.device())).first->second;
  return total = copy(total);
}

bool Cotangents::has(const Array& x) const { return sums_.contains(x.cell()->node()); }

Array Cotangents::take(const Array& x) {
  const auto found = sums_.extract(x.cell()->node());
  return found ? reshape(found.mapped(), x.shape()) : zeros(x.shape(), x.dtype(), x.device());
}

}  // namespace wgt::autograd
