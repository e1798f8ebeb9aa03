#include "webgpu/transfers.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "core/shape.hpp"
#include "webgpu/parallel_copy.hpp"
#include "wgtensor/error.hpp"

namespace wgt::webgpu {
namespace {

constexpr int64_t chunk_bytes = 16 << 20;
constexpr size_t chunks_in_flight = 3;

/// `writeBuffer` makes a new staging buffer for each call, which is slow for large ones.
constexpr int64_t max_small_write = 256 << 10;
constexpr int max_unsubmitted_writes = 64;

/// Copies and maps work in multiples of this.
constexpr int64_t word = 4;

}  // namespace

Transfers::Staging Transfers::create_staging(int64_t bytes, WGPUBufferUsage usage) {
  const bool is_for_writing = (usage & WGPUBufferUsage_MapWrite) != 0;
  Owned<WGPUBuffer> buffer = connection_.create_buffer(bytes, usage, is_for_writing);
  if (!buffer) throw MemoryError("the device has no room for a staging buffer");
  return {std::move(buffer), bytes, nullptr};
}

void Transfers::write(WGPUBuffer buffer, int64_t start, std::span<const std::byte> bytes) {
  connection_.check();
  if (std::ssize(bytes) <= max_small_write) {
    write_small(buffer, start, bytes);
    return;
  }
  for (int64_t offset = 0; offset < std::ssize(bytes); offset += chunk_bytes) {
    if (for_writing_.size() < chunks_in_flight &&
        (for_writing_.empty() || *for_writing_.front().mapping == Outcome::pending)) {
      for_writing_.push_front(
          create_staging(chunk_bytes, WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc));
    }
    Staging staging = std::move(for_writing_.front());
    for_writing_.pop_front();
    if (staging.mapping) connection_.wait_for(staging.mapping);

    const int64_t count = std::min(chunk_bytes, std::ssize(bytes) - offset);
    const int64_t padded = round_up(count, word);
    parallel_copy(api().BufferGetMappedRange(staging.buffer.get(), 0, padded),
                  bytes.subspan(offset, count));
    api().BufferUnmap(staging.buffer.get());
    connection_.submit([&](WGPUCommandEncoder encoder) {
      api().CommandEncoderCopyBufferToBuffer(encoder, staging.buffer.get(), 0, buffer,
                                             start + offset, padded);
    });
    staging.mapping = connection_.map(staging.buffer.get(), WGPUMapMode_Write, chunk_bytes);
    for_writing_.push_back(std::move(staging));
  }
}

void Transfers::write_small(WGPUBuffer buffer, int64_t start, std::span<const std::byte> bytes) {
  std::vector<std::byte> padded;
  if (bytes.size() % word != 0) {
    padded.assign(bytes.begin(), bytes.end());
    padded.resize(round_up(std::ssize(bytes), word));
    bytes = padded;
  }
  api().QueueWriteBuffer(connection_.queue(), buffer, start, bytes.data(), bytes.size());
  connection_.check();
  // The implementation frees its staging buffers only after a submit.
  if (++small_writes_ % max_unsubmitted_writes == 0) connection_.submit([](WGPUCommandEncoder) {});
}

void Transfers::read(WGPUBuffer buffer, int64_t offset, std::span<std::byte> destination,
                     Port::Completion done) {
  reads_.push_back({buffer, offset, destination, std::move(done)});
}

Transfers::Staging Transfers::staging_for_read(int64_t bytes) {
  const auto rounded =
      std::max<int64_t>(static_cast<int64_t>(std::bit_ceil<uint64_t>(bytes)), 64 << 10);
  const auto found = std::ranges::find(for_reading_, rounded, &Staging::bytes);
  if (found == for_reading_.end()) {
    return create_staging(rounded, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  }
  Staging staging = std::move(*found);
  for_reading_.erase(found);
  return staging;
}

void Transfers::request_chunks() {
  while (!reads_.empty() && chunks_.size() < chunks_in_flight) {
    Read& read = reads_.front();
    const int64_t skipped = read.offset % word;
    const int64_t count = std::min(chunk_bytes - skipped, std::ssize(read.unrequested));
    const int64_t padded = round_up(skipped + count, word);
    Staging staging = staging_for_read(padded);
    connection_.submit([&](WGPUCommandEncoder encoder) {
      api().CommandEncoderCopyBufferToBuffer(encoder, read.buffer, read.offset - skipped,
                                             staging.buffer.get(), 0, padded);
    });
    staging.mapping = connection_.map(staging.buffer.get(), WGPUMapMode_Read, padded);
    chunks_.push_back({std::move(staging), skipped, read.unrequested.first(count), nullptr});
    read.offset += count;
    read.unrequested = read.unrequested.subspan(count);
    if (read.unrequested.empty()) {
      chunks_.back().done = std::move(read.done);
      reads_.pop_front();
    }
  }
}

void Transfers::receive_chunk() {
  connection_.wait_for(chunks_.front().staging.mapping);
  Chunk chunk = std::move(chunks_.front());
  chunks_.pop_front();
  const int64_t padded = round_up(chunk.skipped + std::ssize(chunk.destination), word);
  const auto* mapped = static_cast<const std::byte*>(
      api().BufferGetConstMappedRange(chunk.staging.buffer.get(), 0, padded));
  parallel_copy(chunk.destination.data(), {mapped + chunk.skipped, chunk.destination.size()});
  api().BufferUnmap(chunk.staging.buffer.get());
  for_reading_.push_back(std::move(chunk.staging));
  if (chunk.done) chunk.done(nullptr);
}

void Transfers::poll(bool wait) {
  try {
    connection_.check();
    request_chunks();
    connection_.process_events();
    while (!chunks_.empty() && (wait || *chunks_.front().staging.mapping != Outcome::pending)) {
      receive_chunk();
      request_chunks();
    }
  } catch (const Error&) {
    for (const Chunk& chunk : std::exchange(chunks_, {})) {
      if (chunk.done) chunk.done(std::current_exception());
    }
    for (const Read& read : std::exchange(reads_, {})) read.done(std::current_exception());
    throw;
  }
}

void Transfers::release_caches() {
  for_writing_.clear();
  for_reading_.clear();
}

}  // namespace wgt::webgpu
