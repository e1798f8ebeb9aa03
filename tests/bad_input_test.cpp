#include <filesystem>
#include <fstream>

#include "core/text.hpp"
#include "support.hpp"

namespace wgt::test {
namespace {

namespace fs = std::filesystem;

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
  EXPECT_ERROR(ShapeError, dot(x, x), "matmul");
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
  const float one = 1;
  EXPECT_ERROR(MemoryError, upload(&one, float32, {huge, 0}), "largest buffer");
}

class BadFile : public BadInput {
 protected:
  BadFile() { fs::create_directory(folder); }
  ~BadFile() override { fs::remove_all(folder); }

  std::string write(std::string_view content) const {
    std::ofstream(path, std::ios::binary) << content;
    return path;
  }

  std::string with_header(std::string_view header) const {
    return write(text("\x93NUMPY{}{}{}", std::string{1, 0, static_cast<char>(header.size()), 0},
                      header, "12345678"));
  }

  fs::path folder = fs::path(testing::TempDir()) / text("wgtensor_{}", getpid());
  fs::path path = folder / "x.npy";
};

TEST_F(BadFile, EveryTruncationIsRefused) {
  save(path, ones({2, 3}));
  for (auto size = static_cast<int64_t>(fs::file_size(path)) - 1; size >= 0; --size) {
    fs::resize_file(path, size);
    EXPECT_ERROR(FileError, load(path), "x.npy",
                 size > 5   ? "cut short"
                 : size > 0 ? "not a .npy"
                            : "empty");
  }
}

TEST_F(BadFile, Headers) {
  EXPECT_EQ(load(with_header(R"({"shape":(2L,),"fortran_order":False,"descr":"<i4"})")).shape(),
            Shape{2});
  const auto with_shape = [&](std::string_view shape) {
    return with_header(text("{'descr': '<f4', 'fortran_order': False, 'shape': {}}", shape));
  };
  EXPECT_ERROR(FileError, load(with_shape("(1000000000000,)")), "cut short", "4000000000000");
  EXPECT_ERROR(FileError, load(with_shape("(-1,)")), "negative");
  EXPECT_ERROR(FileError, load(with_shape("(99999999999, 99999999999)")), "2^56");
  EXPECT_ERROR(FileError, load(with_shape("(99999999999999999999,)")), "64-bit");
  EXPECT_ERROR(FileError, load(with_shape("(1 2)")), "malformed");
  EXPECT_ERROR(FileError, load(with_header("{'descr': '<f4', 'shape': ()}")), "fortran_order");
  EXPECT_ERROR(FileError, load(with_header("{'descr': '<f")), "malformed");
  EXPECT_ERROR(FileError, load(write("\x93NUMPY\x09 and so on")), "version is 9");
  EXPECT_ERROR(FileError, load(write("1,2,3\n4,5,6\n")), "not a .npy file");
}

TEST_F(BadFile, Paths) {
  EXPECT_ERROR(FileError, load(folder / "missing.npy"), "missing.npy", "No such file");
  EXPECT_ERROR(FileError, load(folder), "directory");
  EXPECT_ERROR(FileError, save(folder / "missing/x.npy", ones(1)), "No such file");
  EXPECT_ERROR(FileError, save(folder, ones(1)), "directory");
}

TEST_F(BadFile, SavingReplacesOnlyWithAWholeFile) {
  save(path, ones(2));
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_ERROR(DtypeError, save(path, ones(2, bfloat16)), "astype(float32)");
  EXPECT_ERROR(MemoryError, save(path, zeros(int64_t{1} << 40)), "largest buffer");
  EXPECT_TRUE(holds(load(path), {1, 1}));

  fs::create_symlink(path, folder / "link.npy");
  save(folder / "link.npy", zeros({0, 3}));
  EXPECT_EQ(load(path).shape(), (Shape{0, 3}));
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 2);
}

}  // namespace
}  // namespace wgt::test
