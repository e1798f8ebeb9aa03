// Arrays of 1 GiB under bindings of 128 MiB.

#include <cstring>
#include <filesystem>
#include <fstream>

#include "altered_port.hpp"
#include "core/text.hpp"
#include "support.hpp"

namespace wgt::test {
namespace {

constexpr int64_t rows = 16411;
constexpr int64_t columns = 16384;

/// Its elements are small whole numbers, so sums are exact.
Array pattern(const Array& row, const Array& column) {
  return astype((expand_dims(row, 1) * 7 + column * 3) & 15, float32);
}

/// The most memory that the process has held since the last call.
int64_t restart_peak() {
  std::ifstream status("/proc/self/status");
  int64_t kibibytes = 0;
  for (std::string word; status >> word && word != "VmHWM:";) continue;
  status >> kibibytes;
  std::ofstream("/proc/self/clear_refs") << 5;
  return kibibytes << 10;
}

class Huge : public testing::Test {
 protected:
  void SetUp() override {
    const int64_t largest = device_for(Target::gpu).info().limits.max_buffer_bytes;
    static const Device device = AlteredPort::open(new AlteredPort({.max_buffer_bytes = largest}));
    set_default_device(device);
  }

  void TearDown() override { default_device().release_caches(); }

  static Array whole() {
    const Array x = pattern(arange(rows, int32), arange(columns, int32));
    eval(x);
    return x;
  }

  /// With some in every window.
  static Array some_rows(const Array& x) { return x[Slice{.step = -1021}]; }

  static Array on_host(const Array& row, const Array& column) {
    return pattern(row.to_device(Device::host()), column.to_device(Device::host()));
  }
  static Array some_rows_on_host() {
    return on_host(some_rows(arange(rows, int32)), arange(columns, int32));
  }

  /// Stores all of a result, which reading only some of it would not.
  static Array some_rows_of_all(const Array& result) {
    eval(result);
    return some_rows(result);
  }
};

TEST_F(Huge, Transfers) {
  std::vector<uint32_t> data(rows * columns);
  for (size_t i = 0; i < data.size(); i += 4099) data[i] = static_cast<uint32_t>(i);
  const Array x = asarray(data);
  EXPECT_EQ(sum(x).item<uint64_t>(), 4099 * (uint64_t{65596} * 65595 / 2));
  std::vector<uint32_t> back(data.size());
  x.download(std::as_writable_bytes(std::span(back)));
  EXPECT_EQ(std::memcmp(back.data(), data.data(), x.nbytes()), 0);
}

TEST_F(Huge, AnArchiveIsSavedAPieceAtATime) {
  const Array x = whole();
  EXPECT_TRUE(matches(some_rows(x), some_rows_on_host()));
  const std::string path = text("{}wgtensor_{}.npz", testing::TempDir(), getpid());
  restart_peak();
  const int64_t before = restart_peak();
  save_archive(path, {{"x", x}});
  EXPECT_LT(restart_peak() - before, x.nbytes() / 8);
  EXPECT_TRUE(matches(some_rows(load_archive(path).at("x")), some_rows_on_host()));
  std::filesystem::remove(path);
}

TEST_F(Huge, ElementwiseWorkReductionsAndProducts) {
  const Array x = whole();
  const Array sample = some_rows_on_host();
  EXPECT_TRUE(matches(some_rows_of_all(x * 2 + x[0]), sample * 2 + x[0].to_device(Device::host())));
  EXPECT_TRUE(holds(sum(x, all_axes, false, int64), {rows * columns / 16 * 120}));
  const Array few_columns = on_host(arange(rows, int32), some_rows(arange(columns, int32)));
  EXPECT_TRUE(matches(some_rows_of_all(sum(x, 0)), sum(few_columns, 0)));
  EXPECT_TRUE(matches(some_rows_of_all(softmax(x)), softmax(sample), 1e-6));
  const Array right = pattern(arange(columns, int32), arange(8, int32));
  EXPECT_TRUE(
      matches(some_rows_of_all(matmul(x, right)), matmul(sample, right.to_device(Device::host()))));
}

TEST_F(Huge, PermutationsJoinsSlicesAndGathers) {
  const Array x = whole();
  const Array sample = some_rows_on_host();
  const Array turned = copy(x.T());
  eval(turned);
  EXPECT_TRUE(matches(some_rows(turned.T()), sample));
  const Array joined = concat({x[Slice{9000}], x[Slice{0, 9000}]});
  eval(joined);
  EXPECT_TRUE(holds(sum(astype(joined[Slice{rows - 9000}] != x[Slice{0, 9000}], int32)), {0}));
  EXPECT_TRUE(matches(some_rows_of_all(copy(x[{Slice{}, Slice{1, {}, 3}}])),
                      sample[{Slice{}, Slice{1, {}, 3}}]));
  EXPECT_TRUE(matches(take(x, some_rows(arange(rows)), 0), sample));
}

TEST_F(Huge, WhatCannotBeWindowedIsRefusedAtOnceWithBothSizes) {
  EXPECT_ERROR(MemoryError, eval(sort(astype(arange(int64_t{1} << 26), float32))), "67108864",
               "134217728");
  const std::string largest =
      std::to_string(default_device().info().limits.max_buffer_bytes / 256 * 256);
  EXPECT_ERROR(MemoryError, eval(zeros(int64_t{1} << 40)), "4398046511104", largest);
}

}  // namespace
}  // namespace wgt::test
