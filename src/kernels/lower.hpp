#pragma once

#include "kernels/geometry.hpp"
#include "kernels/launch.hpp"
#include "plan/plan.hpp"

namespace wgt::kernels {

/// The launches that carry out a plan, in order. Adds the scratch slots that they need to it.
/// Throws `MemoryError` if a buffer would be larger than the device allows.
std::vector<Launch> lower(plan::Plan& plan, const Geometry& geometry);

}  // namespace wgt::kernels
