#pragma once

#include <wgtensor/array.hpp>

namespace wgt::tools {

struct BenchOptions {
  std::vector<std::string> only;
  bool small = false;
};

using Inputs = std::vector<Array>;
using Indices = std::vector<Index>;

enum class Work : uint8_t { compute, upload, download };

struct BenchCase {
  std::string name;
  std::vector<Shape> shapes;  ///< Of the inputs, which are uniform on [-1, 1)
  Array (*run)(const Inputs& x);

  /// The host computes a sample of the result from these parts of the inputs. Empty means all.
  std::vector<Indices> sampled_inputs;
  Indices sampled_result;

  bool is_product = false;  ///< Rated in operations, not in bytes
  Dtype dtype = float32;
  bool exact = false;
  Work work = Work::compute;
};

/// A plain copy, against which the others are rated, and then the cases that the options select.
std::vector<BenchCase> select_cases(const BenchOptions& options, Device device);

struct Timing {
  std::string name;
  std::string shape;
  double milliseconds = 0;
  double bytes = 0;  ///< Of the inputs and the result, each counted once
  double flops = 0;
  std::string failure;

  double gigabytes_per_second() const { return bytes / milliseconds / 1e6; }
  double teraflops_per_second() const { return flops / milliseconds / 1e9; }
};

/// Checks the case's result, and then times it through the public API.
Timing measure(const BenchCase& bench_case, Device device);

}  // namespace wgt::tools
