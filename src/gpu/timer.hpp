#pragma once

#include "webgpu/port.hpp"
#include "wgtensor/profile.hpp"

namespace wgt::gpu {

/// Submits batches, and times their kernels for as long as a profile is wanted.
class Timer {
 public:
  explicit Timer(webgpu::Port& port) : port_(port) {}

  /// Call it between batches.
  void start(const std::shared_ptr<Profile>& profile);

  /// Call it for each dispatch of the next batch.
  void note(const KernelTime& work);

  void submit(std::span<const webgpu::Dispatch> dispatches, std::span<const std::byte> parameters);

 private:
  webgpu::Port& port_;
  std::weak_ptr<Profile> profile_;
  std::vector<KernelTime> noted_;
  std::shared_ptr<webgpu::Buffer> times_;  ///< For the next batch
  uint64_t first_tick_ = 0;
};

}  // namespace wgt::gpu
