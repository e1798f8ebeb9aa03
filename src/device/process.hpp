#pragma once

#include <mutex>

// What devices must know of the process around them.
namespace wgt::device {

/// Call before WebGPU is touched. Throws `DeviceError` in a process that was forked after an
/// earlier call, since a driver's threads and handles do not survive a fork.
void claim_webgpu();

/// Lives while this thread may be held up: see `WaitHooks`.
class MayBlock {
 public:
  MayBlock();
  MayBlock(const MayBlock&) = delete;
  MayBlock& operator=(const MayBlock&) = delete;
  ~MayBlock();

 private:
  void* entered_;
};

/// Waits under a `MayBlock` if it must. Leaving that may wait too, so the mutex is not held then.
template <class Mutex>
std::unique_lock<Mutex> acquire(Mutex& mutex) {
  std::unique_lock locked(mutex, std::defer_lock);
  while (!locked.try_lock()) {
    const MayBlock waiting;
    const std::scoped_lock turn(mutex);
  }
  return locked;
}

void check_for_interrupt();

}  // namespace wgt::device
