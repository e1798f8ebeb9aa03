#include <cmath>

#include "core/text.hpp"
#include "support.hpp"

namespace wgt::test {
namespace {

struct Sizes {
  int64_t rows, inner, columns;
};

using Matmul = OnTarget;
RUN_ON(Matmul, Target::gpu, Target::default_limits, Target::tiny_limits);

TEST_P(Matmul, EveryTileAndSplit) {
  for (const Sizes sizes : {Sizes{9, 1, 9},
                            {1, 100, 70},
                            {2, 333, 300},
                            {300, 257, 3},
                            {65, 48, 67},
                            {65, 304, 67},
                            {12, 2051, 20},
                            {1000, 19, 1000},
                            {1900, 16, 1901}}) {
    const auto program = [&] {
      return matmul(noise({sizes.rows, sizes.inner}, float32, 1),
                    noise({sizes.inner, sizes.columns}, float32, 2));
    };
    EXPECT_TRUE(agrees_with_host(program, 1e-5, 1))
        << text("{} {} {}", sizes.rows, sizes.inner, sizes.columns);
  }
}

TEST_P(Matmul, TransposedSlicedAndBroadcastFactors) {
  const auto a = [] { return noise({3, 200, 204}, int32, 1); };
  const auto b = [] { return noise({200, 204}, int32, 2); };
  EXPECT_TRUE(agrees_with_host([&] { return matmul(a().mT(), b()[{ellipsis, Slice{0, 20}}]); }));
  EXPECT_TRUE(agrees_with_host([&] { return matmul(flip(b()[Slice{1, 12}]), a().mT()); }));
  EXPECT_TRUE(agrees_with_host([&] { return matmul(broadcast_to(b()[0], {9, 204}), b().T()); }));
}

using DoubleMatmul = OnGpu;

TEST_F(DoubleMatmul, EveryTileAndSplit) {
  for (const Sizes sizes : {Sizes{65, 48, 67}, {65, 304, 67}, {12, 2051, 20}, {1300, 3, 1301}}) {
    const auto program = [&] {
      return matmul(noise({sizes.rows, sizes.inner}, float64, 1),
                    noise({sizes.inner, sizes.columns}, float64, 2));
    };
    EXPECT_TRUE(agrees_with_host(program, 1e-13, 1)) << sizes.rows;
  }
}

TEST_P(Matmul, HalfTypesRoundOnce) {
  for (const Dtype dtype : {float16, bfloat16}) {
    const auto whole = [&](const Shape& shape) {
      return stored(astype(noise(shape, int8), dtype));
    };
    EXPECT_TRUE(
        agrees_with_host([&] { return matmul(whole({30, 70}), whole({70, 36})); }, 0x1p-60));
  }
}

TEST_P(Matmul, AnInfinityStaysInItsRow) {
  const Array a = stored(ones({12, 5}));
  a[3][4] = INFINITY;
  const Array product = matmul(a, stored(ones({5, 12})));
  EXPECT_TRUE(holds(product.T()[11][Slice{2, 5}], {5, INFINITY, 5}));
  EXPECT_EQ(sum(isinf(product)).item<int>(), 12);
}

}  // namespace
}  // namespace wgt::test
