// The functions of manipulation.hpp that are compositions of its simpler ones.

#include <algorithm>

#include "core/text.hpp"
#include "ops/movement.hpp"
#include "wgtensor/wgtensor.hpp"

namespace wgt {

using namespace ops;

namespace {

/// Repeats an axis as a whole, or each of its items.
Array repeat_along(std::string_view operation, const Array& x, int axis, int64_t count,
                   bool whole) {
  if (count < 0) throw ValueError(text("{}: cannot repeat {} times", operation, count));
  Shape spread = expand_dims(x, axis + (whole ? 0 : 1)).shape();
  spread[axis + (whole ? 0 : 1)] = count;
  check_shape(operation, spread);
  Shape merged = x.shape();
  merged[axis] *= count;
  return reshape(copy(broadcast_to(expand_dims(x, axis + (whole ? 0 : 1)), spread)), merged);
}

/// The index of the item that stands at each position of a padded axis.
Array source_positions(const Array& positions, int64_t size, PadMode mode) {
  if (mode == PadMode::edge || size == 1) return clip(positions, 0, size - 1);
  if (mode == PadMode::wrap) return positions % size;
  const int64_t period = mode == PadMode::reflect ? 2 * size - 2 : 2 * size;
  const Array phase = positions % period;
  return minimum(phase, (mode == PadMode::reflect ? period : period - 1) - phase);
}

using Widths = std::vector<std::array<int64_t, 2>>;

Array pad_by_repeating(const Array& x, int axis, std::array<int64_t, 2> width, PadMode mode) {
  const auto [before, after] = width;
  const int64_t size = x.shape()[axis];
  if (before + after == 0) return x;
  if (size == 0) {
    throw ValueError(text("pad: axis {} of shape {} has nothing to repeat", axis, x.shape()));
  }
  return pick(x, source_positions(arange(-before, size + after, 1, int64, x.device()), size, mode),
              axis);
}

/// One node, so that `x` is copied once however many axes grow.
Array pad_with_constant(const Array& x, const Widths& widths, const Shape& shape,
                        const Scalar& value) {
  check_fits("pad", value, x.dtype());
  const graph::NodePtr node = make_node(graph::NodeKind::assemble, x.dtype(), shape);
  const graph::NodePtr filler = graph::constant_node({}, value, x.dtype());
  Layout inside = dense_layout(shape);
  const auto add_part = [&](graph::Edge edge, const Layout& place) {
    if (element_count(place.shape) == 0) return;
    node->inputs.push_back(std::move(edge));
    node->places.push_back(place);
  };
  for (int axis = 0; axis < x.ndim(); ++axis) {
    const auto [before, after] = widths[axis];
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
  return record(x.device(), node);
}

Array keep_triangle(std::string_view operation, const Array& x, int64_t k, bool lower) {
  if (x.ndim() < 2) {
    throw ShapeError(text("{}: shape {} has fewer than two axes", operation, x.shape()));
  }
  const Array rows = iota({x.shape()[x.ndim() - 2], 1}, int64, x.device());
  const Array above = iota(x.shape().back(), int64, x.device()) - rows;
  return where(lower ? above <= k : above >= k, x, false);
}

}  // namespace

Shape broadcast_shapes(const std::vector<Shape>& shapes) {
  Shape result;
  for (const Shape& shape : shapes) result = broadcast_shapes("broadcast_shapes", result, shape);
  return result;
}

std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays) {
  Shape shape;
  for (const Array& x : arrays) shape = broadcast_shapes("broadcast_arrays", shape, x.shape());
  std::vector<Array> views;
  for (const Array& x : arrays) views.push_back(broadcast_to(x, shape));
  return views;
}

Array moveaxis(const Array& x, const Dims& source, const Dims& destination) {
  const Dims from = normalize_axes("moveaxis", source, x.ndim());
  const Dims to = normalize_axes("moveaxis", destination, x.ndim());
  if (from.size() != to.size()) {
    throw ShapeError(text("moveaxis: cannot move the axes {} to {}", source, destination));
  }
  Dims order = Dims::filled(x.ndim(), -1);
  for (int i = 0; i < from.size(); ++i) order[to[i]] = from[i];
  for (int axis = 0; axis < x.ndim(); ++axis) {
    if (!contains(from, axis)) *std::ranges::find(order, -1) = axis;
  }
  return permute_dims(x, order);
}

std::vector<Array> unstack(const Array& x, int64_t axis) {
  const Array moved = moveaxis(x, normalize_axis("unstack", axis, x.ndim()), 0);
  std::vector<Array> items;
  for (int64_t i = 0; i < moved.shape()[0]; ++i) items.push_back(moved[i]);
  return items;
}

Array roll(const Array& x, const Dims& shift, const Axes& axes) {
  const Dims listed = axes.listed().value_or(Dims::filled(shift.size(), 0));
  if (shift.size() != 1 && shift.size() != listed.size()) {
    throw ShapeError(text("roll: the shifts {} do not match the axes {}", shift, listed));
  }
  Array rolled = copy(axes.listed() ? x : reshape(x, -1));
  for (int i = 0; i < listed.size(); ++i) {
    const int axis = normalize_axis("roll", listed[i], rolled.ndim());
    const int64_t cut =
        x.size() == 0 ? 0 : -(shift[shift.size() == 1 ? 0 : i] % rolled.shape()[axis]);
    rolled = concat({slice_along(rolled, axis, {cut}), slice_along(rolled, axis, {0, cut})}, axis);
  }
  return reshape(rolled, x.shape());
}

Array tile(const Array& x, const Dims& repetitions) {
  Array tiled =
      copy(reshape(x, joined(Shape::filled(repetitions.size() - x.ndim(), 1), x.shape())));
  for (int i = 0; i < repetitions.size(); ++i) {
    if (repetitions[i] == 1) continue;
    tiled =
        repeat_along("tile", tiled, tiled.ndim() - repetitions.size() + i, repetitions[i], true);
  }
  return tiled;
}

Array repeat(const Array& x, const Operand& repeats, std::optional<int64_t> axis) {
  const Array source = axis ? x : reshape(x, -1);
  const int position = normalize_axis("repeat", axis.value_or(0), source.ndim());
  const Array* counts = repeats.array();
  if (!is_integer(counts != nullptr ? kind_of(counts->dtype()) : repeats.scalar().kind())) {
    throw DtypeError("repeat: the counts must be integers");
  }
  if (counts == nullptr || counts->size() == 1) {
    const auto count =
        counts != nullptr ? counts->item<int64_t>() : static_cast<int64_t>(repeats.scalar().bits());
    return repeat_along("repeat", source, position, count, false);
  }
  if (counts->shape() != Shape{source.shape()[position]}) {
    throw ShapeError(text("repeat: counts of shape {} do not match axis {} of shape {}",
                          counts->shape(), position, source.shape()));
  }
  check_same_device("repeat", x, *counts);
  const Array wide = astype(*counts, int64);
  if (any(wide < 0 || wide > max_elements / std::max<int64_t>(wide.size(), 1))) {
    throw ValueError("repeat: a count is negative, or too large");
  }
  const Array outputs = arange(sum(wide).item<int64_t>(), int64, x.device());
  return pick(source, searchsorted(cumulative_sum(wide), outputs, Side::right), position);
}

Array pad(const Array& x, const Widths& widths, PadMode mode, const Scalar& value) {
  if (widths.size() != 1 && std::ssize(widths) != x.ndim()) {
    throw ShapeError(
        text("pad: {} pairs of widths do not match shape {}", widths.size(), x.shape()));
  }
  const Widths each = widths.size() == 1 ? Widths(x.ndim(), widths[0]) : widths;
  Shape shape = x.shape();
  for (int axis = 0; axis < x.ndim(); ++axis) {
    const auto [before, after] = each[axis];
    if (std::min(before, after) < 0 || std::max(before, after) > max_elements) {
      throw ValueError(text("pad: cannot add {} and {} elements", before, after));
    }
    shape[axis] += before + after;
  }
  if (shape == x.shape()) return copy(x);
  check_shape("pad", shape);
  if (mode == PadMode::constant) return pad_with_constant(x, each, shape, value);
  Array padded = x;
  for (int axis = 0; axis < x.ndim(); ++axis) {
    padded = pad_by_repeating(padded, axis, each[axis], mode);
  }
  return padded;
}

Array tril(const Array& x, int64_t k) { return keep_triangle("tril", x, k, true); }
Array triu(const Array& x, int64_t k) { return keep_triangle("triu", x, k, false); }

std::vector<Array> meshgrid(const std::vector<Array>& vectors, bool cartesian) {
  const int rank = static_cast<int>(vectors.size());
  std::vector<Array> grids;
  for (int i = 0; i < rank; ++i) {
    Shape shape = Shape::filled(rank, 1);
    shape[cartesian && rank > 1 && i < 2 ? 1 - i : i] = vectors[i].size();
    grids.push_back(reshape(vectors[i], shape));
  }
  grids = broadcast_arrays(grids);
  for (Array& grid : grids) grid = copy(grid);
  return grids;
}

}  // namespace wgt
