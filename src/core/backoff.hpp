#pragma once

#include <chrono>
#include <thread>

namespace wgt {

/// Paces a loop that polls, since wgpu-native has no timed wait. Spinning keeps short waits short,
/// and long ones then free the core.
class Backoff {
 public:
  /// Returns true if the wait has become a long one.
  bool pause() const {
    const bool is_long = Clock::now() - start_ > std::chrono::milliseconds(2);
    if (is_long) {
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    } else {
      std::this_thread::yield();
    }
    return is_long;
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

}  // namespace wgt
