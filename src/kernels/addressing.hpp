#pragma once

#include <optional>

#include "kernels/launch.hpp"
#include "plan/step.hpp"

namespace wgt::kernels {

using plan::Operand;
using plan::Role;
using plan::Step;

/// The elements in one vector access.
inline constexpr int vector_width = 4;

/// Whether each aligned run of four indices of a role is one aligned vector in the operand.
bool reads_vectors(const Step& step, const Operand& operand, Role role);

/// As `reads_vectors` for the output, where a last short run must not cover other elements.
bool writes_vectors(const Step& step, Role role);

/// The bytes to bind for an operand: its whole buffer if that is at most `max_bytes`, and
/// otherwise the least aligned range that it reaches.
Binding binding_for(const Shape& shape, const Operand& operand, int64_t max_bytes);

/// The same for the output, over all parts of a split total.
Binding output_binding(const Step& step, int64_t max_bytes);

}  // namespace wgt::kernels
