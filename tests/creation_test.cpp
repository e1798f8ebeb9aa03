#include "graph/portable.hpp"
#include "support.hpp"

namespace wgt::test {
namespace {

using Creation = OnTarget;
RUN_ON(Creation, Target::host, Target::gpu);

TEST_P(Creation, Fills) {
  EXPECT_TRUE(matches(zeros(3), asarray({0.0, 0.0, 0.0})));
  EXPECT_TRUE(matches(ones(3, uint8), asarray({1, 1, 1}, uint8)));
  EXPECT_TRUE(matches(full(2, INT64_MIN), asarray({INT64_MIN, INT64_MIN})));
  EXPECT_TRUE(matches(full(1, 0.1, float64), asarray(std::vector{0.1})));
}

TEST_P(Creation, Ranges) {
  EXPECT_TRUE(matches(arange(3), asarray({0, 1, 2})));
  EXPECT_TRUE(matches(arange(10, 0, -4, uint8), asarray({10, 6, 2}, uint8)));
  EXPECT_TRUE(matches(arange(0, 1, 0.25), asarray({0.0, 0.25, 0.5, 0.75})));
  EXPECT_TRUE(holds(arange(INT64_MIN, INT64_MAX, INT64_MAX), {INT64_MIN, -1, INT64_MAX - 1}));
  EXPECT_TRUE(holds(arange(5, 2), {}));
  EXPECT_ERROR(ValueError, arange(300, uint8), "299");
  EXPECT_ERROR(ValueError, arange(0, 1, 0), "step");
  EXPECT_ERROR(ShapeError, arange(1e30), "length");
}

TEST_P(Creation, Eye) {
  EXPECT_TRUE(holds(eye(2), {1, 0, 0, 1}));
  EXPECT_TRUE(holds(eye(2, 3, 1, bool_), {0, 1, 0, 0, 0, 1}));
  EXPECT_TRUE(holds(eye(2, 1, INT64_MIN), {0, 0}));
}

TEST_P(Creation, RandomNumbersDependOnlyOnSeedAndPosition) {
  const Array whole = random::Generator(7, Device::host()).uniform(6000);
  random::Generator generator(7);
  const Array first = generator.uniform({10, 20, 5});
  const Array second = generator.uniform({2, 2500});
  EXPECT_TRUE(matches(concat({reshape(first, -1), reshape(second, -1)}), whole));
  EXPECT_FALSE(matches(random::Generator(8).uniform(6000), whole));
  EXPECT_TRUE(agrees_with_host([] { return random::Generator(7).normal(6000); }, 1e-6, 1));
}

TEST_P(Creation, RandomNumbersHaveTheirMoments) {
  random::Generator generator(1);
  const Array uniform = generator.uniform(100000);
  EXPECT_NEAR(mean(uniform).item<double>(), 0.5, 0.004);
  EXPECT_NEAR(var(uniform).item<double>(), 1.0 / 12, 0.001);
  const Array normal = generator.normal(100000);
  EXPECT_NEAR(mean(normal).item<double>(), 0, 0.013);
  EXPECT_NEAR(var(normal).item<double>(), 1, 0.02);
  EXPECT_NEAR(mean(abs(normal) > 2).item<double>(), 0.0455, 0.003);
  EXPECT_EQ(max(generator.uniform(100000, bfloat16)).item<double>(), 1 - 0x1p-8);
}

// The known answers that Random123 publishes for Threefry-2x32-20.
TEST(Threefry, MatchesItsReference) {
  EXPECT_EQ(graph::portable::threefry({0, 0}, {0, 0}), 0x6b200159U);
  EXPECT_EQ(graph::portable::threefry({0x243f6a88, 0x85a308d3}, {0x13198a2e, 0x03707344}),
            0xc4923a9cU);
}

using Generated = OnGpu;

TEST_F(Generated, PositionsPassFourBillion) {
  const int64_t far = int64_t{1} << 40;
  EXPECT_TRUE(holds(arange(far + 1)[Slice{.step = far / 2}] + 1, {1, far / 2 + 1, far + 1}));
}

}  // namespace
}  // namespace wgt::test
