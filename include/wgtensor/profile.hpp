#pragma once

#include <memory>

#include "wgtensor/device.hpp"
#include "wgtensor/shape.hpp"

namespace wgt {

/// One launch of a kernel, by the GPU's own clock.
struct KernelTime {
  std::string kernel;      ///< Its family, such as "map" or "matmul"
  std::string operations;  ///< Those that are fused into it, in order
  Shape shape;             ///< The indices that it walks, with dense axes merged
  int64_t bytes = 0;       ///< Read and written, each counted once
  double start = 0;        ///< Seconds since the profile's first kernel began
  double seconds = 0;
};

struct Profile {
  std::vector<KernelTime> kernels;

  /// Equal launches added up, with the longest total first.
  std::string table() const;

  /// JSON for chrome://tracing and Perfetto.
  std::string chrome_trace() const;
};

/// Times each kernel that a GPU runs while it lives. Work that is only recorded does not run.
class Profiler {
 public:
  /// Throws `DeviceError` if the device has no timestamps, or another profiler.
  explicit Profiler(Device device = default_device());

  /// Waits for the device, and gives the kernels so far.
  Profile profile() const;

 private:
  Device device_;
  std::shared_ptr<Profile> profile_;  ///< The device holds it weakly
};

}  // namespace wgt
