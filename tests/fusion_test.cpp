#include "support.hpp"

namespace wgt::test {
namespace {

using Fusion = OnTarget;
RUN_ON(Fusion, Target::gpu, Target::default_limits);

TEST_P(Fusion, CommonExpressionsAreOneKernel) {
  const Array x = noise({64, 96});
  const Array row = noise(96);
  const Array weights = noise({96, 96});
  EXPECT_EQ(dispatches_for(tanh(x * x + row) * 0.5), 1);
  EXPECT_EQ(dispatches_for(sqrt(sum(x * x, 1)) + 1), 1);
  EXPECT_EQ(dispatches_for(softmax(x * 0.125)), 1);
  EXPECT_EQ(dispatches_for(log_softmax(x, 0)), 1);
  EXPECT_EQ(dispatches_for((x - mean(x, 1, true)) / wgt::std(x, 1, true) * row + row), 1);
  EXPECT_EQ(dispatches_for(relu(matmul(x, weights.T()) + row)), 1);
  EXPECT_EQ(dispatches_for(matmul(noise({64, 96}, float16), weights)), 1);
  EXPECT_EQ(dispatches_for(argmax(x, 0)), 1);
}

TEST_P(Fusion, ALargeBroadcastIsReducedWithoutBeingStored) {
  const Array points = noise({2000, 1});
  device().release_caches();
  const int64_t start = device().counters().live_bytes;
  eval(min(abs(points - points.T()) + eye(2000), 1));
  EXPECT_LT(device().counters().peak_bytes - start, 1 << 20);
}

TEST_P(Fusion, TotalsOfDifferentWidthsMeet) {
  EXPECT_TRUE(agrees_with_host([] { return argmax(softmax(noise({5, 16})), -1); }));
  EXPECT_TRUE(agrees_with_host([] {
    const Array x = noise({5, 16});
    return sum(x > mean(x, 1, true), 1);
  }));
  EXPECT_TRUE(agrees_with_host([] {
    const Array x = noise({5, 16});
    return max(x, 1) + argmax(x, 1);
  }));
}

TEST_P(Fusion, WhatIsStoredNeverChangesTheBits) {
  const auto program = [](bool stores_each_step) {
    const auto step = [&](const Array& x) { return stores_each_step ? stored(x) : x; };
    const Array x = noise({70, 300});
    const Array y = step(step(step(x * x) + x) / step(step(exp(x)) - 0.1));
    const Array centred = step(y - step(mean(y, 1, true)));
    return step(step(step(matmul(centred, x.T())) * 0.3) + step(sum(step(centred * y), 1)));
  };
  EXPECT_EQ(bytes_of(program(false)), bytes_of(program(true)));
}

TEST_P(Fusion, AFusedNodeIsStoredWhenItIsNeededAgain) {
  const Array x = noise(100);
  const Array shared = exp(x) + sin(x);
  EXPECT_EQ(dispatches_for(shared * 2), 1);
  EXPECT_EQ(dispatches_for(shared * 3), 2);
  EXPECT_EQ(dispatches_for(shared), 0);
}

TEST_P(Fusion, NewShapesAndScalarsCompileNothing) {
  const auto run = [](int64_t size) {
    EXPECT_EQ((stored(ones(size)) + size).to_vector<float>(),
              std::vector(size, static_cast<float>(size + 1)));
  };
  const int64_t before = device().counters().compiles;
  for (int64_t size = 1; size <= 1000; ++size) run(size);
  EXPECT_LE(device().counters().compiles - before, 4);
}

TEST_P(Fusion, ARepeatedStepIsPlannedOnce) {
  const Array x = noise({8, 8});
  eval(softmax(x * 0.5));
  const int64_t before = device().counters().plans;
  for (int i = 0; i < 10; ++i) eval(softmax(x * i));
  EXPECT_EQ(device().counters().plans, before);
}

TEST_P(Fusion, SmallEvaluationsShareASubmit) {
  const Array x = noise(8);
  device().synchronize();
  const int64_t before = device().counters().submits;
  for (int i = 0; i < 50; ++i) eval(x + i);
  device().synchronize();
  EXPECT_EQ(device().counters().submits - before, 1);
}

}  // namespace
}  // namespace wgt::test
