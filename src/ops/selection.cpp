#include "ops/selection.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "ops/movement.hpp"
#include "wgtensor/elementwise.hpp"
#include "wgtensor/error.hpp"
#include "wgtensor/manipulation.hpp"
#include "wgtensor/reduction.hpp"

namespace wgt::ops {
namespace {

int axes_consumed(const Selector& selector) {
  if (const auto* array = std::get_if<Array>(&selector)) {
    return array->dtype() == bool_ ? array->ndim() : 1;
  }
  const auto& item = std::get<Index>(selector).item;
  return std::holds_alternative<int64_t>(item) || std::holds_alternative<Slice>(item) ? 1 : 0;
}

template <class Item>
bool is(const Selector& selector) {
  const auto* index = std::get_if<Index>(&selector);
  return index != nullptr && std::holds_alternative<Item>(index->item);
}

Array mask_offsets(std::string_view operation, const Array& mask, const Array& x, int axis) {
  Layout masked = axis_range(x.layout(), axis, axis + mask.ndim());
  // As in NumPy, an empty axis of the mask matches any.
  const auto matches = [](int64_t given, int64_t size) { return given == size || given == 0; };
  if (!std::ranges::equal(mask.shape(), masked.shape, matches)) {
    throw IndexError(text("{}: a mask of shape {} does not match shape {} from axis {}", operation,
                          mask.shape(), x.shape(), axis));
  }
  if (x.size() == 0 || mask.size() == 0) {
    return compress(mask, constant(mask.shape(), 0, int64, x.device()));
  }
  return astype(compress(mask, addresses(x, masked)), int64) - masked.offset;
}

Array add_offsets(std::string_view operation, const Array& a, const Array& b) {
  try {
    return a + b;
  } catch (const ShapeError&) {
    throw IndexError(text("{}: index arrays of shapes {} and {} do not broadcast", operation,
                          a.shape(), b.shape()));
  }
}

/// Applies an array that indexes `x` from `axis`.
void add_array(std::string_view operation, const Array& array, const Array& x, int axis,
               Selection& selection) {
  check_same_device(operation, x, array);
  const bool is_mask = array.dtype() == bool_;
  const Array offsets = is_mask ? mask_offsets(operation, array, x, axis)
                                : checked_indices(operation, array, x, axis) * x.strides()[axis];
  selection.may_repeat |= !is_mask && array.size() > 1;
  selection.offsets = add_offsets(operation, selection.offsets, offsets);
  // The block starts at index 0 of these axes, even if they are empty.
  Layout layout = selection.block.layout();
  for (int i = 0; i < axes_consumed(array); ++i) layout.shape[axis + i] = 1;
  selection.block = view(x, std::move(layout));
}

}  // namespace

Shape Selection::shape() const {
  return spliced(block.shape(), position, position, offsets.shape());
}

Selection select(std::string_view operation, const Array& x,
                 const std::vector<Selector>& selectors) {
  int spare_axes = x.ndim();
  for (const Selector& selector : selectors) spare_axes -= axes_consumed(selector);
  if (spare_axes < 0) {
    throw IndexError(text("{}: {} indices are too many for shape {}", operation,
                          x.ndim() - spare_axes, x.shape()));
  }

  Selection selection{x, constant({}, 0, int64, x.device()), 0, false};
  std::vector<Index> basic;
  int axis = 0;
  int block_axes = 0;
  int runs = 0;  // Of arrays and integers side by side
  bool is_in_run = false;
  for (const Selector& selector : selectors) {
    const auto* array = std::get_if<Array>(&selector);
    const bool is_advanced = array != nullptr || is<int64_t>(selector);
    if (is_advanced && !is_in_run) selection.position = ++runs == 1 ? block_axes : 0;
    is_in_run = is_advanced;
    if (!is_advanced) block_axes += is<Ellipsis>(selector) ? spare_axes : 1;

    if (array == nullptr) {
      basic.push_back(std::get<Index>(selector));
    } else {
      add_array(operation, *array, x, axis, selection);
      basic.insert(basic.end(), axes_consumed(selector), 0);
    }
    axis += is<Ellipsis>(selector) ? spare_axes : axes_consumed(selector);
  }
  selection.block = selection.block.at(basic);
  check_shape(operation, selection.shape());
  return selection;
}

Array checked_integers(std::string_view operation, const Array& integers, int64_t lowest,
                       int64_t highest, const std::string& place) {
  if (!is_integer(kind_of(integers.dtype()))) {
    throw IndexError(text("{}: indices must be integers, not {}", operation, integers.dtype()));
  }
  Array wide = as(integers.dtype() == uint64 ? minimum(integers, INT64_MAX) : integers, int64);
  if (integers.size() == 0) return wide;
  const Array offender =
      max(where(wide < lowest || wide > highest, maximum(wide, -INT64_MAX), INT64_MIN));
  // A node of its own carries the check. With the bounds in its recipe, a trace shares it only with
  // the same check.
  Array given = minimum(maximum(wide, lowest), highest);
  integers.device().context().add_check(
      given, offender, text("{}: index ", operation) + "{} is out of range for " + place);
  return given;
}

Array checked_indices(std::string_view operation, const Array& indices, const Array& x, int axis) {
  check_same_device(operation, x, indices);
  const int64_t size = x.shape()[axis];
  const Array given = checked_integers(operation, indices, -size, size - 1,
                                       text("axis {} of shape {}", axis, x.shape()));
  if (size == 0 && indices.size() > 0) {
    throw IndexError(
        text("{}: axis {} of shape {} has nothing to index", operation, axis, x.shape()));
  }
  return where(given < 0, given + size, given);
}

}  // namespace wgt::ops
