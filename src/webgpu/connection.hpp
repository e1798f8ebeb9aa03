#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <span>

#include "webgpu/api.hpp"

namespace wgt::webgpu {

/// The outcome of a request. A callback sets it, on whichever thread processes events.
enum class Outcome : uint8_t { pending, succeeded, failed };
using Ticket = std::shared_ptr<std::atomic<Outcome>>;

/// Bounds the memory behind a loop that never reads.
inline constexpr size_t max_unfinished_batches = 32;

/// An open device and its queue, with their errors turned into exceptions.
///
/// wgpu-native aborts the process if it is handed invalid commands or polled after a loss, so every
/// submit and every poll goes through here.
class Connection {
 public:
  /// With no `limits`, the device gets the specification's defaults.
  Connection(WGPUAdapter adapter, const WGPULimits* limits,
             std::span<const WGPUFeatureName> features);

  /// These throw `DeviceError` once it is closed.
  WGPUDevice device() const;
  WGPUQueue queue() const;

  /// Throws `DeviceError` if an error was reported since the last check, or the device is lost.
  void check();

  bool is_lost();
  void close();

  /// Null if the device has no room.
  Owned<WGPUBuffer> create_buffer(int64_t bytes, WGPUBufferUsage usage, bool mapped = false);

  /// Submits what `encode` records. Waits first if many batches are unfinished.
  void submit(const std::function<void(WGPUCommandEncoder)>& encode);

  Ticket map(WGPUBuffer buffer, WGPUMapMode mode, int64_t bytes);

  /// Null if all are finished.
  Ticket latest_batch() const { return batches_.empty() ? nullptr : batches_.back(); }

  size_t unfinished_batches() const;

  void process_events();
  void wait_for(const Ticket& ticket);
  void wait_until_idle();

 private:
  struct Faults {
    std::mutex mutex;
    std::string error;
    bool is_out_of_memory = false;
    std::string loss;
  };

  // Before the device, whose callbacks write to it.
  Faults faults_;
  Owned<WGPUDevice> device_;
  Owned<WGPUQueue> queue_;
  std::deque<Ticket> batches_;
};

}  // namespace wgt::webgpu
