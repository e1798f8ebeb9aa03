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
WaitHooks wait_hooks;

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

device::MayBlock::MayBlock()
    : entered_(wait_hooks.enter != nullptr ? wait_hooks.enter() : nullptr) {}

device::MayBlock::~MayBlock() {
  if (wait_hooks.leave != nullptr) wait_hooks.leave(entered_);
}

void device::check_for_interrupt() {
  if (wait_hooks.check_interrupt != nullptr) wait_hooks.check_interrupt();
}

void set_wait_hooks(const WaitHooks& hooks) { wait_hooks = hooks; }

}  // namespace wgt
