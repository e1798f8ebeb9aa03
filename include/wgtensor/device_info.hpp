#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wgt {

/// The WebGPU limits that kernels are planned for. The initial values are the specification's
/// defaults, which every adapter offers.
struct Limits {
  int64_t max_buffer_bytes = int64_t{256} << 20;
  int64_t max_binding_bytes = int64_t{128} << 20;
  int64_t max_storage_buffers = 8;
  int64_t max_workgroup_bytes = 16384;
  int64_t max_workgroup_threads = 256;
  int64_t max_workgroups_per_dimension = 65535;
};

/// The float16 matrices that one subgroup multiplies in hardware. All is 0 where there are none.
struct MatrixShape {
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t inner = 0;
  int64_t subgroup_size = 0;  ///< The most threads in a subgroup
};

/// Ordered from the usually fastest to the slowest.
enum class DeviceType : uint8_t { discrete, integrated, other, software, host };

struct DeviceInfo {
  std::string name;
  std::string backend;  ///< "Vulkan", "Metal", "D3D12", "other" or "host"
  std::string driver;
  DeviceType type = DeviceType::other;
  bool has_float64 = false;           ///< Whether it can compute with float64 and complex128
  std::vector<std::string> features;  ///< The adapter's optional compute features
  Limits limits;
  MatrixShape matrix;
};

struct Counters {
  int64_t live_bytes = 0;    ///< Held by arrays
  int64_t pooled_bytes = 0;  ///< Free, and kept for reuse
  int64_t peak_bytes = 0;    ///< The most live bytes since the caches were last released
  int64_t dispatches = 0;    ///< Kernels launched
  int64_t submits = 0;       ///< Batches handed to the GPU
  int64_t compiles = 0;      ///< Pipelines compiled
  int64_t plans = 0;         ///< Graphs planned, and not found in the plan cache
};

}  // namespace wgt
