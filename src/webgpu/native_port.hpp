#pragma once

#include "webgpu/api.hpp"
#include "webgpu/port.hpp"

namespace wgt::webgpu {

/// A port on `webgpu.h`. With no `limits`, the device gets the specification's defaults.
std::unique_ptr<Port> make_native_port(WGPUAdapter adapter, const WGPULimits* limits,
                                       std::span<const WGPUFeatureName> features, DeviceInfo info);

}  // namespace wgt::webgpu
