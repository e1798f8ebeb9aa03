#include "gpu/pool.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/text.hpp"
#include "graph/backend.hpp"
#include "kernels/launch.hpp"

namespace wgt::gpu {
namespace {

constexpr int64_t spare_bytes = int64_t{64} << 20;

/// Eight sizes to each doubling, so that at most an eighth is wasted.
int64_t size_class(int64_t bytes) {
  const auto step = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(bytes)) / 8);
  return round_up(bytes, std::max(step, kernels::binding_alignment));
}

}  // namespace

Allocation::~Allocation() { pool_.take_back(buffer); }

Pool::~Pool() {
  for (const auto& [bytes, buffers] : free_) {
    for (const PooledBuffer& buffer : buffers) port_.destroy(buffer.handle);
  }
}

std::unique_ptr<Allocation> Pool::allocate(int64_t bytes) {
  const int64_t size = std::min(size_class(bytes), port_.info().limits.max_buffer_bytes);
  graph::check_budget(size, counters().live_bytes, budget_);
  drop_foreign();
  std::optional<PooledBuffer> buffer = take_free(size);
  if (!buffer) buffer = create(size);
  const std::scoped_lock lock(mutex_);
  counters_.live_bytes += size;
  counters_.peak_bytes = std::max(counters_.peak_bytes, counters_.live_bytes);
  return std::make_unique<Allocation>(*this, *buffer);
}

std::optional<PooledBuffer> Pool::take_free(int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  std::vector<PooledBuffer>& buffers = free_[bytes];
  if (buffers.empty()) return std::nullopt;
  const PooledBuffer buffer = buffers.back();
  buffers.pop_back();
  counters_.pooled_bytes -= bytes;
  return buffer;
}

PooledBuffer Pool::create(int64_t bytes) {
  const Counters before = counters();
  const int64_t live = before.live_bytes + bytes;
  const int64_t room =
      std::min(std::max(before.peak_bytes, live) * 3 / 2 + spare_bytes, budget_) - live;
  if (before.pooled_bytes > room) trim_to(room / 2);
  webgpu::Buffer* handle = port_.create_buffer(bytes);
  if (handle == nullptr) {
    trim_to(0);
    port_.poll(true);  // Memory returns only when the work that used it is done.
    handle = port_.create_buffer(bytes);
  }
  if (handle == nullptr) {
    throw graph::NoRoom(text("the device has no room for {} more bytes; arrays hold {} bytes on it",
                             bytes, before.live_bytes));
  }
  return {handle, bytes};
}

void Pool::take_back(PooledBuffer buffer) {
  const std::scoped_lock lock(mutex_);
  counters_.live_bytes -= buffer.bytes;
  if (buffer.is_foreign) {
    foreign_.push_back(buffer.handle);
    return;
  }
  buffer.freed_at = ++clock_;
  free_[buffer.bytes].push_back(buffer);
  counters_.pooled_bytes += buffer.bytes;
}

void Pool::drop_foreign() {
  std::unique_lock lock(mutex_);
  const std::vector<webgpu::Buffer*> buffers = std::exchange(foreign_, {});
  lock.unlock();
  if (!buffers.empty()) batch_.drop_bind_groups();
  for (webgpu::Buffer* buffer : buffers) port_.destroy(buffer);
}

void Pool::trim_to(int64_t bytes) {
  batch_.drop_bind_groups();
  const std::scoped_lock lock(mutex_);
  std::map<int64_t, PooledBuffer> oldest_first;
  for (const auto& [size, buffers] : std::exchange(free_, {})) {
    for (const PooledBuffer& buffer : buffers) oldest_first.emplace(buffer.freed_at, buffer);
  }
  for (const auto& [freed_at, buffer] : oldest_first) {
    if (counters_.pooled_bytes > bytes) {
      port_.destroy(buffer.handle);
      counters_.pooled_bytes -= buffer.bytes;
    } else {
      free_[buffer.bytes].push_back(buffer);
    }
  }
}

void Pool::release() {
  drop_foreign();
  trim_to(0);
  const std::scoped_lock lock(mutex_);
  counters_.peak_bytes = counters_.live_bytes;
}

Counters Pool::counters() const {
  const std::scoped_lock lock(mutex_);
  return counters_;
}

}  // namespace wgt::gpu
