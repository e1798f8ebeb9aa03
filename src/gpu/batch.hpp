#pragma once

#include <atomic>
#include <unordered_map>

#include "core/hash.hpp"
#include "gpu/timer.hpp"
#include "kernels/launch.hpp"

namespace wgt::gpu {

using SharedPipeline = std::shared_ptr<webgpu::Pipeline>;

/// Gathers dispatches and their parameters, and submits them together.
class Batch {
 public:
  explicit Batch(webgpu::Port& port) : port_(port), timer_(port) {}
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch();

  /// Queues a dispatch. Returns its copy of the parameters, which may change until the next call.
  std::span<std::byte> add(const SharedPipeline& pipeline,
                           const std::vector<webgpu::BufferRange>& ranges,
                           const kernels::Launch& launch, bool renews_output);

  /// Submits if enough has gathered to be worth the cost, so that the GPU need not wait for a read.
  void submit_if_full();
  void submit();

  void profile_into(const std::shared_ptr<Profile>& profile);

  /// Submits, and lets go of every buffer that cached bind groups hold.
  void drop_bind_groups();

  /// Forgets what has gathered.
  void discard();

  /// The number of the batch that is being gathered.
  int64_t number() const { return submits_ + 1; }
  bool has_failed() const { return has_failed_; }
  int64_t submits() const { return submits_; }
  int64_t dispatches() const { return dispatch_count_; }

 private:
  struct HashRanges {
    size_t operator()(const std::vector<webgpu::BufferRange>& ranges) const;
  };

  webgpu::BindGroup* bind_group(const std::vector<webgpu::BufferRange>& ranges);

  webgpu::Port& port_;
  Timer timer_;
  std::vector<webgpu::Dispatch> dispatches_;
  std::vector<SharedPipeline> pipelines_;  ///< Held, since a cache may drop one before the submit
  std::vector<std::byte> parameters_;
  int64_t bound_bytes_ = 0;
  int64_t cost_ = 0;
  int64_t full_bytes_ = 0;
  std::unordered_map<std::vector<webgpu::BufferRange>, webgpu::BindGroup*, HashRanges> bind_groups_;
  std::exception_ptr failure_;
  std::atomic<bool> has_failed_ = false;
  int64_t submits_ = 0;
  int64_t dispatch_count_ = 0;
};

}  // namespace wgt::gpu
