#include "device/process.hpp"

#include <pthread.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "wgtensor/device.hpp"
#include "wgtensor/error.hpp"

namespace wgt {
namespace {

std::atomic<bool> is_forked = false;
std::atomic<void (*)()> interrupt_check = nullptr;

void enter_forked_child() {
  is_forked = true;
#ifdef __GLIBC__
  // The exit handlers of NVIDIA's driver would shut down the GPU under the parent, which then
  // hangs. This one runs before them, and ends the child.
  on_exit(
      [](int status, void*) {
        std::fflush(nullptr);
        std::_Exit(status);
      },
      nullptr);
#endif
}

}  // namespace

void device::claim_webgpu() {
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, enter_forked_child);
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
