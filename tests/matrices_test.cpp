// Subgroup matrices, which need Dawn. CMake runs the suites whose names start with "Dawn" on it.

#include <cmath>

#include "core/text.hpp"
#include "support.hpp"

namespace wgt::test {
namespace {

using DawnMatrices = OnGpu;

/// Small whole numbers, whose sums are exact in any order.
Array whole(const Shape& shape, uint64_t seed) {
  return stored(astype(floor_divide(noise(shape, int8, seed), 8), float16));
}

std::string kernels_of(const Array& x) {
  const Profiler profiler;
  eval(x);
  return profiler.profile().table();
}

TEST_F(DawnMatrices, ServeFloat16AndNothingElse) {
  ASSERT_GT(device().info().matrix.rows, 0);
  const auto uses_matrices = [](const Array& x) {
    return kernels_of(matmul(x, x)).find("matmul_matrices") != std::string::npos;
  };
  const Array x = whole({200, 200}, 1);
  EXPECT_TRUE(uses_matrices(x));
  EXPECT_FALSE(uses_matrices(astype(x, float32)));
  EXPECT_FALSE(uses_matrices(astype(x, bfloat16)));
  const ExactScope exact;
  EXPECT_FALSE(uses_matrices(x));
}

TEST_F(DawnMatrices, EveryTileAndOrientation) {
  for (const Dims& sizes : {Dims{9, 131, 9}, {70, 160, 132}, {3, 2051, 40}, {1001, 33, 900}}) {
    const Shape left{sizes[0], sizes[1]};
    const Shape right{sizes[1], sizes[2]};
    EXPECT_TRUE(agrees_with_host([&] { return matmul(whole(left, 1), whole(right, 2)); }, 0x1p-60))
        << to_string(sizes);
  }
  EXPECT_TRUE(agrees_with_host(
      [] { return matmul(whole({2, 140, 36}, 1).mT(), whole({50, 140}, 2).T()); }, 0x1p-60));
}

TEST_F(DawnMatrices, SumInFloat32WithFusedWorkOnBothSides) {
  const Array large = stored(full({16, 300}, 300, float16));
  const Array signs = stored(astype(where(arange(300) < 151, 1, -1), float16));
  const Array sums = matmul(large * 2, broadcast_to(signs, {12, 300}).T() * full(12, 1, float16));
  EXPECT_TRUE(matches(sums + 1, full({16, 12}, 1201, float16)));
}

TEST_F(DawnMatrices, Convolve) {
  const auto program = [] {
    return nn::conv(whole({2, 17, 12, 9}, 1), whole({20, 17, 3, 3}, 2), {}, {.padding = 1});
  };
  EXPECT_NE(kernels_of(program()).find("matmul_matrices"), std::string::npos);
  EXPECT_TRUE(agrees_with_host(program, 0x1p-60));
}

TEST_F(DawnMatrices, Attend) {
  const auto attend = [](int64_t features, const nn::AttentionOptions& options) {
    // Later keys are larger, so that the sums have to be scaled again and again.
    const Array growth = astype(reshape(arange(1, 71), {70, 1}), float16);
    return nn::scaled_dot_product_attention(noise({11, 101, features}, float16, 1),
                                            noise({11, 70, features}, float16, 2) * growth,
                                            noise({11, 70, 32}, float16, 3), options);
  };
  EXPECT_NE(kernels_of(attend(16, {})).find("attention_matrices"), std::string::npos);
  EXPECT_TRUE(agrees_with_host([&] { return attend(16, {}); }, 2e-3, 1));
  EXPECT_TRUE(agrees_with_host([&] { return attend(80, {.is_causal = true}); }, 2e-3, 1));
  EXPECT_TRUE(agrees_with_host(
      [&] { return attend(16, {.mask = noise({101, 70}, bool_) && arange(70) > 40}); }, 2e-3, 1));
}

TEST_F(DawnMatrices, AttendPassesANanToItsRowAlone) {
  const Array query = noise({9, 128, 16}, float16, 1);
  const Array key = noise({9, 40, 16}, float16, 2);
  query[3][5][0] = NAN;
  const Array is_nan = isnan(nn::scaled_dot_product_attention(query, key, key));
  EXPECT_TRUE(all(is_nan[3][5]).item<bool>());
  EXPECT_EQ(sum(is_nan).item<int>(), 16);
}

TEST_F(DawnMatrices, UsersKernelsAreNotRunUnchecked) {
  const Kernel twice({.body = "y[index] = 2 * x[index];",
                      .inputs = {{"x", float32}},
                      .outputs = {{"y", float32}}});
  EXPECT_ERROR(DeviceError, eval(twice({noise(4)})), "WGTENSOR_DAWN_KERNELS");
}

}  // namespace
}  // namespace wgt::test
