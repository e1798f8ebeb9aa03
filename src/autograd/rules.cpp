#include "autograd/rules.hpp"

#include "ops/movement.hpp"
#include "wgtensor/wgtensor.hpp"

namespace wgt::autograd {
namespace {

using namespace ops;
using graph::NodeKind;
using Step = device::Tape::Step;

/// An array with the axes of a total, repeated along those that were reduced.
Array spread(const Array& total, const Shape& shape) {
  const int added = shape.size() - total.ndim();
  return view(total,
              {shape, joined(total.strides(), Strides::filled(added, 0)), total.layout().offset});
}

/// Each item of an axis moves this far toward its end, or toward its start. `fill` comes in.
Array shifted(const Array& x, int axis, int64_t distance, const Scalar& fill) {
  const Array rest = slice_along(x, axis, distance > 0 ? Slice{0, -distance} : Slice{-distance});
  const Array filler =
      full(slice_along(x, axis, {0, std::abs(distance)}).shape(), fill, x.dtype(), x.device());
  return concat(distance > 0 ? Arrays{filler, rest} : Arrays{rest, filler}, axis);
}

/// The product of the items before each. It divides by none, since any may be 0.
Array product_before(const Array& x, int axis) {
  return scan(Op::multiply, shifted(x, axis, 1, 1), axis);
}

Array for_reduction(const Step& step, const Array& g) {
  const Array& x = step.inputs[0];
  if (step.op == Op::add) return spread(g, x.shape());
  const int last = g.ndim();
  if (step.op == Op::multiply) {
    const Array rows = reshape(x, joined(g.shape(), -1));
    const Array others =
        product_before(rows, last) * flip(product_before(flip(rows, last), last), last);
    return spread(g, x.shape()) * reshape(conjugate(others), x.shape());
  }
  // Equal extremes share the gradient.
  const Array wins = x == spread(step.results[0], x.shape());
  const Array count = sum(wins, axes_between(last, x.ndim()), false, uint32);
  // The count may be more than a half can hold.
  const Array each = as(at_least_float32(g) / count, g.dtype());
  return where(wins, spread(each, x.shape()), 0);
}

/// The sum over the axes along which the factor repeats is part of the product.
void pull_back_factor(const Array& factor, const Array& other, const Array& g,
                      Cotangents& cotangents) {
  if (!cotangents.wants(factor)) return;
  Dims kept = axes_by_stride(factor.layout());
  // Windows are added up one offset at a time, so each offset's part should lie together.
  if (may_overlap(select_axes(factor.layout(), kept))) {
    kept = sorted_by(kept, [&](int64_t axis) { return axis < g.ndim() ? 1 : 0; });
  }
  Dims order = kept;
  for (int axis = 0; axis < factor.ndim(); ++axis) {
    if (!contains(kept, axis)) order.push_back(axis);
  }
  const auto ordered = [&](const Array& x) { return view(x, select_axes(x.layout(), order)); };
  const Array right = ordered(other);
  cotangents.add(view(factor, select_axes(factor.layout(), kept)),
                 contract(ordered(spread(g, factor.shape())), right, right.shape(), kept.size()));
}

/// Along the middle axis, each sum of `g[j]` times the terms after `i` up to `j`.
Array weighted_sums_after(Array g, const Array& terms) {
  Array factors = shifted(terms, 1, -1, 0);
  for (int64_t distance = 1; distance < g.shape()[1]; distance *= 2) {
    g = g + factors * shifted(g, 1, -distance, 0);
    factors = factors * shifted(factors, 1, -distance, 0);
  }
  return g;
}

void pull_back_scan(const Step& step, const Array& g, Cotangents& cotangents) {
  const Array& start = step.inputs[1];
  if (step.op == Op::add) {
    cotangents.add(step.inputs[0], flip(scan(Op::add, flip(g, 1), 1), 1));
    cotangents.add(start, g);
    return;
  }
  const Array terms = conjugate(step.inputs[0]);
  const Array before = product_before(terms, 1);
  cotangents.add(step.inputs[0], before * weighted_sums_after(g * conjugate(start), terms));
  cotangents.add(start, g * before * terms);
}

void pull_back_write(const Step& step, const Array& g, Cotangents& cotangents) {
  const Array kept = copy(g);
  const Array place = view(kept, step.places[0]);
  const bool wants_base = cotangents.wants(step.inputs[0]);
  if (step.kind == NodeKind::update) {
    cotangents.add(step.inputs[1], device::snapshot_of(place));
    if (place.size() == kept.size()) return;
    if (wants_base) place.assign(0);
  } else {
    const Array is_written = step.inputs[2] < place.size();
    const Array addresses = as(step.inputs[2], address_dtype(kept)) + place.layout().offset;
    cotangents.add(step.inputs[1], where(is_written, load_at(kept, addresses), 0));
    if (wants_base) store_at(kept, addresses, is_written, zeros({}, g.dtype(), g.device()));
  }
  cotangents.add(step.inputs[0], kept);
}

}  // namespace

// With no default, a kind that has no case is a compile error.
void pull_back_node(const Step& step, const Array& g, Cotangents& cotangents) {
  const Arrays& inputs = step.inputs;
  switch (step.kind) {
    case NodeKind::elementwise:
      for (size_t i = 0; i < inputs.size(); ++i) {
        if (!cotangents.wants(inputs[i])) continue;
        if (const auto found = derivative(step, i, g)) cotangents.add(inputs[i], *found);
      }
      break;
    case NodeKind::reduce: cotangents.add(inputs[0], for_reduction(step, g)); break;
    case NodeKind::matmul:
      pull_back_factor(inputs[0], inputs[1], g, cotangents);
      pull_back_factor(inputs[1], inputs[0], g, cotangents);
      break;
    case NodeKind::assemble: {
      const Array dense = copy(g);
      for (size_t i = 0; i < inputs.size(); ++i) {
        cotangents.add(inputs[i], view(dense, step.places[i]));
      }
      break;
    }
    case NodeKind::update:
    case NodeKind::scatter: pull_back_write(step, g, cotangents); break;
    case NodeKind::gather:
      // A position past the table is in another window, and has no cotangent here.
      scatter_add(view(cotangents.writable(inputs[0]), inputs[0].layout()),
                  {minimum(inputs[1], inputs[0].size() - 1)}, g);
      break;
    case NodeKind::scan: pull_back_scan(step, g, cotangents); break;
    // These have no inputs, hold integers, or come with a rule of their own.
    case NodeKind::stored:
    case NodeKind::constant:
    case NodeKind::iota:
    case NodeKind::sort:
    case NodeKind::routine: break;
  }
}

}  // namespace wgt::autograd
