#include <algorithm>
#include <wgtensor/error.hpp>

#include "case.hpp"

namespace wgt::bench {
namespace {

std::vector<Case> in_pairs(const std::vector<Case>& usual, const std::vector<Case>& larger,
                           std::string_view suffix) {
  std::vector<Case> cases;
  for (size_t i = 0; i < usual.size(); ++i) {
    cases.insert(cases.end(), {usual[i], larger[i]});
    cases.back().name += suffix;
  }
  return cases;
}

// clang-format off
/// The side of a square is `n`. Other sizes shrink with it.
std::vector<Case> table_cases(int64_t n, const DeviceInfo& device) {
  const int64_t shrink = 8192 / n;
  const Input square{{n, n}};
  const Input half{{n / 2, n / 2}};
  const Input half16{half.shape, float16};
  const Input eighth{{n / 8, n / 8}};
  const Input vector{n * n / 16};
  const Input heads{{8, std::max<int64_t>(16 / shrink, 2), 2048 / shrink, 64}, float16};
  const bool has_matrices = device.matrix.rows > 0;
  return {
    {"add", "add", {square, square}, {}, 0.28},
    {"tanh(a*b+c)*0.5", "chain", {square, square, square}, {}, 0.37},
    {"add a row", "add", {square, {n}}, {}, 0.19},
    {"sum, all", "sum", {square}, {}, 0.10},
    {"sum, axis 0", "sum", {square}, 0, 0.11},
    {"sum, axis 1", "sum", {square}, 1, 0.10},
    {"softmax", "softmax", {square}, 1, 0.20},
    {"softmax, short rows", "softmax", {{{n * n / 128, 128}}}, 1, 0.20},
    {"layer norm", "layer_norm", {{{n * n / 1024, 1024}}, {1024}, {1024}}, {}, 0.19},
    {"transpose", "permute", {square}, {1, 0}, 0.20},
    {"permute (0,2,3,1)", "permute", {{{64 / shrink, 64, 128 / shrink, 128}}}, {0, 2, 3, 1}, 0.21},
    {"matmul 1024", "matmul", {eighth, eighth}, {0, 0}, 0.075},
    {"matmul 4096", "matmul", {half, half}, {0, 0}, 3.0},
    {"matmul, float16", "matmul", {half16, half16}, {0, 0}, has_matrices ? 0.55 : 0},
    {"matrix x vector", "matmul", {square, {n}}, {0, 0}, 0.11},
    {"matmul, batched", "matmul", {{{128 / shrink, 512, 64}}, {{128 / shrink, 64, 512}}}, {0, 0}, 0.12},
    {"cumulative sum", "cumulative_sum", {vector}, 0, 0.05},
    {"sort", "sort", {vector}, {}, 0.5},
    {"conv 3x3", "conv", {{{32 / shrink, 64, 56, 56}}, {{64 / shrink, 64, 3, 3}}}, 1, 0.27},
    {"attention, float16", "attention", {heads, heads, heads}, {}, has_matrices ? 1.2 : 4.5},
    {"1000 adds", "many_adds", {{1024}, {1024}}, {}, 0.7},
    {"upload", "upload", {square}, {}, 35},
    {"download", "download", {square}, {}, 30},
  };
}

/// What few peers have.
std::vector<Case> feature_cases(int64_t n, const DeviceInfo& device) {
  const Input square{{n, n}};
  const Input half{{n / 2, n / 2}};
  std::vector<Case> cases{
    {"exact sum, all", "sum", {square}, {}, 0, true},
    {"exact sum, axis 0", "sum", {square}, 0, 0, true},
    {"exact matmul", "matmul", {half, half}, {0, 0}, 0, true},
    {"1000 writes", "many_writes", {{1024}, {1024}}},
    {"sin", "sin", {square}},
    {"add normal noise", "add_noise", {{{n / 2, n}}}},
    {"mask", "mask", {{n * n / 16}}},
  };
  if (device.has_float64) {
    cases.push_back({"float64 add", "add", {{square.shape, float64}, {square.shape, float64}}});
    cases.push_back({"float64 matmul", "matmul", {{half.shape, float64}, {half.shape, float64}}, {0, 0}});
  }
  return cases;
}

/// Pairs, of which the second is ten times the work of the first.
std::vector<Case> scaling_cases(int64_t n) {
  const auto sized = [n](int64_t times) -> std::vector<Case> {
    const Input matrix{{times * n / 2, n}};
    const Input rows{{times * n * n / 2048, 1024}};
    const Input heads{{times, 16, n / 4, 64}};
    return {
      {"add", "add", {matrix, matrix}},
      {"sum, axis 0", "sum", {matrix}, 0},
      {"softmax", "softmax", {matrix}, 1},
      {"transpose", "permute", {matrix}, {1, 0}},
      {"cumulative sum", "cumulative_sum", {matrix}, 0},
      {"sort", "sort", {matrix}},
      {"take", "take", {rows, {rows.shape[0], int32, rows.shape[0]}}},
      {"scatter_add", "scatter_add", {rows, {rows.shape[0], int32, rows.shape[0]}}, rows.shape[0]},
      {"matmul", "matmul", {matrix, {{n, n / 8}}}, {0, 0}},
      {"conv", "conv", {{{times * n / 128, 64, 56, 56}}, {{64, 64, 3, 3}}}, 1},
      {"attention", "attention", {heads, heads, heads}},
    };
  };
  return in_pairs(sized(1), sized(10), ", 10 times");
}

/// Pairs, of which the second nearly fills the largest buffer, or 20 GiB.
std::vector<Case> huge_cases(int64_t n, const DeviceInfo& device) {
  const auto sized = [n](int64_t rows) -> std::vector<Case> {
    const Input matrix{{rows, n}};
    return {
      {"add", "add", {matrix, matrix}},
      {"sum, axis 0", "sum", {matrix}, 0},
      {"sum, axis 1", "sum", {matrix}, 1},
      {"softmax", "softmax", {matrix}, 1},
      {"transpose", "permute", {matrix}, {1, 0}},
      {"concat", "copy", {matrix}},
      {"stepped view", "stepped", {matrix}, 2},
      {"take rows", "take", {matrix, {n, int32, rows}}},
      {"matmul", "matmul", {matrix, {{n, n / 16}}}, {0, 0}},
      {"upload", "upload", {matrix}},
      {"download", "download", {matrix}},
    };
  };
  const int64_t bytes = std::min(device.limits.max_buffer_bytes, 80 * n * n * 4);
  return in_pairs(sized(n), sized(bytes / 4 / n / 128 * 128), ", huge");
}
// clang-format on

std::vector<Case> suite_of(const Options& options, int64_t n, const DeviceInfo& device) {
  if (options.suite == "sweep") return sweep_cases(options.seed, n * n);
  if (options.suite == "scaling") return scaling_cases(options.small ? n / 4 : n);
  if (options.suite == "huge") return huge_cases(options.small ? n / 4 : n, device);
  return options.suite == "features" ? feature_cases(n, device) : table_cases(n, device);
}

}  // namespace

std::vector<Case> select_cases(const Options& options, const DeviceInfo& device) {
  const int64_t n = options.small ? 512 : 8192;
  const std::vector<Case> cases = suite_of(options, n, device);
  std::vector<Case> selected{{"copy", "copy", {{{n, n}}}}};
  for (const std::string& part :
       options.only.empty() ? std::vector<std::string>(1) : options.only) {
    const auto matches = [&](const Case& one) { return one.name.find(part) != std::string::npos; };
    if (std::ranges::none_of(cases, matches)) {
      throw ValueError("no case of this suite has \"" + part + "\" in its name");
    }
    std::ranges::copy_if(cases, std::back_inserter(selected), matches);
  }
  return selected;
}

}  // namespace wgt::bench
