#pragma once

#include "kernels/addressing.hpp"
#include "kernels/geometry.hpp"

namespace wgt::kernels {

/// Work that needs more would take hours.
inline constexpr size_t max_windows = 1 << 16;

/// Shortens `step` to about half along an axis, and returns the rest.
Step cut(Step& step, int axis);

/// Whether windows can bring what the step reaches of an operand within a binding.
bool can_window(const Step& step, const Operand& operand, int64_t binding_bytes);

/// The same for all its operands.
bool can_window(const Step& step, int64_t binding_bytes);

/// Cuts a step that `can_window` into steps whose operands each fit one binding, and which are
/// short enough for a watchdog.
std::vector<Step> cut_into_windows(const Step& step, const Geometry& geometry);

}  // namespace wgt::kernels
