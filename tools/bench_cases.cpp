#include <algorithm>
#include <wgtensor/wgtensor.hpp>

#include "bench.hpp"

namespace wgt::tools {
namespace {

Array plain_copy(const Inputs& x) { return concat({x[0]}); }
Array sum_of_all(const Inputs& x) { return sum(x[0]); }
Array sum_of_columns(const Inputs& x) { return sum(x[0], 0); }
Array sum_of_rows(const Inputs& x) { return sum(x[0], 1); }
Array row_softmax(const Inputs& x) { return softmax(x[0]); }
Array reversed_axes(const Inputs& x) { return copy(x[0].T()); }
Array added(const Inputs& x) { return x[0] + x[1]; }
Array chain(const Inputs& x) { return tanh(x[0] * x[1] + x[2]) * 0.5; }
Array product(const Inputs& x) { return matmul(x[0], x[1]); }

Array running_sum(const Inputs& x) { return cumulative_sum(x[0], -1); }
Array noisy(const Inputs& x) {
  return x[0] + random::Generator(2, x[0].device()).normal(x[0].shape());
}
Array sorted(const Inputs& x) { return sort(x[0]); }

/// An index for each item of the first axis, in no order that a cache would like.
Array scrambled(const Array& x) {
  const int64_t count = x.shape()[0];
  return arange(count, uint32, x.device()) * 2654435761U % count;
}

Array histogram(const Inputs& x) {
  Array bins = zeros(1000, float32, x[0].device());
  scatter_add(bins, {scrambled(x[0]) % 1000}, x[0]);
  return bins;
}

Array layer_norm(const Inputs& x) {
  const Array centred = x[0] - mean(x[0], -1, true);
  return centred * rsqrt(mean(centred * centred, -1, true) + 1e-5) * x[1] + x[2];
}

Array thousand_adds(const Inputs& x) {
  Array total = x[0];
  for (int i = 0; i < 1000; ++i) total = total + x[1];
  return total;
}

Array thousand_writes(const Inputs& x) {
  const Array total = copy(x[0]);
  for (int i = 0; i < 1000; ++i) total += x[1];
  return total;
}

// clang-format off
std::vector<BenchCase> all_cases(bool small) {
  const int64_t shrink = small ? 16 : 1;
  const int64_t n = 8192 / shrink;
  const int64_t area = shrink * shrink;
  const Shape square{n, n};
  const Shape odd{n - 191, n + 5};  // No axis is a multiple of a vector or of a tile.
  const int64_t vector = (1 << 22) / area;
  const Shape half{n / 2, n / 2};

  const Slice some{.step = -509};
  const Indices rows{some};
  const Indices columns{ellipsis, some};
  const Indices corners{some, some};
  const Indices first_rows{Slice{0, 4}};
  const Indices last{Slice{-1}};
  const Indices first_columns{ellipsis, 1, 2, 0};

  return {
    {"copy", {square}, plain_copy, {rows}, rows},
    {"add", {square, square}, added, {rows, rows}, rows},
    {"add a row", {square, n}, added, {rows}, rows},
    {"tanh(a*b+c)*0.5", {square, square, square}, chain, {rows, rows, rows}, rows},
    {"sum, all", {square}, sum_of_all},
    {"sum, axis 0", {square}, sum_of_columns, {columns}, rows},
    {"sum, axis 1", {square}, sum_of_rows, {rows}, rows},
    {"softmax", {square}, row_softmax, {rows}, rows},
    {"softmax, short rows", {{524288 / area, 128}}, row_softmax, {rows}, rows},
    {"layer norm", {{65536 / area, 1024}, 1024, 1024}, layer_norm, {rows}, rows},
    {"transpose", {square}, reversed_axes, {columns}, rows},
    {"permute (0,2,3,1)", {{64 / shrink, 64, 128 / shrink, 128}},
     [](const Inputs& x) { return copy(permute_dims(x[0], {0, 2, 3, 1})); }, {last}, last},
    {"permute, reversed", {Shape::filled(small ? 10 : 15, 3)}, reversed_axes, {first_columns}, {0, 2, 1}},
    {"matrix x vector", {square, n}, product, {rows}, rows},
    {"matmul 1024", {{n / 8, n / 8}, {n / 8, n / 8}}, product, {rows, columns}, corners, true},
    {"matmul 4096", {half, half}, product, {rows, columns}, corners, true},
    {"matmul, batched", {{128 / shrink, 512, 64}, {128 / shrink, 64, 512}}, product, {last, last}, last, true},
    {"1000 adds", {1024, 1024}, thousand_adds},
    {"1000 writes", {1024, 1024}, thousand_writes},
    {.name = "upload", .shapes = {square}, .work = Work::upload},
    {.name = "download", .shapes = {square}, .work = Work::download},

    {"exact sum, all", {square}, sum_of_all, {}, {}, false, float32, true},
    {"exact sum, axis 0", {square}, sum_of_columns, {columns}, rows, false, float32, true},
    {"exact matmul 4096", {half, half}, product, {rows, columns}, corners, true, float32, true},

    {"add a row, odd", {odd, odd[1]}, added, {rows}, rows},
    {"sum, axis 0, odd", {odd}, sum_of_columns, {columns}, rows},
    {"sum, axis 1, odd", {odd}, sum_of_rows, {rows}, rows},
    {"softmax, odd", {{340000 / area, 197}}, row_softmax, {rows}, rows},
    {"softmax, 10 classes", {{6700000 / area, 10}}, row_softmax, {rows}, rows},
    {"softmax, long rows", {{1300 / area, 50257}}, row_softmax, {rows}, rows},
    {"softmax, axis 0", {square}, [](const Inputs& x) { return softmax(x[0], 0); }, {columns}, columns},
    {"transpose, odd", {odd}, reversed_axes, {columns}, rows},
    {"vector x matrix", {n, square}, product, {{}, columns}, rows},
    {"matmul, odd", {{n / 3, n / 3 + 1}, {n / 3 + 1, n / 3 + 3}}, product, {rows, columns}, corners, true},
    {"matmul, transposed", {half, half},
     [](const Inputs& x) { return matmul(x[0], x[1].T()); }, {rows, rows}, corners, true},
    {"matmul, 16 rows", {{16, n}, square}, product, {rows, columns}, corners, true},
    {"matmul, long inner", {{96, 64 * n}, {64 * n, 96}}, product, {rows, columns}, corners, true},
    {"matmul, small", {{128, 256}, {256, 128}}, product, {rows, columns}, corners, true},
    {"sin", {square}, [](const Inputs& x) { return sin(x[0]); }, {rows}, rows},
    {"atan2", {square, square}, [](const Inputs& x) { return atan2(x[0], x[1]); }, {rows, rows}, rows},
    {"add normal noise", {square}, noisy, {first_rows}, first_rows},
    {"argmax, axis 1", {square}, [](const Inputs& x) { return argmax(x[0], 1); }, {rows}, rows},
    {"var, axis 1", {square}, [](const Inputs& x) { return var(x[0], 1); }, {rows}, rows},
    {"float16 add", {square, square}, added, {rows, rows}, rows, false, float16},
    {"float16 softmax", {square}, row_softmax, {rows}, rows, false, float16},
    {"float64 add", {square, square}, added, {rows, rows}, rows, false, float64},
    {"float64 exp", {square}, [](const Inputs& x) { return exp(x[0]); }, {rows}, rows, false, float64},
    {"float64 matmul", {half, half}, product, {rows, columns}, corners, true, float64},
    {"cumulative sum", {vector}, running_sum},
    {"cumulative sum, odd", {vector + 1001}, running_sum},
    {"cumulative sum, rows", {square}, running_sum, {rows}, rows},
    {"cumulative sum, axis 0", {square}, [](const Inputs& x) { return cumulative_sum(x[0], 0); }, {columns}, columns},
    {"sort", {vector}, sorted},
    {"sort, rows", {{n / 2, 1000}}, sorted, {rows}, rows},
    {"take rows", {{32768 / area, 1024}}, [](const Inputs& x) { return take(x[0], scrambled(x[0]), 0); }, {columns}, columns},
    {"take elements", {vector}, [](const Inputs& x) { return take(x[0], scrambled(x[0])); }},
    {"mask", {vector}, [](const Inputs& x) { return gather(x[0], {x[0] > 0}); }},
    {"scatter_add", {vector / 4}, histogram},
    {"float16 matmul", {half, half}, product, {rows, columns}, corners, true, float16},
  };
}
// clang-format on

}  // namespace

std::vector<BenchCase> select_cases(const BenchOptions& options, Device device) {
  std::vector<BenchCase> cases = all_cases(options.small);
  if (!device.info().has_float64) {
    std::erase_if(cases, [](const BenchCase& one) { return one.dtype == float64; });
  }
  if (options.only.empty()) return cases;
  std::vector<BenchCase> selected{cases[0]};
  for (const std::string& part : options.only) {
    const auto matches = [&](const BenchCase& one) {
      return one.name.find(part) != std::string::npos;
    };
    if (std::ranges::none_of(cases, matches)) {
      throw ValueError("no case has \"" + part + "\" in its name");
    }
    std::copy_if(cases.begin() + 1, cases.end(), std::back_inserter(selected), matches);
  }
  return selected;
}

}  // namespace wgt::tools
