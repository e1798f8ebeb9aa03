#pragma once

#include <vector>

#include "webgpu/connection.hpp"
#include "webgpu/port.hpp"

namespace wgt::webgpu {

/// Moves bytes to and from the device in chunks, through a few staging buffers that are reused, so
/// that the CPU copies one chunk while the GPU copies another.
class Transfers {
 public:
  explicit Transfers(Connection& connection) : connection_(connection) {}

  void write(WGPUBuffer buffer, int64_t start, std::span<const std::byte> bytes);
  void read(WGPUBuffer buffer, int64_t offset, std::span<std::byte> destination,
            Port::Completion done);

  /// Advances reads, to their end with `wait`. If that fails, every read gets the error.
  void poll(bool wait);

  void release_caches();

 private:
  struct Staging {
    Owned<WGPUBuffer> buffer;
    int64_t bytes;
    Ticket mapping;
  };

  struct Read {
    WGPUBuffer buffer;
    int64_t offset;
    std::span<std::byte> unrequested;
    Port::Completion done;
  };

  /// A piece of a read that is on its way.
  struct Chunk {
    Staging staging;
    int64_t skipped;  ///< Copies start at a multiple of 4
    std::span<std::byte> destination;
    Port::Completion done;  ///< Of the read that it ends
  };

  void write_small(WGPUBuffer buffer, int64_t start, std::span<const std::byte> bytes);
  Staging create_staging(int64_t bytes, WGPUBufferUsage usage);
  Staging staging_for_read(int64_t bytes);
  void request_chunks();
  void receive_chunk();

  Connection& connection_;
  std::deque<Staging> for_writing_;  ///< Mapped or being mapped, oldest first
  std::vector<Staging> for_reading_;
  std::deque<Read> reads_;
  std::deque<Chunk> chunks_;
  int small_writes_ = 0;
};

}  // namespace wgt::webgpu
