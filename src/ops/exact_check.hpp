#pragma once

#include "wgtensor/device.hpp"

namespace wgt::ops {

/// WebGPU does not promise what exact mode needs, so on first use a device must match the host on a
/// short set of hard cases. Throws `DeviceError` if it does not.
void prove_exact(Device device);

}  // namespace wgt::ops
