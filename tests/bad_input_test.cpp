#include "support.hpp"

namespace wgt::test {
namespace {

class BadInput : public OnGpu {
 protected:
  void TearDown() override {
    EXPECT_TRUE(holds(asarray({1.0}) + 1, {2})) << "the device stays usable";
  }
};

TEST_F(BadInput, Shapes) {
  const Array x = ones({2, 3});
  EXPECT_ERROR(ShapeError, zeros({2, -1}), "zeros", "(2, -1)");
  EXPECT_ERROR(ShapeError, zeros(Shape::filled(33, 1)), "33", "32");
  EXPECT_ERROR(ShapeError, reshape(x, {4, -1}), "(2, 3)", "(4, -1)");
  EXPECT_ERROR(ShapeError, reshape(x, {-1, -1}), "more than one");
  EXPECT_ERROR(ShapeError, reshape(zeros(0), {0, -1}), "reshape");
  EXPECT_ERROR(ShapeError, broadcast_to(x, 3), "(2, 3)", "(3,)");
  EXPECT_ERROR(ShapeError, matmul(ones({32, 784}), ones({128, 10})), "(32, 784)",
               "784 and 128 differ");
  EXPECT_ERROR(ShapeError, matmul(ones({2, 1, 1}), ones({3, 1, 1})), "batch", "(2,)", "(3,)");
  EXPECT_ERROR(ShapeError, matmul(x, ones({})), "no axes");
  EXPECT_ERROR(ShapeError, dot(x, x), "dot", "3 and 2 differ");
  EXPECT_ERROR(ShapeError, concat({x, x.T()}), "(2, 3)", "(3, 2)");
  EXPECT_ERROR(ShapeError, stack({x, x[0]}), "stack", "(3,)");
  EXPECT_ERROR(ShapeError, asarray(std::vector{1, 2}, {3}), "2 elements", "(3,)");
  EXPECT_ERROR(ShapeError, x.item<float>(), "6 elements");
  EXPECT_ERROR(ValueError, concat({}), "no arrays");
}

TEST_F(BadInput, AxesAndPermutations) {
  const Array x = ones({2, 3});
  EXPECT_ERROR(ShapeError, sum(x, 2), "sum", "axis 2");
  EXPECT_ERROR(ShapeError, mean(x, {1, -1}), "twice");
  EXPECT_ERROR(ShapeError, permute_dims(x, {0, 0}), "twice");
  EXPECT_ERROR(ShapeError, permute_dims(x, {0}), "(2, 3)");
  EXPECT_ERROR(ShapeError, squeeze(x, 0), "size 1");
  EXPECT_ERROR(ShapeError, expand_dims(x, 3), "axis 3");
  EXPECT_ERROR(ShapeError, expand_dims(ones(Shape::filled(32, 1))), "33");
}

TEST_F(BadInput, Indices) {
  const Array x = ones({2, 3});
  EXPECT_ERROR(IndexError, x[2], "index 2", "(2, 3)");
  EXPECT_ERROR(IndexError, x[0][-4], "-4");
  EXPECT_ERROR(IndexError, x[UINT64_MAX]);
  EXPECT_ERROR(IndexError, (x[{0, 0, 0}]), "too many");
  EXPECT_ERROR(IndexError, (x[{ellipsis, ellipsis}]), "ellipsis");
  EXPECT_ERROR(ValueError, x[Slice{.step = 0}], "step");
  EXPECT_ERROR(IndexError, as_strided(x, 4, 2), "outside");
  EXPECT_ERROR(IndexError, as_strided(x, 2, -1), "outside");
  EXPECT_ERROR(IndexError, as_strided(x, 5, int64_t{1} << 62), "outside");
}

TEST_F(BadInput, SizesThatOverflowOrDoNotFit) {
  const int64_t huge = int64_t{1} << 40;
  EXPECT_ERROR(ShapeError, zeros({huge, huge}), "2^56");
  EXPECT_ERROR(ShapeError, zeros({0, huge, huge}), "2^56");
  EXPECT_ERROR(ShapeError, zeros({huge, 1}) + zeros(huge), "2^56");
  EXPECT_ERROR(ShapeError, matmul(zeros({huge, 1}), zeros({1, huge})), "2^56");
  EXPECT_ERROR(MemoryError, eval(zeros(huge)), std::to_string(4 * huge), "largest buffer");
  EXPECT_ERROR(MemoryError, zeros(huge)[0] = 1, "largest buffer");
  EXPECT_ERROR(MemoryError, eval(sum(ones(huge << 16))), "largest buffer");
  EXPECT_ERROR(MemoryError, zeros(huge << 8, float32, Device::host()).to_vector<float>());
  const float one = 1;
  EXPECT_ERROR(MemoryError, upload(&one, float32, {huge, 0}), "largest buffer");
}

}  // namespace
}  // namespace wgt::test
