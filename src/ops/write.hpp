#pragma once

#include "ops/promotion.hpp"

// The checks that all writes share.
namespace wgt::ops {

/// Throws `ValueError` for a view that overlaps itself.
void check_writable(std::string_view operation, const Array& target);

/// Throws `DtypeError` if a result is of a higher kind than its target holds.
void check_keeps_kind(std::string_view operation, const Array& target, Dtype result);

/// A value in the target's dtype, broadcast to `shape`.
Array value_to_write(std::string_view operation, const Array& target, const Shape& shape,
                     const Operand& value);

}  // namespace wgt::ops
