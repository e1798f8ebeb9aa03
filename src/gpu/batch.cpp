#include "gpu/batch.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/shape.hpp"

namespace wgt::gpu {
namespace {

// The GPU idles for about 10 microseconds between batches, so they grow while nothing is read.
constexpr int64_t first_full_bytes = int64_t{512} << 20;
constexpr int64_t most_full_bytes = int64_t{8} << 30;
constexpr size_t max_bind_groups = 4096;

}  // namespace

Batch::~Batch() {
  for (const auto& [ranges, group] : bind_groups_) port_.destroy(group);
}

size_t Batch::HashRanges::operator()(const std::vector<webgpu::BufferRange>& ranges) const {
  uint64_t hash = 0;
  for (const auto& [buffer, offset, bytes] : ranges) {
    hash = mix(mix(hash, reinterpret_cast<uintptr_t>(buffer)), offset + bytes);
  }
  return static_cast<size_t>(hash);
}

webgpu::BindGroup* Batch::bind_group(const std::vector<webgpu::BufferRange>& ranges) {
  if (const auto known = bind_groups_.find(ranges); known != bind_groups_.end()) {
    return known->second;
  }
  if (bind_groups_.size() >= max_bind_groups) drop_bind_groups();
  return bind_groups_.emplace(ranges, port_.create_bind_group(ranges)).first->second;
}

std::span<std::byte> Batch::add(const SharedPipeline& pipeline,
                                const std::vector<webgpu::BufferRange>& ranges,
                                const kernels::Launch& launch, bool renews_output) {
  const std::span parameters(launch.parameters);
  if (std::ssize(parameters_) + webgpu::parameter_window > webgpu::parameter_capacity ||
      cost_ + launch.cost > kernels::most_cost) {
    submit();
  }
  webgpu::BindGroup* group = bind_group(ranges);
  timer_.note(launch.work);
  const size_t offset = parameters_.size();
  const auto bytes = static_cast<int64_t>(parameters.size_bytes());
  parameters_.resize(offset + round_up(bytes, kernels::binding_alignment));
  std::memcpy(&parameters_[offset], parameters.data(), bytes);
  dispatches_.push_back(
      {pipeline.get(), group, static_cast<uint32_t>(offset), launch.grid, renews_output ? 1U : 0U});
  cost_ += launch.cost;
  pipelines_.push_back(pipeline);
  ++dispatch_count_;
  for (const webgpu::BufferRange& range : ranges) bound_bytes_ += range.bytes;
  return std::span(parameters_).subspan(offset);
}

void Batch::submit_if_full() {
  const int64_t full_bytes = std::max(full_bytes_, first_full_bytes);
  if (dispatches_.size() < webgpu::max_dispatches && bound_bytes_ < full_bytes) return;
  submit();
  full_bytes_ = std::min(2 * full_bytes, most_full_bytes);
}

void Batch::submit() {
  full_bytes_ = 0;
  // Arrays already count on the work of a batch that failed, so none can be trusted afterwards.
  if (failure_) std::rethrow_exception(failure_);
  if (dispatches_.empty()) return;
  try {
    timer_.submit(dispatches_, parameters_);
  } catch (...) {
    failure_ = std::current_exception();
    has_failed_ = true;
    throw;
  }
  discard();
  ++submits_;
}

void Batch::discard() {
  dispatches_.clear();
  pipelines_.clear();
  parameters_.clear();
  bound_bytes_ = cost_ = 0;
}

void Batch::profile_into(const std::shared_ptr<Profile>& profile) {
  submit();
  timer_.start(profile);
}

void Batch::drop_bind_groups() {
  if (!dispatches_.empty()) submit();
  for (const auto& [ranges, group] : std::exchange(bind_groups_, {})) port_.destroy(group);
}

}  // namespace wgt::gpu
