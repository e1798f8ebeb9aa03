#include "support.hpp"

namespace wgt::test {
namespace {

using Profiling = OnGpu;

TEST_F(Profiling, NamesAndTimesEachKernelInOrder) {
  const Array x = noise({300, 400});
  eval(x + 1);
  const Profiler profiler;
  eval(tanh(x * x));
  for (int i = 0; i < 70; ++i) eval(sum(x, 1));
  const Array only_recorded = exp(x);

  const Profile profile = profiler.profile();
  ASSERT_EQ(profile.kernels.size(), 71U);
  const KernelTime& first = profile.kernels[0];
  EXPECT_EQ(first.kernel, "map");
  EXPECT_EQ(first.operations, "multiply tanh");
  EXPECT_EQ(first.shape, Shape{120000});
  EXPECT_EQ(first.bytes, 2 * x.nbytes());
  EXPECT_EQ(first.start, 0);
  EXPECT_GT(first.seconds, 0);
  EXPECT_EQ(profile.kernels[70].operations, "reduce(add)");
  EXPECT_TRUE(std::ranges::is_sorted(profile.kernels, {}, &KernelTime::start));
}

TEST(Profile, TheTableAddsUpEqualLaunches) {
  const KernelTime add{"map", "add", 8, 2000000, 0, 1e-3};
  const Profile profile{{add, {"scan", "scan(add)", {2, 3}, 0, 0, 6e-3}, add}};
  EXPECT_EQ(profile.table(),
            "        ms  share   calls         MB     GB/s  kernel, shape and operations\n"
            "     6.000  75.0%       1        0.0      0.0  scan (2, 3) scan(add)\n"
            "     2.000  25.0%       2        4.0      2.0  map (8,) add\n");
}

TEST_F(Profiling, OneAtATimeAndOnlyWithTimestamps) {
  {
    const Profiler profiler;
    EXPECT_ERROR(DeviceError, Profiler(device()), "already");
    eval(noise(9) + 1);
  }
  EXPECT_TRUE(Profiler().profile().kernels.empty());
  EXPECT_ERROR(DeviceError, Profiler(Device::host()), "host");
  EXPECT_ERROR(DeviceError, Profiler(device_for(Target::default_limits)), "timestamp-query");
}

}  // namespace
}  // namespace wgt::test
