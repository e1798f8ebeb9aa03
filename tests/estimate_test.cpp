#include "estimate/curve.hpp"
#include "support.hpp"

namespace wgt::test {
namespace {

TEST(Curve, FollowsItsPointsAndGoesOnStraight) {
  estimation::Curve curve;
  for (const auto& [work, seconds] : {std::pair{10, 5}, {20, 2}, {40, 6}}) curve.add(work, seconds);
  EXPECT_EQ(curve.seconds_for(1), 2) << "the first point was disturbed";
  EXPECT_EQ(curve.seconds_for(30), 4);
  EXPECT_EQ(curve.seconds_for(140), 26);
  EXPECT_FALSE(curve.covers(41));
}

using Estimates = OnGpu;

TEST_F(Estimates, ComeFromRunsThatAreMadeOnce) {
  const Counters before = device().counters();
  const Estimate small = estimate("matmul", {8, 8, 8});
  const Estimate large = estimate("matmul", {3000, 2000, 1000});
  const Counters after = device().counters();
  EXPECT_GT(after.dispatches, before.dispatches);
  EXPECT_EQ(after.live_bytes, before.live_bytes);
  EXPECT_GT(large.host, small.host);
  EXPECT_GT(large.gpu, small.gpu);
  EXPECT_GT(large.gpu_with_transfers, large.gpu);
  EXPECT_EQ(estimate("matmul", {3000, 2000, 1000}).gpu, large.gpu);
  EXPECT_EQ(device().counters().dispatches, after.dispatches);
}

TEST_F(Estimates, RefuseWhatCannotRun) {
  EXPECT_ERROR(ValueError, estimate("fft", 8), "fft", "softmax");
  EXPECT_ERROR(ShapeError, estimate("matmul", {8, 8}), "(rows, inner, columns)");
  EXPECT_ERROR(ShapeError, estimate("add", -1), "estimate");
  EXPECT_ERROR(DtypeError, estimate("bitwise_and", 8), "float32");
  EXPECT_ERROR(DeviceError, estimate("add", 8, float32, Device::host()), "host");
}

}  // namespace
}  // namespace wgt::test
