#include "wgtensor/device.hpp"

#include <pthread.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <list>

#include "core/text.hpp"
#include "device/context.hpp"
#include "device/process.hpp"
#include "gpu/backend.hpp"
#include "host/backend.hpp"
#include "wgtensor/error.hpp"

namespace wgt {
namespace {

using device::Context;

/// An adapter and its limits.
using Choice = std::pair<size_t, LimitsMode>;

struct Gpu {
  explicit Gpu(const Choice& given)
      : choice(given),
        context(gpu::make_backend(
            webgpu::open_port(given.first, given.second == LimitsMode::defaults))) {}

  Choice choice;
  Context context;
};

struct Registry {
  Registry();

  std::recursive_mutex mutex;
  Context host{host::make_backend()};
  std::list<Gpu> gpus;  ///< With the lost ones, to which arrays may still point
  std::optional<Device> chosen;
};

Registry& registry() {
  static auto* const instance =
      new Registry;  // Never freed: arrays may outlive static destructors.
  return *instance;
}

// Otherwise a child would inherit the host's lock from a thread that it does not have.
Registry::Registry() {
  const auto unlock = [] { registry().host.mutex().unlock(); };
  pthread_atfork([] { registry().host.mutex().lock(); }, unlock, unlock);
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string lower_case(std::string_view given) {
  std::string result(given);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

LimitsMode limits_from_environment() {
  const std::string value = environment("WGTENSOR_LIMITS");
  if (value.empty() || value == "adapter") return LimitsMode::adapter;
  if (value == "default") return LimitsMode::defaults;
  throw DeviceError(text(R"(WGTENSOR_LIMITS is "{}"; it can be "default" or "adapter")", value));
}

/// A position in `devices()`.
size_t find_device(std::string_view name) {
  const std::string wanted = lower_case(name);
  const std::vector<DeviceInfo> all = devices();
  // Otherwise a missing device 1 would match "H100".
  const bool is_position =
      wanted.size() <= 2 && wanted.find_first_not_of("0123456789") == std::string::npos;
  std::vector<std::string> choices;
  for (size_t i = 0; i < all.size(); ++i) {
    const std::string label = text("{} ({})", all[i].name, all[i].backend);
    const bool matches = is_position       ? wanted == std::to_string(i)
                         : wanted == "gpu" ? all[i].type != DeviceType::host
                                           : lower_case(label).find(wanted) != std::string::npos;
    if (matches) return i;
    choices.push_back(text("{}: {}", i, label));
  }
  const std::string reason = all.size() == 1 ? text(" ({})", webgpu::why_no_adapter()) : "";
  throw DeviceError(
      text(R"(no device matches "{}"{}; the devices are {})", name, reason, join(choices, ", ")));
}

/// Drivers can crash if they are unloaded while they work.
void finish_work() {
  const auto locked = device::acquire(registry().mutex);
  for (auto& [choice, context] : registry().gpus) {
    try {
      context.with_backend([](graph::Backend& backend) { backend.poll(true); });
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a lost device has no work left.
    }
  }
}

/// A driver's static objects can die before an `atexit` handler runs, but not before this does.
void finish_work_when_thread_ends() {
  thread_local const std::unique_ptr<Registry, void (*)(Registry*)> guard(
      &registry(), [](Registry*) { finish_work(); });
}

Device open_gpu(const Choice& choice) {
  for (Gpu& known : registry().gpus) {
    if (known.choice == choice && !known.context.is_lost()) return Device(known.context);
  }
  // Also those that are closed already, whose arrays may have been dropped since.
  for (Gpu& known : registry().gpus) {
    if (known.context.is_lost()) known.context.close();
  }
  const Device opened(registry().gpus.emplace_back(choice).context);
  std::atexit(finish_work);
  finish_work_when_thread_ends();
  return opened;
}

}  // namespace

Device Device::open(std::string_view name, LimitsMode limits) {
  if (lower_case(name) == "host") return host();
  device::claim_webgpu();
  const auto locked = device::acquire(registry().mutex);
  const size_t adapter = find_device(name);
  if (adapter == webgpu::adapters().size()) return host();
  return open_gpu(
      {adapter, limits == LimitsMode::environment ? limits_from_environment() : limits});
}

Device Device::host() { return Device(registry().host); }

const DeviceInfo& Device::info() const { return context_->info(); }
Counters Device::counters() const {
  return context_->with_backend(std::mem_fn(&graph::Backend::counters));
}
void Device::synchronize() const { context_->poll(true); }
void Device::poll() const { context_->poll(false); }
void Device::release_caches() const { context_->release_caches(); }

void Device::close() const { context_->close(); }
bool Device::is_lost() const { return context_->is_lost(); }

void Device::set_memory_budget(int64_t bytes) const {
  if (bytes <= 0) throw ValueError(text("set_memory_budget: {} bytes leave no room", bytes));
  context_->with_backend([&](graph::Backend& backend) { backend.set_budget(bytes); });
}

std::vector<DeviceInfo> devices() {
  device::claim_webgpu();
  std::vector<DeviceInfo> all = webgpu::adapters();
  all.push_back(host::device_info());
  return all;
}

Device default_device() {
  const auto locked = device::acquire(registry().mutex);
  std::optional<Device>& chosen = registry().chosen;
  if (chosen && chosen->is_lost()) {
    const auto is_chosen = [&](const Gpu& known) { return &known.context == &chosen->context(); };
    const auto lost = std::ranges::find_if(registry().gpus, is_chosen);
    if (lost != registry().gpus.end()) chosen = open_gpu(lost->choice);
  }
  if (chosen) return *chosen;
  if (const std::string name = environment("WGTENSOR_DEVICE"); !name.empty()) {
    return chosen.emplace(Device::open(name));
  }
  if (devices().size() > 1) return chosen.emplace(Device::open("gpu"));
  std::fprintf(stderr, "wgtensor: no GPU adapter (%s); running on the host, which is slow\n",
               webgpu::why_no_adapter().c_str());
  return chosen.emplace(Device::host());
}

void set_default_device(Device device) {
  const auto locked = device::acquire(registry().mutex);
  registry().chosen = device;
}

void set_webgpu_library(std::string path) { webgpu::set_library(std::move(path)); }

std::string_view to_string(DeviceType type) {
  constexpr std::array<std::string_view, 5> names{"discrete", "integrated", "other", "software",
                                                  "host"};
  return names[static_cast<size_t>(type)];
}

}  // namespace wgt
