#pragma once

#include "wgtensor/array.hpp"

namespace wgt::random {

/// A stream of random numbers in which the n-th depends only on the seed and on n, so neither the
/// shape of a draw nor how draws are split changes it. Not for cryptography.
class Generator {
 public:
  explicit Generator(uint64_t seed, Device device = default_device())
      : seed_(seed), device_(device) {}

  /// Uniform on [0, 1).
  Array uniform(const Shape& shape, Dtype dtype = float32);

  /// Normal with mean 0 and variance 1.
  Array normal(const Shape& shape, Dtype dtype = float32);

 private:
  Array next_positions(std::string_view operation, const Shape& shape, Dtype dtype);

  uint64_t seed_;
  uint64_t position_ = 0;
  Device device_;
};

}  // namespace wgt::random
