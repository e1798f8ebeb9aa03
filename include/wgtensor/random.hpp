#pragma once

#include "wgtensor/array.hpp"

namespace wgt::random {

/// A stream of random numbers in which the n-th depends only on the seed and on n, so neither the
/// shape of a draw nor how draws are split changes it. Not for cryptography.
class Generator {
 public:
  explicit Generator(uint64_t seed, Device device = default_device(), uint64_t position = 0)
      : seed_(seed), position_(position), device_(device) {}

  uint64_t seed() const { return seed_; }
  /// How many numbers have been drawn.
  uint64_t position() const { return position_; }
  Device device() const { return device_; }

  /// Uniform on [0, 1).
  Array uniform(const Shape& shape, Dtype dtype = float32);

  /// Normal with mean 0 and variance 1.
  Array normal(const Shape& shape, Dtype dtype = float32);

 private:
  Array next_positions(std::string_view operation, const Shape& shape, Dtype dtype);

  uint64_t seed_;
  uint64_t position_;
  Device device_;
};

}  // namespace wgt::random
