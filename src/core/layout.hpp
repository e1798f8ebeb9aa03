#pragma once

#include <optional>

#include "core/shape.hpp"

namespace wgt {

Layout dense_layout(const Shape& shape, Order order = Order::row_major);

/// Whether the elements lie one after another in row-major order, from any offset.
bool is_row_major(const Layout& layout);

/// Whether an axis repeats the same elements.
bool is_broadcast(const Layout& layout);

/// False if all elements are certainly distinct. Slices and permutations always are.
bool may_overlap(const Layout& layout);

/// The lowest and the highest address of a layout that is not empty.
struct Extent {
  int64_t lowest;
  int64_t highest;

  int64_t count() const { return highest - lowest + 1; }
};
Extent extent_of(const Shape& shape, const Strides& strides, int64_t offset);
inline Extent extent_of(const Layout& layout) {
  return extent_of(layout.shape, layout.strides, layout.offset);
}

/// Whether a layout from outside can be addressed without overflow.
bool is_addressable(const Layout& layout);

/// The listed axes, in that order.
Layout select_axes(const Layout& layout, const Dims& axes);

/// The axes from `first` up to `last`.
Layout axis_range(const Layout& layout, int first, int last);

/// `layout` repeated to fill `shape`, to which its own shape broadcasts.
Layout stretch(const Layout& layout, const Shape& shape);

/// The same elements in the same order, with the fewest axes.
Layout merge_axes(const Layout& layout);

/// A view of a view: `outer` addresses the elements of `inner` by their row-major position.
/// Gives nothing if the result needs more than strides.
std::optional<Layout> compose(const Layout& outer, const Layout& inner);

}  // namespace wgt
