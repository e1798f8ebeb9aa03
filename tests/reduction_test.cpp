#include <cmath>

#include "core/text.hpp"
#include "support.hpp"

namespace wgt::test {
namespace {

using Reductions = OnTarget;
RUN_ON(Reductions, Target::host, Target::gpu);

TEST_P(Reductions, AnyAxes) {
  const Array x = stored(reshape(arange(24), {2, 3, 4}));
  EXPECT_TRUE(matches(sum(x, {2, 0}), asarray({60, 92, 124})));
  EXPECT_EQ(sum(x, {0, -1}, true).shape(), (Shape{1, 3, 1}));
  EXPECT_TRUE(matches(sum(x, {}), x));
  EXPECT_TRUE(holds(argmax(x.T()), {23}));
  EXPECT_TRUE(holds(argmin(flip(x, 1), {0, 1}), {2, 2, 2, 2}));
}

TEST_P(Reductions, OfNoElements) {
  const Array none = zeros({2, 0});
  EXPECT_TRUE(holds(sum(none, 1), {0.0, 0.0}));
  EXPECT_TRUE(holds(prod(none, 1), {1, 1}));
  EXPECT_TRUE(holds(mean(none, 1), {NAN, NAN}));
  EXPECT_TRUE(holds(all(none), {true}));
  EXPECT_TRUE(holds(any(none), {false}));
  EXPECT_TRUE(holds(max(none, 0), {}));
  EXPECT_EQ(softmax(none).shape(), none.shape());
  EXPECT_ERROR(ShapeError, max(none, 1), "max", "no elements");
  EXPECT_ERROR(ShapeError, argmin(none), "argmin", "no elements");
}

TEST_P(Reductions, NormsAndCorrections) {
  const Array x = asarray({3.0, 0.0, -4.0});
  for (const auto& [ord, norm] :
       {std::pair{0.0, 2.0}, {1, 7}, {2, 5}, {3, std::cbrt(91)}, {INFINITY, 4}, {-INFINITY, 0}}) {
    EXPECT_TRUE(holds(vector_norm(x, all_axes, false, ord), {norm}, 1e-6)) << ord;
  }
  EXPECT_TRUE(holds(var(asarray({1, 2, 3}), 0, false, 1), {1}));
}

TEST_P(Reductions, VarianceSurvivesALargeMean) {
  EXPECT_TRUE(holds(var(stored(arange(30000) % 3 + 1e6)), {2.0 / 3}, 1e-6));
}

TEST_P(Reductions, SoftmaxOfLargeAndMaskedLogits) {
  const Array x = asarray({1000.0, 1000.0, -INFINITY});
  EXPECT_TRUE(holds(softmax(x), {0.5, 0.5, 0}));
  EXPECT_TRUE(holds(log_softmax(x), {-std::log(2), -std::log(2), -INFINITY}, 1e-6));
}

using Tiles = OnTarget;
RUN_ON(Tiles, Target::gpu, Target::default_limits, Target::tiny_limits);

TEST_P(Tiles, SumsOfEveryLengthMatchTheHostBitForBit) {
  for (const int64_t length : {1, 3, 31, 32, 33, 256, 257, 2047, 8191, 8193, 70001}) {
    for (const int axis : {0, 1}) {
      const int64_t rows = length < 1000 ? 203 : 9;
      const Shape shape = axis == 0 ? Shape{length, rows} : Shape{rows, length};
      EXPECT_TRUE(agrees_with_host([&] { return sum(noise(shape), axis); }))
          << text("{} {}", shape, axis);
    }
  }
}

TEST_P(Tiles, SoftmaxOnEitherSideOfWhatRegistersHold) {
  for (const Shape& shape : {Shape{300, 10},
                             {14000, 10},
                             {700, 197},
                             {128, 197},
                             {129, 128},
                             {1001, 140},
                             {256, 701},
                             {5, 8192},
                             {3, 8193},
                             {2, 32769}}) {
    for (const int axis : {0, 1}) {
      EXPECT_TRUE(agrees_with_host([&] { return softmax(noise(shape) * 8, axis); }, 1e-6))
          << text("{} {}", shape, axis);
    }
  }
}

TEST_P(Tiles, OddRowsOfPackedDtypesKeepTheirNeighbours) {
  for (const Shape& shape : {Shape{20001, 7}, {401, 331}, {67, 2051}}) {
    EXPECT_TRUE(agrees_with_host([&] {
      const Array x = noise(shape, int8);
      const Array result = noise({shape[0] + 2, shape[1]}, int8, 1);
      result[Slice{1, -1}] = x - max(x, 1, true);
      return result;
    })) << to_string(shape);
  }
}

TEST_P(Tiles, ANanOfEitherSignIsTheMaximumAndTheMinimum) {
  const Array x = noise({2, 300});
  x[0][7] = NAN;
  x[1][299] = -NAN;
  EXPECT_TRUE(holds(concat({max(x, 1), min(x, 1)}), {NAN, NAN, NAN, NAN}));
}

TEST_P(Tiles, RowsThatNoWindowCutsEvenly) {
  EXPECT_TRUE(agrees_with_host([] { return sum(noise({3, 50001}) * noise(50001)); }));
  EXPECT_TRUE(agrees_with_host([] { return argmax(noise({3, 50001}, int64).T()); }));
  EXPECT_TRUE(agrees_with_host([] { return sum(noise({4, 100003}, bool_), 0); }));
}

TEST_P(Tiles, MoreSubtotalsThanABindingHolds) {
  EXPECT_TRUE(
      agrees_with_host([] { return sum(noise({3, 1, 9000}) * noise({1, 301, 1}), {0, 1}); }));
}

using LongSum = OnGpu;

TEST_F(LongSum, HasPairwiseError) {
  const Array x = ones(1 << 28, uint8);
  eval(x);
  EXPECT_EQ(sum(astype(x, float32)).item<float>(), 0x1p28F);
}

}  // namespace
}  // namespace wgt::test
