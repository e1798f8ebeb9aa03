#include <cmath>
#include <complex>

#include "support.hpp"

namespace wgt::test {
namespace {

TEST(Promotion, FollowsNumpyButNeverInventsFloat64) {
  const std::vector<std::array<Dtype, 3>> rules{{bool_, int8, int8},
                                                {uint8, int8, int16},
                                                {uint32, int32, int64},
                                                {uint8, uint32, uint32},
                                                {int64, float16, float16},
                                                {int32, float32, float32},
                                                {float16, bfloat16, float32},
                                                {float32, float64, float64},
                                                {float64, complex64, complex128},
                                                {bfloat16, complex64, complex64}};
  for (const auto& [a, b, result] : rules) {
    EXPECT_EQ(result_type(a, b), result);
    EXPECT_EQ(result_type(b, a), result);
  }
  EXPECT_ERROR(DtypeError, result_type(uint64, int8), "uint64", "int8");
}

using Dtypes = OnTarget;
RUN_ON(Dtypes, Target::host, Target::gpu);

TEST_P(Dtypes, PlainNumbersTakeTheDtypeOfTheArray) {
  EXPECT_EQ((ones(1, uint8) + 1).dtype(), uint8);
  EXPECT_EQ((2.5 * ones(1, bfloat16)).dtype(), bfloat16);
  EXPECT_EQ((ones(1, int32) * 2.5).dtype(), float32);
  EXPECT_EQ((ones(1, bool_) + 1).dtype(), int64);
  EXPECT_EQ((ones(1, int64) / 2).dtype(), float32);
  EXPECT_TRUE(matches(add(1, 2), full({}, 3)));
  EXPECT_TRUE(holds(10 - asarray({1, 2}), {9, 8}));
  EXPECT_TRUE(holds(pow(2, asarray({3, -1})), {8, 0}));
}

TEST_P(Dtypes, APlainNumberOutOfRangeComparesButDoesNotWrap) {
  const Array x = asarray({0, 255}, uint8);
  EXPECT_ERROR(ValueError, x + 256, "256", "uint8");
  EXPECT_ERROR(ValueError, x * -1, "-1");
  EXPECT_TRUE(holds(x < 256, {true, true}));
  EXPECT_TRUE(holds(x == -1, {false, false}));
  EXPECT_TRUE(holds(-1 < x, {true, true}));
}

TEST_P(Dtypes, EachOperationRoundsEvenWhenFused) {
  EXPECT_TRUE(holds(asarray({2048}, float16) + 1 + 1, {2048}));
  EXPECT_TRUE(holds(asarray({256}, bfloat16) + 1 + 1, {256}));
  EXPECT_TRUE(holds(asarray({0x1p24}) + 1 - 0x1p24, {0}));
  const Array x = asarray({1 + 0x1p-12});
  EXPECT_TRUE(holds(x * x - (1 + 0x1p-11), {0}));
  EXPECT_TRUE(holds((asarray({200}, uint8) + 100) / 2, {22}));
}

TEST_P(Dtypes, Bfloat16RoundsToNearestEven) {
  const Array x = asarray({1 + 0x1p-8, 1 + 0x3p-8, 1 + 0x1.001p-8, 3.4e38, -1e-40, NAN});
  for (const Dtype source : {float32, float64}) {
    EXPECT_TRUE(holds(astype(stored(astype(astype(x, source), bfloat16)), float32),
                      {1, 1 + 0x1p-6, 1 + 0x1p-7, INFINITY, -0x1p-133, NAN}));
  }
}

TEST_P(Dtypes, IntegersRoundOnceToBfloat16) {
  EXPECT_TRUE(holds(astype(asarray({16842753}, int32), bfloat16), {16908288}));
  EXPECT_TRUE(holds(astype(asarray({-0x1010000000000001}), bfloat16), {-0x1.02p60}));
}

TEST_P(Dtypes, IntegersCompareExactlyWithPlainFloats) {
  const Array x = asarray({999999999, 1000000000, 1000000001}, int32);
  EXPECT_TRUE(holds(x < 1e9, {true, false, false}));
  EXPECT_TRUE(holds(x >= 999999999.5, {false, true, true}));
  EXPECT_TRUE(holds(x <= 1000000000.5, {true, true, false}));
  EXPECT_TRUE(holds(x > 1000000000.5, {false, false, true}));
  EXPECT_TRUE(holds(x == 1e9, {false, true, false}));
  EXPECT_TRUE(holds(x == 1000000000.5 || x < NAN || x > INFINITY, {false, false, false}));
}

TEST_P(Dtypes, CompositeFunctions) {
  const Array x = asarray({-2.0, 0.5, 3.0, NAN});
  EXPECT_TRUE(holds(relu(x), {0, 0.5, 3, NAN}));
  EXPECT_TRUE(holds(prelu(x, 0.25), {-0.5, 0.5, 3, NAN}));
  EXPECT_TRUE(holds(clip(x, -1, 1), {-1, 0.5, 1, NAN}));
  EXPECT_TRUE(holds(clip(x, {}, 0), {-2, 0, 0, NAN}));
  EXPECT_TRUE(holds(pow(x, 2), {4, 0.25, 9, NAN}));
  EXPECT_TRUE(holds(where(x > 0, 1, x), {-2, 1, 1, NAN}));
  EXPECT_TRUE(holds(where(x > 0, astype(x, complex128), std::complex(0.0, 1.0)) [Slice{0, 2}],
                    { std::complex(0.0, 1.0), 0.5 }));
}

TEST(Float64, NeedsAnAdapterWithDoubles) {
  set_default_device(device_for(Target::default_limits));
  const Array wide = asarray(std::vector{1.5, 2.5});
  EXPECT_EQ(wide.dtype(), float64);
  EXPECT_ERROR(DtypeError, wide + 1, "add", "astype(float32)");
  EXPECT_ERROR(DtypeError, sum(wide), "sum", "astype(float32)");
  EXPECT_ERROR(DtypeError, dot(wide, wide), "dot", "astype(float32)");
  EXPECT_ERROR(DtypeError, wide * std::complex(0.0, 1.0), "astype(complex64)");
  EXPECT_TRUE(holds(wide.to_device(device_for(Target::gpu)) / 3, {0.5, 2.5 / 3}));
}

TEST_P(Dtypes, ReadingNeverNarrows) {
  const Array x = asarray({int64_t{1} << 40});
  EXPECT_ERROR(DtypeError, x.to_vector<int32_t>(), "int32", "int64");
  EXPECT_ERROR(DtypeError, x.to_vector<float>(), "float32");
  EXPECT_ERROR(ValueError, x.item<int32_t>(), "1099511627776");
  EXPECT_ERROR(ValueError, full({}, 2.5).item<int>(), "2.5");
  EXPECT_ERROR(ValueError, full({}, 1e300, float64).item<float>(), "float32");
  EXPECT_EQ(asarray({0.5}, float16).to_vector<double>(), std::vector{0.5});
  EXPECT_EQ(asarray({true, false}).to_vector<bool>(), (std::vector{true, false}));
}

}  // namespace
}  // namespace wgt::test
