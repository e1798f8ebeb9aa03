#include "gpu/timer.hpp"

#include <utility>

#include "wgtensor/error.hpp"

namespace wgt::gpu {

void Timer::start(const std::shared_ptr<Profile>& profile) {
  if (port_.tick_seconds() == 0) {
    throw DeviceError("profile: this device was opened without the feature timestamp-query");
  }
  if (!profile_.expired()) throw DeviceError("profile: this device is being profiled already");
  profile_ = profile;
}

void Timer::note(const KernelTime& work) {
  if (profile_.expired()) return;
  // A failure here leaves the device usable, as one in the submit would not.
  if (!times_) {
    webgpu::Buffer* buffer = port_.create_buffer(2 * webgpu::max_dispatches * sizeof(uint64_t));
    if (buffer == nullptr) throw MemoryError("profile: the device has no room for its timestamps");
    times_.reset(buffer, [&port = port_](webgpu::Buffer* spent) { port.destroy(spent); });
  }
  noted_.push_back(work);
}

void Timer::submit(std::span<const webgpu::Dispatch> dispatches,
                   std::span<const std::byte> parameters) {
  std::vector<KernelTime> launches = std::exchange(noted_, {});
  const std::shared_ptr<webgpu::Buffer> times = std::exchange(times_, {});
  if (profile_.expired()) {
    port_.submit(dispatches, parameters, nullptr);
    return;
  }
  const auto ticks = std::make_shared<std::vector<uint64_t>>(2 * launches.size());
  const std::span bytes = std::as_writable_bytes(std::span(*ticks));
  port_.submit(dispatches, parameters, times.get());
  port_.read(times.get(), 0, bytes,
             [this, times, ticks, launches = std::move(launches),
              wanted = profile_](const std::exception_ptr& failure) {
               const std::shared_ptr<Profile> profile = wanted.lock();
               if (failure || !profile) return;
               if (profile->kernels.empty()) first_tick_ = ticks->front();
               // WebGPU lets a clock go backwards.
               const auto seconds = [&](uint64_t from, uint64_t to) {
                 return static_cast<double>(to - std::min(from, to)) * port_.tick_seconds();
               };
               for (size_t i = 0; i < launches.size(); ++i) {
                 KernelTime& launch = profile->kernels.emplace_back(launches[i]);
                 launch.start = seconds(first_tick_, (*ticks)[2 * i]);
                 launch.seconds = seconds((*ticks)[2 * i], (*ticks)[2 * i + 1]);
               }
             });
}

}  // namespace wgt::gpu
