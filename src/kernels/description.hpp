#pragma once

#include "plan/step.hpp"
#include "wgtensor/profile.hpp"

namespace wgt::kernels {

/// Roughly the instructions that a step takes, or for a tiled product its multiplications.
int64_t cost_of(const plan::Step& step);

/// What a profile says of a step's launch, but for the times.
KernelTime describe(const plan::Step& step, std::string_view kernel);

}  // namespace wgt::kernels
