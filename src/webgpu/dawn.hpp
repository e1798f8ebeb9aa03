#pragma once

#include "webgpu/api.hpp"
#include "wgtensor/device_info.hpp"

// What Dawn adds to webgpu.h. The numbers and layouts are those of its dawn.json.
namespace wgt::webgpu::dawn {

inline constexpr uint32_t implicit_synchronization = 0x00050004;
inline constexpr uint32_t subgroup_matrix = 0x00050034;

/// Dawn checks the accesses of all of a device's shaders or of none. The library's own are up to
/// twice as fast unchecked, so users' kernels have to be asked for.
bool checks_bounds();

/// For the descriptors of an instance, an adapter and a device.
WGPUChainedStruct* toggles();

/// The largest float16 matrices with float32 sums that the adapter offers, if any.
MatrixShape matrix_shape(WGPUAdapter adapter);

}  // namespace wgt::webgpu::dawn
