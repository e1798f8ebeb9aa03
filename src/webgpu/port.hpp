#pragma once

#include <array>
#include <exception>
#include <functional>
#include <memory>
#include <span>

#include "wgtensor/device_info.hpp"

namespace wgt::webgpu {

// Handles that only a port looks into.
struct Buffer;
struct Pipeline;
struct BindGroup;

/// The most bytes of parameters for one dispatch, and for one batch.
inline constexpr int64_t parameter_window = 8 << 10;
inline constexpr int64_t parameter_capacity = 256 << 10;

/// The most dispatches in one batch.
inline constexpr size_t max_dispatches = 64;

struct BufferRange {
  Buffer* buffer;
  int64_t offset;
  int64_t bytes;

  friend bool operator==(const BufferRange&, const BufferRange&) = default;
};

struct Source {
  std::string wgsl;
  int outputs;
  int inputs;
  bool is_trusted;  ///< Whether it keeps its accesses in bounds and its loops finite
};

struct Dispatch {
  Pipeline* pipeline;
  BindGroup* bind_group;
  uint32_t parameter_offset;
  std::array<uint32_t, 2> grid;
  uint32_t renews_output;  ///< 1 if nothing in its output's buffer counts before it
};

/// All that the library needs of WebGPU. Work takes effect in the order of these calls, and they
/// throw `DeviceError` if the implementation reports a fault or the device is lost.
///
/// Every shader binds its parameters at 0, then its outputs, which are parts of one buffer, and
/// then its inputs.
class Port {
 public:
  using Completion = std::function<void(std::exception_ptr)>;

  Port() = default;
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
  virtual ~Port() = default;

  virtual const DeviceInfo& info() const = 0;

  /// Null if the device has no room.
  virtual Buffer* create_buffer(int64_t bytes) = 0;
  virtual Pipeline* create_pipeline(const Source& source) = 0;
  /// Takes the outputs, then the inputs.
  virtual BindGroup* create_bind_group(std::span<const BufferRange> ranges) = 0;

  // Work that is already submitted is not disturbed.
  virtual void destroy(Buffer* buffer) = 0;
  virtual void destroy(Pipeline* pipeline) = 0;
  virtual void destroy(BindGroup* bind_group) = 0;

  /// Unless `times` is null, it receives two 64-bit timestamps for each dispatch.
  virtual void submit(std::span<const Dispatch> dispatches, std::span<const std::byte> parameters,
                      Buffer* times) = 0;

  /// The unit of timestamps, or 0 if there are none.
  virtual double tick_seconds() const = 0;

  /// Fills a new buffer in order, from multiples of four. The bytes are copied before it returns.
  virtual void write(Buffer* buffer, int64_t offset, std::span<const std::byte> bytes) = 0;

  /// Fills `destination` and calls `done` within a later `poll`, even if that throws. The buffer
  /// must not change until then.
  virtual void read(Buffer* buffer, int64_t offset, std::span<std::byte> destination,
                    Completion done) = 0;

  /// Advances reads. With `wait`, until they and all submitted work are finished.
  virtual void poll(bool wait) = 0;

  /// A test of whether all that is submitted so far is done. `poll` advances it.
  virtual std::function<bool()> fence() = 0;

  /// Whether so much work is under way that a submit would block. `poll` advances it.
  virtual bool is_backed_up() const = 0;

  /// Frees the memory kept for transfers.
  virtual void release_caches() = 0;

  /// Destroys the device, which is lost from then on.
  virtual void close() = 0;

  /// May be called on any thread.
  virtual bool is_lost() = 0;
};

/// The implementation to load if `WGTENSOR_WEBGPU` names none.
void set_library(std::string path);

/// The adapters, fastest first. Empty if there is no WebGPU implementation either.
const std::vector<DeviceInfo>& adapters();

/// Why `adapters()` is empty.
std::string why_no_adapter();

/// Opens one of `adapters()`, with all its limits or with the specification's defaults.
std::unique_ptr<Port> open_port(size_t adapter, bool default_limits);

}  // namespace wgt::webgpu
