#pragma once

#include "ops/record.hpp"

// The primitives that move elements by computed positions. Nothing here checks a position.
//
// An address is a position in the node behind an array, as a layout gives it.
namespace wgt::ops {

/// Enough for any address behind `x`: uint32, in which negative offsets wrap, or else int64.
Dtype address_dtype(const Array& x);

/// The address of each element of a layout over the node behind `x`.
Array addresses(const Array& x, const Layout& layout);

/// The elements at these addresses behind `x`.
Array load_at(const Array& x, const Array& addresses);

/// Writes `values` to distinct addresses behind `x`, where `condition` holds. Both broadcast.
void store_at(const Array& x, const Array& addresses, const Array& condition, const Array& values);

/// `take_along_axis` for indices that are known to be in range, and not negative.
Array pick_along(const Array& x, const Array& indices, int axis);

/// `take` for a vector of such indices.
Array pick(const Array& x, const Array& indices, int axis = 0);

/// The vector of `values` where `mask`, of the same shape, holds. It waits for their number.
Array compress(const Array& mask, const Array& values);

/// The running `add` or `multiply` along an axis, in the dtype of `x`.
Array scan(Op op, const Array& x, int axis);

}  // namespace wgt::ops
