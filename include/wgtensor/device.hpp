#pragma once

#include <string_view>

#include "wgtensor/device_info.hpp"

namespace wgt {

namespace device {
class Context;
}

enum class LimitsMode : uint8_t {
  environment,  ///< As `WGTENSOR_LIMITS` says: "default" or "adapter" (also when it is unset)
  adapter,      ///< All that the adapter offers
  defaults,     ///< The specification's default limits, and no optional features
};

/// A handle to an open device. Devices stay open until they are closed or lost.
class Device {
 public:
  /// Opens a device, or returns the one still open with the same adapter and limits.
  ///
  /// `name` is a position in `devices()`, a part of an adapter's name or backend in any case, "gpu"
  /// for the fastest adapter, or "host". Throws `DeviceError` if nothing matches.
  static Device open(std::string_view name, LimitsMode limits = LimitsMode::environment);

  /// The CPU: the reference for every operation, and the device of last resort.
  static Device host();

  explicit Device(device::Context& context) : context_(&context) {}

  const DeviceInfo& info() const;
  Counters counters() const;

  /// Waits for all evaluated work, then runs the callbacks of finished downloads.
  void synchronize() const;

  /// Runs the callbacks of finished downloads without waiting.
  void poll() const;

  /// Frees pooled buffers, plans and pipelines, and restarts the peak from the live bytes.
  void release_caches() const;

  /// From now on, work that would take the live bytes past this throws `MemoryError`.
  void set_memory_budget(int64_t bytes) const;

  /// Frees all of a GPU's memory. As after a loss, every read of its arrays then throws
  /// `DeviceError`, and `open` and `default_device` give a new device.
  void close() const;
  bool is_lost() const;

  device::Context& context() const { return *context_; }

  friend bool operator==(Device, Device) = default;

 private:
  device::Context* context_;
};

/// Every adapter, fastest first, and then the host.
std::vector<DeviceInfo> devices();

/// Where new arrays go: the device that `WGTENSOR_DEVICE` names, or else the fastest. With no
/// adapter at all it is the host, and one line on standard error says so.
Device default_device();
void set_default_device(Device device);

/// The library to load in place of the bundled wgpu-native, unless `WGTENSOR_WEBGPU` names one.
/// It has effect only before the first adapter is listed.
void set_webgpu_library(std::string path);

/// How a language's runtime takes part in the library's waits. Any of them may be null.
struct WaitHooks {
  /// These enclose whatever may take long, such as a compile or a read. They may nest.
  void* (*enter)() = nullptr;
  void (*leave)(void* entered) = nullptr;
  /// Called from time to time in a long wait for a GPU. It may throw to end the wait, and the work
  /// then goes on in the background.
  void (*check_interrupt)() = nullptr;
};

/// Call it before any other thread uses the library.
void set_wait_hooks(const WaitHooks& hooks);

std::string_view to_string(DeviceType type);

}  // namespace wgt
