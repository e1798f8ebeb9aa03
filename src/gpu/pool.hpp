#pragma once

#include <map>
#include <mutex>

#include "gpu/batch.hpp"
#include "graph/node.hpp"

namespace wgt::gpu {

class Pool;

struct PooledBuffer {
  webgpu::Buffer* handle;
  int64_t bytes = 0;        ///< As the pool counts them
  bool is_foreign = false;  ///< Someone else has it, so it is never lent again
  int64_t last_batch = 0;   ///< The latest batch that uses it
  int64_t freed_at = 0;
};

/// A buffer on loan from the pool.
class Allocation final : public graph::Storage {
 public:
  Allocation(Pool& pool, const PooledBuffer& lent) : buffer(lent), pool_(pool) {}
  ~Allocation() override;

  PooledBuffer buffer;

 private:
  Pool& pool_;
};

/// Reuses buffers, since making one takes many times as long as filling it. The queue runs in
/// order, so a buffer can be lent again at once, even while earlier work still uses it.
///
/// Live and pooled bytes together stay within 1.5 times the peak of the live ones, plus 64 MiB.
class Pool {
 public:
  Pool(webgpu::Port& port, Batch& batch) : port_(port), batch_(batch) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  /// Throws `MemoryError` past the budget, or if the device has no room with the pool emptied.
  std::unique_ptr<Allocation> allocate(int64_t bytes);

  /// May be called on any thread.
  void take_back(PooledBuffer buffer);

  /// Frees all pooled buffers and restarts the peak.
  void release();

  /// Bounds the live bytes, and with them the pooled ones.
  void set_budget(int64_t bytes) { budget_ = bytes; }

  /// The three counts of bytes.
  Counters counters() const;

 private:
  std::optional<PooledBuffer> take_free(int64_t bytes);
  PooledBuffer create(int64_t bytes);
  void trim_to(int64_t bytes);
  void drop_foreign();

  webgpu::Port& port_;
  Batch& batch_;
  mutable std::mutex mutex_;
  std::map<int64_t, std::vector<PooledBuffer>> free_;  ///< By size, and then oldest first
  std::vector<webgpu::Buffer*> foreign_;               ///< Those that no array needs any more
  int64_t budget_ = INT64_MAX;
  Counters counters_;
  int64_t clock_ = 0;
};

}  // namespace wgt::gpu
