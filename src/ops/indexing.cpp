#include "wgtensor/indexing.hpp"

#include "core/text.hpp"
#include "ops/movement.hpp"
#include "ops/selection.hpp"
#include "ops/write.hpp"
#include "wgtensor/wgtensor.hpp"

namespace wgt {

using namespace ops;

namespace {

std::optional<Array> basic_view(const Array& x, const std::vector<Selector>& selectors) {
  std::vector<Index> indices;
  for (const Selector& selector : selectors) {
    if (!std::holds_alternative<Index>(selector)) return std::nullopt;
    indices.push_back(std::get<Index>(selector));
  }
  return x.at(indices);
}

/// With axes of size 1 after its own.
Array followed_by(const Array& x, int axes) {
  return reshape(x, joined(x.shape(), Shape::filled(axes, 1)));
}

/// The addresses of a block at each offset, whose axes go at `position`.
Array addresses_at(const Array& block, const Array& offsets, int position) {
  const Dims added = axes_between(position, position + offsets.ndim());
  return expand_dims(addresses(block, block.layout()), added) +
         followed_by(as(offsets, address_dtype(block)), block.ndim() - position);
}

Array slice_addresses(std::string_view operation, const Array& x, const Array& start, int64_t size,
                      int axis) {
  check_same_device(operation, x, start);
  const int64_t length = x.shape()[axis];
  if (start.size() != 1 || size < 0 || size > length) {
    throw ShapeError(text("{}: axis {} of shape {} has no slice of {} from a start of shape {}",
                          operation, axis, x.shape(), size, start.shape()));
  }
  const Array first =
      checked_integers(operation, reshape(start, {}), 0, length - size,
                       text("the start of {} items in axis {} of shape {}", size, axis, x.shape()));
  const Dtype dtype = address_dtype(x);
  return addresses(x, slice_along(x, axis, {0, size}).layout()) +
         as(first, dtype) * convert(x.strides()[axis], dtype);
}

/// Each item along the first axis, with the earlier ones of its run of equal keys added. Groups of
/// four are totalled, and start from the same totals of their last items.
// NOLINTNEXTLINE(misc-no-recursion): each level is a quarter as long.
Array totals_of_runs(const Array& keys, const Array& items) {
  constexpr int64_t group = 4;
  const Array positions = arange(keys.size(), address_dtype(keys), keys.device());
  Array totals = items;
  const auto add_earlier = [&](const Array& exists, const Array& place, const Array& addend) {
    const Array is_same_run = exists && pick(keys, place) == keys;
    totals = where(followed_by(is_same_run, items.ndim() - 1), addend + totals, totals);
  };
  for (int64_t distance = 1; distance < std::min(group, keys.size()); ++distance) {
    const Array place = maximum(positions, distance) - distance;
    add_earlier((positions & (group - 1)) >= distance, place, pick(items, place));
  }
  if (keys.size() <= group) return totals;
  const Slice ends{group - 1, {}, group};
  const Array carried = totals_of_runs(keys[ends], totals[ends]);
  const Array earlier_group = maximum(positions >> 2, 1) - 1;
  add_earlier(positions >= group, earlier_group * group + (group - 1),
              pick(carried, earlier_group));
  return totals;
}

/// A write as a list of blocks, in which those with equal offsets are neighbours, in order.
struct BlockList {
  BlockList(std::string_view operation, const Selection& selection, const Operand& value)
      : offsets(reshape(selection.offsets, -1)),
        values(value_to_write(operation, selection.block, selection.shape(), value)),
        may_repeat(selection.may_repeat) {
    const Shape flat =
        spliced(selection.block.shape(), selection.position, selection.position, offsets.size());
    values = moveaxis(reshape(values, flat), selection.position, 0);
    if (!may_repeat || values.size() == 0) return;
    const Array order = argsort(as(offsets, address_dtype(selection.block)));
    offsets = pick(offsets, order);
    values = pick(values, order);
  }

  /// Whether each block ends its run of equal offsets. It broadcasts to the values.
  Array is_last() const {
    if (!may_repeat) return full({}, true, bool_, offsets.device());
    const Array next = arange(1, offsets.size() + 1, 1, int64, offsets.device());
    const Array is_end = next == offsets.size();
    return followed_by(is_end || pick(offsets, where(is_end, 0, next)) != offsets,
                       values.ndim() - 1);
  }

