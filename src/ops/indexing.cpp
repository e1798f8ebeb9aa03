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
  Dims added;
  for (int i = 0; i < offsets.ndim(); ++i) added.push_back(position + i);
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

  /// Whether the block this many places on has the same offset. It broadcasts to the values.
  Array equals_neighbour(int64_t distance) const {
    const Array other = arange(offsets.size(), int64, offsets.device()) + distance;
    const Array exists = other >= 0 && other < offsets.size();
    return followed_by(exists && pick(offsets, where(exists, other, 0)) == offsets,
                       values.ndim() - 1);
  }

  /// Whether each block ends its run of equal offsets.
  Array is_last() const {
    return may_repeat ? !equals_neighbour(1) : full({}, true, bool_, offsets.device());
  }

  /// Leaves the total of each run of equal offsets in its last block.
  void total_runs() {
    const Array positions = arange(offsets.size(), int64, offsets.device());
    for (int64_t distance = 1; distance < offsets.size(); distance *= 2) {
      const Array earlier = pick(values, maximum(positions - distance, 0));
      values = where(equals_neighbour(-distance), earlier + values, values);
    }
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
  if (selection.may_repeat) blocks.total_runs();
  const Array targets = addresses_at(selection.block, blocks.offsets, 0);
  const Array sums = as(load_at(x, targets) + blocks.values, x.dtype());
  eval(sums);
  store_at(x, targets, blocks.is_last(), sums);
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
