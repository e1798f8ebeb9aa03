#pragma once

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

void check_for_interrupt();

}  // namespace wgt::device
