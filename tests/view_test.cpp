#include "core/cursor.hpp"
#include "core/dtype.hpp"
#include "support.hpp"

namespace wgt::test {
namespace {

Array counting(const Shape& shape, Dtype dtype = int32) {
  return stored(reshape(arange(element_count(shape), dtype), shape));
}

using Views = OnTarget;
RUN_ON(Views, Target::host, Target::gpu);

TEST_P(Views, SlicesFollowPython) {
  const Array x = counting(7);
  EXPECT_TRUE(holds(x[Slice{1, 6, 2}], {1, 3, 5}));
  EXPECT_TRUE(holds(x[Slice{.step = -3}], {6, 3, 0}));
  EXPECT_TRUE(holds(x[Slice{-2, 100}], {5, 6}));
  EXPECT_TRUE(holds(x[Slice{100, -100, -4}], {6, 2}));
  EXPECT_TRUE(holds(x[Slice{4, 2}], {}));
  EXPECT_TRUE(holds(x[Slice{INT64_MIN, INT64_MAX, INT64_MAX}], {0}));
  EXPECT_TRUE(holds(x[Slice{.step = INT64_MIN}], {6}));
}

TEST_P(Views, IndicesMixWithNewAxesAndAnEllipsis) {
  const Array x = counting({2, 3, 4});
  const Array part = x[{newaxis, ellipsis, -1}];
  EXPECT_EQ(part.shape(), (Shape{1, 2, 3}));
  EXPECT_TRUE(holds(part, {3, 7, 11, 15, 19, 23}));
  EXPECT_EQ(x[1][2][3].item<int>(), 23);
}

TEST_P(Views, RearrangeWithoutCopying) {
  const Array x = counting({2, 3});
  const Counters before = device().counters();
  const std::vector views{x.T(),
                          flip(x, 1),
                          broadcast_to(x[1], {2, 3}),
                          reshape(x, {3, 1, -1}),
                          squeeze(expand_dims(x, {0, -1})),
                          as_strided(x, {2, 3}, {1, 1}, 2)};
  eval(views);
  EXPECT_EQ(device().counters().live_bytes, before.live_bytes);
  EXPECT_TRUE(holds(views[0], {0, 3, 1, 4, 2, 5}));
  EXPECT_TRUE(holds(views[1], {2, 1, 0, 5, 4, 3}));
  EXPECT_TRUE(holds(views[2], {3, 4, 5, 3, 4, 5}));
  EXPECT_EQ(views[3].shape(), (Shape{3, 1, 2}));
  EXPECT_TRUE(matches(views[4], x));
  EXPECT_TRUE(holds(views[5], {2, 3, 4, 3, 4, 5}));
}

TEST_P(Views, ReshapeCopiesOnlyWhenStridesCannotDo) {
  const Array x = counting({4, 6});
  EXPECT_EQ(reshape(x.T(), {2, 3, 2, 2}).cell(), x.cell());
  EXPECT_EQ(reshape(flip(x), -1).cell(), x.cell());
  EXPECT_EQ(reshape(x[{ellipsis, Slice{.step = 2}}], -1).cell(), x.cell());
  EXPECT_NE(reshape(x.T(), -1).cell(), x.cell());
}

TEST_P(Views, CopiesAreContiguousInEitherOrder) {
  const Array x = flip(counting({2, 3}));
  EXPECT_EQ(copy(x).strides(), (Strides{3, 1}));
  EXPECT_EQ(copy(x, Order::column_major).strides(), (Strides{1, 2}));
  EXPECT_TRUE(matches(copy(x, Order::column_major), x));
}

TEST_P(Views, JoinsPromoteAndKeepOrder) {
  const Array a = counting({2, 2}, int8);
  const Array b = a + 0.5;
  EXPECT_TRUE(
      matches(concat({a, b}, -1), reshape(asarray({0, 1, 0.5, 1.5, 2, 3, 2.5, 3.5}), {2, 4})));
  EXPECT_TRUE(
      matches(stack({a, a.T()}, 2), reshape(asarray({0, 0, 1, 2, 2, 1, 3, 3}, int8), {2, 2, 2})));
}

TEST_P(Views, UploadReadsAnyStrides) {
  const std::vector<int16_t> data{0, 1, 2, 3, 4, 5};
  EXPECT_TRUE(holds(asarray(data, {2, 3}, Order::column_major), {0, 2, 4, 1, 3, 5}));
  EXPECT_TRUE(holds(upload(data.data(), int16, {{2, 3}, {-3, -1}, 5}), {5, 4, 3, 2, 1, 0}));
  const Array repeated = upload(data.data(), int16, {{2, 2}, {0, 3}, 1});
  repeated[0][0] = 9;
  EXPECT_TRUE(holds(repeated, {9, 4, 1, 4}));
}

TEST_P(Views, RankZeroToThirtyTwo) {
  EXPECT_EQ((stored(full({}, 2.0)) * 3).item<float>(), 6);
  Shape shape = Shape::filled(max_rank, 1);
  shape[0] = shape[13] = shape[31] = 2;
  const Array x = counting(shape);
  EXPECT_TRUE(holds(x.T() * 2, {0, 8, 4, 12, 2, 10, 6, 14}));
  EXPECT_TRUE(holds(sum(x, {0, 31}), {10, 18}));
}

using Moves = OnTarget;
RUN_ON(Moves, Target::gpu, Target::tiny_limits);

TEST_P(Moves, EveryDtypeMovesBitForBit) {
  for (int i = 0; i < dtype_count; ++i) {
    const auto dtype = static_cast<Dtype>(i);
    const Shape shape{3, 68, 70};
    const std::vector<std::byte> bytes =
        bytes_of(noise(element_count(shape) * 4, float32, i, Device::host()));
    const auto moved = [&](Device target) {
      const Array x = upload(bytes.data(), dtype, dense_layout(shape), target);
      const Array y = concat({x.mT(), flip(x.mT())[{ellipsis, Slice{3}}]}, -1);
      y[1] = y[2];
      return bytes_of(y);
    };
    EXPECT_EQ(moved(device()), moved(Device::host())) << to_string(dtype);
  }
}

TEST_P(Moves, PermutationsOfManyShapes) {
  const std::vector<std::pair<Shape, Dims>> permutations{
      {{256, 320}, {1, 0}},
      {{131, 517}, {1, 0}},
      {{20000, 3}, {1, 0}},
      {{3, 20000}, {1, 0}},
      {{5, 16, 24, 40}, {0, 2, 3, 1}},
      {{60, 50, 2}, {1, 0, 2}},
      {{3000, 4, 4}, {0, 2, 1}},
      {Shape::filled(10, 3), {9, 8, 7, 6, 5, 4, 3, 2, 1, 0}}};
  for (const auto& permutation : permutations) {
    const auto program = [&] {
      return copy(permute_dims(noise(permutation.first), permutation.second));
    };
    EXPECT_TRUE(agrees_with_host(program)) << to_string(permutation.first);
  }
}

TEST(Compose, AgreesWithTwoLookups) {
  const Layout inner{{4, 3, 6}, {-1, 0, 8}, 3};
  std::vector<int64_t> addresses(72);
  Cursor cursor(inner);
  for (int64_t& address : addresses) address = cursor.next();
  int composed_count = 0;
  for (int64_t code = 0; code < int64_t{72} * 81 * 81; code += 7) {
    const Layout outer{{2, 3}, {code % 81 - 40, code / 81 % 81 - 40}, code / 81 / 81};
    const Extent extent = extent_of(outer);
    const auto composed =
        extent.lowest >= 0 && extent.highest < 72 ? compose(outer, inner) : std::nullopt;
    if (!composed) continue;
    Cursor once(*composed);
    Cursor twice(outer);
    for (int i = 0; i < 6; ++i) ASSERT_EQ(once.next(), addresses[twice.next()]);
    ++composed_count;
  }
  EXPECT_GT(composed_count, 100);
}

}  // namespace
}  // namespace wgt::test
