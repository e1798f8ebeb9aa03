#include "support.hpp"

namespace wgt::test {
namespace {

TEST(Loss, FailsPendingAndLaterReadsAndANewDeviceOpens) {
  for (int round = 0; round < 3; ++round) {
    const Device device = Device::open("gpu");
    set_default_device(device);
    const Array x = noise({300, 300});
    const Array running = matmul(x, x);
    const Array recorded = x + 1;
    bool is_answered = false;
    running.download_async(
        [&](const std::vector<std::byte>& bytes, const std::exception_ptr& error) {
          // A software adapter may have finished already.
          is_answered = error || std::ssize(bytes) == x.nbytes();
        });
    eval(x * 2);

    device.close();
    device.close();
    EXPECT_TRUE(device.is_lost());
    EXPECT_ERROR(DeviceError, device.synchronize(), "closed");
    EXPECT_TRUE(is_answered);
    for (const Array& lost : {x, running, recorded}) {
      EXPECT_ERROR(DeviceError, lost.to_vector<float>(), "closed");
    }
    EXPECT_ERROR(DeviceError, noise(1 << 20, float32, 0, device), "closed");
    EXPECT_ERROR(DeviceError, (x += 1, device.synchronize()), "closed");

    EXPECT_NE(default_device(), device);
    EXPECT_EQ(default_device(), Device::open("gpu"));
    EXPECT_TRUE(holds(asarray({1.0}) + 1, {2}));
    EXPECT_ERROR(DeviceError, x + noise(300), "lost with its device");
  }
  EXPECT_ERROR(DeviceError, Device::host().close(), "host");
}

TEST(Loss, LeavesOtherDevicesAlone) {
  const Array kept = asarray({1.0, 2.0}, float32, device_for(Target::default_limits)) * 2;
  Device::open("gpu", LimitsMode::adapter).close();
  EXPECT_TRUE(holds(kept, {2, 4}));
}

}  // namespace
}  // namespace wgt::test
