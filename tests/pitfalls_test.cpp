// Kinds of input that are known to break array libraries on WebGPU.

#include <cmath>

#include "support.hpp"

namespace wgt::test {
namespace {

Array stored_ones(const Shape& shape, Dtype dtype = float32) {
  const Array x = ones(shape, dtype);
  eval(x);
  return x;
}

testing::AssertionResult is_full_of(const Array& x, const Shape& shape, float value) {
  const std::vector<float> elements = astype(x, float32).to_vector<float>();
  if (x.shape() == shape && std::ranges::count(elements, value) == x.size()) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << to_string(x.shape()) << '\n' << x;
}

using Pitfall = OnTarget;
RUN_ON(Pitfall, Target::gpu, Target::default_limits);

TEST_P(Pitfall, MoreWorkgroupsThanOneGridAxisHolds) {
  EXPECT_TRUE(
      is_full_of(matmul(stored_ones({65537, 1, 4}), stored_ones({4, 1})), {65537, 1, 1}, 4));
  const int64_t count = (1 << 24) + 1;
  EXPECT_TRUE(is_full_of(stored_ones(count) + 1, count, 2));
  EXPECT_TRUE(is_full_of(copy(stored_ones({97, 257 * 673}).T()) + 1, {257 * 673, 97}, 2));
}

TEST_P(Pitfall, ArrayLargerThanTheDefaultBinding) {
  const int64_t count = (1 << 25) + 1;
  const Array x = stored_ones(count) + 1;
  EXPECT_TRUE(is_full_of(x, count, 2));
  x[-1] = 5;
  EXPECT_EQ(argmax(x).item<int64_t>(), count - 1);
}

TEST_P(Pitfall, ResultLargerThanTheLargestBuffer) {
  const int64_t limit = device().info().limits.max_buffer_bytes;
  const int64_t columns = limit / 4 / 104 + 1;
  const Array product = matmul(stored_ones({104, 2}), stored_ones({2, columns}));
  EXPECT_ERROR(MemoryError, eval(product), std::to_string(product.nbytes()), "largest buffer");
  EXPECT_ERROR(MemoryError, product.to_vector<float>(), std::to_string(limit));
  EXPECT_TRUE(holds(stored_ones(2) + 1, {2, 2}));
}

TEST_P(Pitfall, KernelsStayWithinWorkgroupLimits) {
  EXPECT_TRUE(holds(sum(stored(zeros(1000))), {0}));
  EXPECT_TRUE(
      is_full_of(matmul(stored_ones({256, 256}), stored_ones({256, 256})), {256, 256}, 256));
}

TEST_P(Pitfall, EmptyArraysNeverReachABinding) {
  const Array none = astype(nonzero(stored(zeros(3, bool_)))[0], float32);
  EXPECT_TRUE(is_full_of(exp(none) + none, 0, 0));
  EXPECT_TRUE(holds(sum(none), {0}));
  EXPECT_TRUE(holds(concat({none, stored_ones(1), none}), {1}));
}

TEST_P(Pitfall, TanhOfLargeArguments) {
  EXPECT_TRUE(holds(tanh(asarray({44.0, 45.0, 1000.0, -1000.0})), {1, 1, 1, -1}));
  const Array x = asarray({-20.0, 20.0});
  EXPECT_TRUE(holds(0.5 * x * (1 + tanh(0.7978845608 * (x + 0.044715 * pow(x, 3)))), {-0.0, 20}));
}

TEST_P(Pitfall, PowerOfANegativeBase) {
  EXPECT_TRUE(holds(pow(asarray({-2.0, -2.0, 0.0}), asarray({2.0, 3.0, 0.0})), {4, -8, 1}));
}

TEST_P(Pitfall, HalfTypesAccumulateInFloat32) {
  const Array x = asarray({-800, 800}, float16);
  EXPECT_TRUE(holds((x - mean(x)) / wgt::std(x), {-1, 1}));
  EXPECT_TRUE(holds(dot(asarray({300, 300}, float16), asarray({300, -299}, float16)), {300}));
  EXPECT_TRUE(holds(sum(stored_ones(4000, float16)), {4000}));
  EXPECT_TRUE(holds(mean(stored_ones(100000, bfloat16)), {1}));
  EXPECT_TRUE(is_full_of(matmul(stored_ones({64, 64}, float16), stored_ones({64, 64}, float16)),
                         {64, 64}, 64));
}

TEST_P(Pitfall, NanAndInfinitySurvive) {
  const Array x = asarray({1.0, NAN, 3.0});
  EXPECT_TRUE(holds(max(x), {NAN}));
  EXPECT_TRUE(holds(argmax(x), {1}));
  EXPECT_TRUE(holds(cumulative_sum(x), {1, NAN, NAN}));
  EXPECT_TRUE(holds(asarray({2.0}) * INFINITY, {INFINITY}));
  EXPECT_TRUE(holds(maximum(asarray({NAN, 1.0}), asarray({0.0, NAN})), {NAN, NAN}));
}

TEST_P(Pitfall, RemaindersHaveTheSignOfTheDivisor) {
  for (const Dtype dtype : {int32, uint32}) {
    EXPECT_TRUE(holds(stored(arange(1, 7, 1, dtype)) % 3, {1, 2, 0, 1, 2, 0}));
  }
  EXPECT_TRUE(holds(asarray({-3.0, 3.0}) % asarray({2.0, -2.0}), {1, -1}));
  EXPECT_TRUE(holds(asarray({-1, -5}, int32) % 768, {767, 763}));
}

TEST_P(Pitfall, CastsToIntegersSaturate) {
  EXPECT_TRUE(
      holds(astype(asarray({2147483520.0, -3.9, 1e20}), int32), {2147483520, -3, INT32_MAX}));
}

TEST_P(Pitfall, MeanOfIntegersIsAFloat) {
  EXPECT_TRUE(matches(mean(asarray({1, 2, 3, 4}, int32)), full({}, 2.5)));
}

TEST_P(Pitfall, OneBufferInSeveralBindings) {
  const Array x = asarray({0.0, 1.0});
  EXPECT_TRUE(holds(concat({x, x}), {0, 1, 0, 1}));
}

TEST_P(Pitfall, MoreInputsThanBindings) {
  const auto limit = static_cast<int>(device().info().limits.max_storage_buffers);
  for (const int count : {6, 7, 8, 12, 15, std::min(limit, 40)}) {
    Array total = stored_ones(8);
    for (int i = 1; i < count; ++i) total = total + stored_ones(8);
    EXPECT_TRUE(is_full_of(total, 8, static_cast<float>(count)));
  }
}

TEST_P(Pitfall, SizesThatAreNotWholeWords) {
  EXPECT_TRUE(holds(sum(stored(ones({5, 5}, bool_))), {25}));
  const Array x = asarray({0, 1, 2, 3}, float16);
  EXPECT_TRUE(holds(x[Slice{1}], {1, 2, 3}));
  EXPECT_TRUE(holds(copy(x[Slice{1}]), {1, 2, 3}));
}

TEST_P(Pitfall, NoSubgroupSizeIsAssumed) { EXPECT_TRUE(holds(max(stored(arange(128.0))), {127})); }

TEST_P(Pitfall, ProductsWithARaggedLastTile) {
  EXPECT_TRUE(is_full_of(matmul(stored_ones({513, 64}), stored_ones({64, 64})), {513, 64}, 64));
}

TEST_P(Pitfall, AnIndexOutOfRangeIsNotClamped) {
  EXPECT_ERROR(IndexError, take(arange(3.0), asarray({7}, int32)).item<float>(), "index 7");
}

TEST_P(Pitfall, ShapesAreComparedAxisByAxis) {
  EXPECT_TRUE(is_full_of(stored_ones({3, 1}) + stored_ones({1, 4}), {3, 4}, 2));
  EXPECT_ERROR(ShapeError, ones({2, 3}) + ones({3, 2}), "add", "(2, 3)", "(3, 2)");
}

}  // namespace
}  // namespace wgt::test
