#include "device/process.hpp"

#include <pthread.h>

#include <atomic>

#include "wgtensor/device.hpp"
#include "wgtensor/error.hpp"

namespace wgt {
namespace {

std::atomic<bool> is_forked = false;
std::atomic<void (*)()> interrupt_check = nullptr;

}  // namespace

void device::claim_webgpu() {
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { is_forked = true; });
  if (!is_forked) return;
  throw DeviceError(
      "a GPU cannot be used in a process that was forked after its parent used one; start it by "
      "\"spawn\" or \"forkserver\", or use the host device");
}

void device::check_for_interrupt() {
  if (void (*check)() = interrupt_check; check != nullptr) check();
}

void set_interrupt_check(void (*check)()) { interrupt_check = check; }

}  // namespace wgt
