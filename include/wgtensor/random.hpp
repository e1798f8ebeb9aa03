#pragma once

#include "wgtensor/array.hpp"

namespace wgt::random {

/// A stream of random numbers in which the n-th depends only on the seed and on n, so neither the
/// shape of a draw nor how draws are split changes it. Not for cryptography.
class Generator {
 public:
  explicit Generator(uint64_t seed, Device device = default_device(), uint64_t position = 0);

  /// A copy goes on from the same place by itself.
  Generator(const Generator& other);
  Generator(Generator&&) noexcept = default;
  Generator& operator=(const Generator& other) { return *this = Generator(other); }
  Generator& operator=(Generator&&) noexcept = default;
  ~Generator() = default;

  uint64_t seed() const { return seed_; }
  /// How many numbers have been drawn.
  uint64_t position() const;
  Device device() const { return position_.device(); }

  /// Uniform on [0, 1).
  Array uniform(const Shape& shape, Dtype dtype = float32);

  /// Normal with mean 0 and variance 1.
  Array normal(const Shape& shape, Dtype dtype = float32);

 private:
  Array next_positions(std::string_view operation, const Shape& shape, Dtype dtype);

  uint64_t seed_;
  Array position_;  ///< An array, so that a compiled function advances it
};

}  // namespace wgt::random
