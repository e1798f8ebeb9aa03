#pragma once

#include "plan/step.hpp"
#include "wgtensor/profile.hpp"

namespace wgt::kernels {

/// What a profile says of a step's launch, but for the times.
KernelTime describe(const plan::Step& step, std::string_view kernel);

}  // namespace wgt::kernels
