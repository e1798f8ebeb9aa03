#pragma once

#include <wgtensor/array.hpp>

namespace wgt::bench {

/// Floats are uniform on [-1, 1), and integers on [0, `limit`).
struct Input {
  Shape shape;
  Dtype dtype = float32;
  int64_t limit = 50;
};

struct Case {
  std::string name;
  std::string program;
  std::vector<Input> inputs;
  Dims parameters;
  double target = 0;  ///< Milliseconds on an H100, if it has one
  bool exact = false;
};

struct Options {
  std::string suite = "table";
  uint64_t seed = 0;
  std::vector<std::string> only;
  bool small = false;
  bool runs_once = false;
  bool shows_kernels = false;
};

/// A plain copy, against which the others are rated, and then the cases that the options select.
std::vector<Case> select_cases(const Options& options, const DeviceInfo& device);

/// Shapes for every kernel family, drawn from a seed. The largest have about `elements`.
std::vector<Case> sweep_cases(uint64_t seed, int64_t elements);

}  // namespace wgt::bench