  Array offsets;
  Array values;
  bool may_repeat;
};

}  // namespace

Array gather(const Array& x, const std::vector<Selector>& selectors) {
  if (auto part = basic_view(x, selectors)) return *part;
  const Selection selection = select("indexing", x, selectors);
  return load_at(x, addresses_at(selection.block, selection.offsets, selection.position));
}

void scatter(const Array& x, const std::vector<Selector>& selectors, const Operand& value) {
  if (const auto part = basic_view(x, selectors)) {
    part->assign(value);
    return;
  }
  check_writable("assign", x);
  // One number under a mask needs no count.
  const auto* mask = selectors.size() == 1 ? std::get_if<Array>(selectors.data()) : nullptr;
  if (mask != nullptr && mask->dtype() == bool_ && mask->shape() == x.shape() &&
      value.array() == nullptr) {
    write_result("assign", x, where(*mask, value_to_write("assign", x, {}, value), x));
    return;
  }
  const Selection selection = select("assign", x, selectors);
  const BlockList blocks("assign", selection, value);
  store_at(x, addresses_at(selection.block, blocks.offsets, 0), blocks.is_last(), blocks.values);
}

void scatter_add(const Array& x, const std::vector<Selector>& selectors, const Operand& value) {
  if (const auto part = basic_view(x, selectors)) {
    *part += value;
    return;
  }
  check_writable("scatter_add", x);
  check_keeps_kind("scatter_add", x, common_dtype("scatter_add", {x, value}));
  const Selection selection = select("scatter_add", x, selectors);
  BlockList blocks("scatter_add", selection, value);
  blocks.values = as(blocks.values, graph::accumulator_of(x.dtype(), is_exact()));
  if (selection.may_repeat && blocks.values.size() > 0) {
    blocks.values = totals_of_runs(as(blocks.offsets, address_dtype(x)), blocks.values);
  }
  // Each use has its own, so that they are fused and not stored.
  const auto targets = [&] { return addresses_at(selection.block, blocks.offsets, 0); };
  const Array sums = as(load_at(x, targets()) + blocks.values, x.dtype());
  eval(sums);
  store_at(x, targets(), blocks.is_last(), sums);
}

Array take(const Array& x, const Array& indices, std::optional<int64_t> axis) {
  const Array source = axis ? x : reshape(x, -1);
  const int position = normalize_axis("take", axis.value_or(0), source.ndim());
  const Array picked = pick(source, checked_indices("take", indices, source, position), position);
  return reshape(picked, spliced(source.shape(), position, position + 1, indices.shape()));
}

Array take_along_axis(const Array& x, const Array& indices, int64_t axis) {
  const int position = normalize_axis("take_along_axis", axis, x.ndim());
  if (indices.ndim() != x.ndim()) {
    throw ShapeError(
        text("take_along_axis: the shapes {} and {} differ in rank", x.shape(), indices.shape()));
  }
  Shape others = x.shape();
  others[position] = 1;
  broadcast_shapes("take_along_axis", others, indices.shape());
  return pick_along(x, checked_indices("take_along_axis", indices, x, position), position);
}

Array dynamic_slice(const Array& x, const Array& start, int64_t size, int64_t axis) {
  return load_at(x, slice_addresses("dynamic_slice", x, start, size,
                                    normalize_axis("dynamic_slice", axis, x.ndim())));
}

void dynamic_update(const Array& x, const Array& start, const Array& values, int64_t axis) {
  const int position = normalize_axis("dynamic_update", axis, x.ndim());
  check_writable("dynamic_update", x);
  if (values.ndim() != x.ndim()) {
    throw ShapeError(
        text("dynamic_update: the shapes {} and {} differ in rank", x.shape(), values.shape()));
  }
  const Array targets =
      slice_addresses("dynamic_update", x, start, values.shape()[position], position);
  store_at(x, targets, full({}, true, bool_, x.device()),
           value_to_write("dynamic_update", x, targets.shape(), values));
}

std::vector<Array> nonzero(const Array& x) {
  if (x.ndim() == 0) throw ShapeError("nonzero: an array with no axes has no coordinates");
  const Array positions = compress(as(x, bool_), iota(x.shape(), int64, x.device()));
  if (x.ndim() == 1) return {positions};
  std::vector<Array> coordinates;
  const Strides strides = dense_layout(x.shape()).strides;
  for (int axis = 0; axis < x.ndim(); ++axis) {
    coordinates.push_back(floor_divide(positions, strides[axis]) % x.shape()[axis]);
  }
  return coordinates;
}

}  // namespace wgt
