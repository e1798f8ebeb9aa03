#include <future>

#include "support.hpp"

namespace wgt::test {
namespace {

constexpr int thread_count = 4;

void on_threads(const std::function<void(int)>& work) {
  std::array<std::future<void>, thread_count> threads;
  for (int i = 0; i < thread_count; ++i) threads[i] = std::async(std::launch::async, work, i);
  for (std::future<void>& thread : threads) thread.get();
}

using Threads = OnTarget;
RUN_ON(Threads, Target::host, Target::gpu);

TEST_P(Threads, ShareADeviceAndPendingResults) {
  const Array shared = asarray({1, 2, 3}) * 2;
  on_threads([&](int own) {
    const Array total = zeros(3, int64);
    for (int i = 0; i < 200; ++i) total += shared * asarray({own});
    EXPECT_EQ(sum(total).item<int64_t>(), 2400 * own);
  });
}

TEST_P(Threads, ReadWhatAnotherWrites) {
  const Array x = stored(zeros(100, int32));
  const Array indices = asarray({99, 0});
  on_threads([&](int own) {
    for (int i = 0; i < 60; ++i) {
      if (own == 0) {
        scatter_add(x, {arange(100)}, 1);
        continue;
      }
      const std::vector<int> ends = take(x, indices).to_vector<int>();
      EXPECT_EQ(ends[0], ends[1]);
      if (i % 20 == own) device().release_caches();
    }
  });
  EXPECT_TRUE(holds(x[0], {60}));
}

TEST_P(Threads, ShareGradientsCompiledFunctionsAndChecks) {
  const Array weights = take(asarray({1.0, 2.0, 3.0}), asarray({2, 1, 0}));
  const Array bad = take(weights, asarray({5}));
  const Function gradient = grad([&](const Arrays& x) { return sum(x[0] * x[0] * weights); });
  const Function compiled = compile(gradient);
  on_threads([&](int own) {
    for (int i = 0; i < 20; ++i) {
      const Array x = full(3, own, float32);
      const Array expected = asarray({6.0 * own, 4.0 * own, 2.0 * own});
      EXPECT_TRUE(matches((i % 2 == 0 ? gradient : compiled)({x})[0], expected));
      EXPECT_ERROR(IndexError, (bad + own).item<float>(), "index 5");
    }
  });
}

TEST_P(Threads, GetEachOthersCallbacksAndFreeEachOthersArrays) {
  std::atomic<int> total = 0;
  std::array<Arrays, thread_count> made;
  on_threads([&](int own) {
    for (int i = 0; i < 30; ++i) {
      made[own].push_back(asarray({own}, uint8) + 1);
      made[own].back().download_async([&](const std::vector<std::byte>& bytes, const auto&) {
        total += std::to_integer<int>(bytes.at(0));
      });
      device().poll();
    }
  });
  on_threads([&](int own) {
    made[(own + 1) % thread_count].clear();
    device().synchronize();
  });
  EXPECT_EQ(total, 300);
}

TEST(ManyDevices, AreOpenedUsedAndClosedFromThreads) {
  on_threads([](int own) {
    const LimitsMode limits = own % 2 == 0 ? LimitsMode::adapter : LimitsMode::defaults;
    for (int i = 0; i < 40; ++i) {
      const Device device = Device::open("gpu", limits);
      try {
        EXPECT_TRUE(holds(asarray({own}, int32, device) + i, {own + i}));
      } catch (const DeviceError&) {
        EXPECT_TRUE(device.is_lost());
      }
      if (own == 0 && i == 20) device.close();
    }
  });
}

Arrays globals;

TEST(Exit, IsCleanWithWorkInFlightAndArraysInGlobals) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto leave = [] {
    const Array x = noise({400, 400}, float32, 0, Device::open("gpu"));
    globals = {x, matmul(x, x), x + 1};
    globals[1].download_async([](const auto&, const auto&) {});
    eval(matmul(globals[1], x));
    x.device().poll();
    std::exit(0);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace wgt::test
