#include "altered_port.hpp"
#include "support.hpp"

namespace wgt::test {
namespace {

constexpr int64_t mebibyte = 1 << 20;

class Memory : public OnGpu {
 protected:
  void SetUp() override {
    OnGpu::SetUp();
    device().release_caches();
    start_ = device().counters().live_bytes;
  }

  int64_t live() const { return device().counters().live_bytes - start_; }
  int64_t peak() const { return device().counters().peak_bytes - start_; }

 private:
  int64_t start_ = 0;
};

TEST(Budget, RefusesWhatWouldPassItAndLosesNothing) {
  const Device device = AlteredPort::open(new AlteredPort);
  device.set_memory_budget(3 * mebibyte);
  const Array x = noise(mebibyte / 2, float32, 0, device);
  const std::vector<std::byte> before = bytes_of(x);
  const Array doubled = x * 2;
  EXPECT_ERROR(MemoryError, eval(doubled), "budget of 3145728", "2097152 more");
  EXPECT_EQ(bytes_of(x), before);
  EXPECT_ERROR(ValueError, device.set_memory_budget(0), "set_memory_budget");
  device.set_memory_budget(4 * mebibyte);
  eval(doubled);
  EXPECT_EQ(device.counters().live_bytes, 4 * mebibyte);
}

TEST_F(Memory, ALoopThatNeverReadsStaysFlat) {
  Array x = stored(zeros(1024));
  for (int i = 0; i < 100000; ++i) x = x + 1;
  EXPECT_EQ(min(x).item<float>(), 100000);
  EXPECT_LE(peak(), 4 * x.nbytes());
}

TEST_F(Memory, ALoopThatUploadsDoesNotKeepEveryInput) {
  const std::vector<uint8_t> chunk(16 * mebibyte, 1);
  Array total = zeros({}, int64);
  for (int i = 0; i < 64; ++i) total = total + asarray(chunk)[i];
  EXPECT_EQ(total.item<int>(), 64);
  EXPECT_LE(peak(), 320 * mebibyte);
}

TEST_F(Memory, ReadingOnlyTheLossDoesNotPileUpUpdates) {
  Array weights = noise(256);
  std::vector<int64_t> dispatches;
  for (int step = 0; step < 40; ++step) {
    dispatches.push_back(dispatches_for(sum(weights * weights)));
    weights = weights - 0.1 * tanh(weights);
  }
  EXPECT_LE(std::ranges::max(dispatches), 3);
  EXPECT_LE(peak(), 6 * weights.nbytes());
}

TEST_F(Memory, AListOfSmallResultsDoesNotKeepTheirInputs) {
  const Array x = zeros(16 * mebibyte, uint8);
  std::vector<Array> firsts;
  for (int step = 0; step < 40; ++step) {
    x.assign(step);
    firsts.push_back(x[0] + 1);
  }
  EXPECT_LE(peak(), 320 * mebibyte);
  EXPECT_TRUE(matches(stack(firsts), arange(1, 41, 1, uint8)));
}

TEST_F(Memory, ADroppedCacheGivesEverythingBack) {
  for (int round = 0; round < 2; ++round) {
    Array cache = zeros({0, 64});
    for (int token = 0; token < 1000; ++token) {
      cache = concat({cache, full({1, 64}, token, float32)});
      eval(cache);
    }
    EXPECT_EQ(sum(cache.T()[0]).item<int>(), 499500);
  }
  EXPECT_EQ(live(), 0);
}

TEST_F(Memory, RepeatedWorkReusesItsBuffers) {
  const Array x = noise({16, 16});
  for (int i = 0; i < 5000; ++i) eval(matmul(x, x));
  EXPECT_EQ(device().counters().pooled_bytes, x.nbytes());
}

TEST_F(Memory, ThePoolIsBoundedAndCanBeReleased) {
  for (int64_t size = mebibyte; size < 32 * mebibyte; size += size / 7) {
    eval(zeros(size, uint8));
    const Counters now = device().counters();
    EXPECT_LE(now.live_bytes + now.pooled_bytes, now.peak_bytes * 3 / 2 + 64 * mebibyte);
  }
  device().release_caches();
  EXPECT_EQ(device().counters().pooled_bytes, 0);
  EXPECT_TRUE(holds(asarray({1.0}) + 1, {2}));
}

TEST_F(Memory, AnUploadDoesNotOvertakeWorkOnAReusedBuffer) {
  const Array doubled = asarray({1.0, 2.0}) * 2;
  eval(doubled);
  const Array next = asarray({7.0, 8.0});
  EXPECT_TRUE(holds(doubled + next, {9, 12}));
}

TEST(Exhaustion, IsAnErrorThatLosesNothing) {
  auto* port = new AlteredPort;
  set_default_device(AlteredPort::open(port));
  port->free_bytes = 9 * mebibyte;
  const Array x = stored(ones(mebibyte));
  const Array earlier = x + 1;
  {
    const Array ballast = stored(x);
    EXPECT_ERROR(MemoryError, eval(earlier), "no room", "4194304");
    EXPECT_ERROR(MemoryError, x[0] = 5, "no room");
    EXPECT_ERROR(MemoryError, noise(mebibyte), "no room");
  }
  EXPECT_TRUE(holds(x[Slice{0, 2}], {1, 1}));
  EXPECT_EQ(min(earlier).item<float>(), 2);
  EXPECT_EQ(noise(mebibyte / 2).size(), mebibyte / 2) << "the pool gives way";
}

}  // namespace
}  // namespace wgt::test
