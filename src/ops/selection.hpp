#pragma once

#include "ops/record.hpp"
#include "wgtensor/indexing.hpp"

namespace wgt::ops {

/// What an advanced index selects: copies of a block of elements, at computed offsets.
struct Selection {
  Array block;    ///< A view of the axes that no array indexes
  Array offsets;  ///< int64, in the shape to which the index arrays broadcast
  int position;   ///< Where the axes of `offsets` go among those of `block`
  bool may_repeat;

  Shape shape() const;
};

/// Applies NumPy's rules for an index with at least one array in it.
Selection select(std::string_view operation, const Array& x,
                 const std::vector<Selector>& selectors);

/// In int64. If one is not from `lowest` to `highest`, whatever is computed from them fails when it
/// is read, and names the `place`.
Array checked_integers(std::string_view operation, const Array& integers, int64_t lowest,
                       int64_t highest, const std::string& place);

/// int64 indices into an axis, counted from its front. Any out of range fail when they are read.
Array checked_indices(std::string_view operation, const Array& indices, const Array& x, int axis);

}  // namespace wgt::ops
