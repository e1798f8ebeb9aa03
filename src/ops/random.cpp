#include "wgtensor/random.hpp"

#include <numbers>

#include "core/text.hpp"
#include "ops/record.hpp"
#include "wgtensor/elementwise.hpp"
#include "wgtensor/error.hpp"

namespace wgt::random {

using namespace ops;

namespace {

/// A normal number takes two words. The second comes from the far half of the stream.
constexpr uint64_t far_half = uint64_t{1} << 63;

Array words_at(const Array& positions, uint64_t seed) {
  return apply_as_is(Op::random_bits, uint32,
                     {positions, constant({}, seed, uint64, positions.device())});
}

}  // namespace

Array Generator::next_positions(std::string_view operation, const Shape& shape, Dtype dtype) {
  check_shape(operation, shape);
  check_arithmetic(operation, dtype);
  if (!is_floating(dtype))
    throw DtypeError(text("{}: {} is not a floating dtype", operation, dtype));
  const Array positions = iota(shape, uint64, device_) + position_;
  position_ += positions.size();
  return positions;
}

Array Generator::uniform(const Shape& shape, Dtype dtype) {
  const Array words = words_at(next_positions("uniform", shape, dtype), seed_);
  // Only as many bits as the dtype holds, so that nothing rounds up to 1.
  const int64_t steps = int64_t{1} << precision_of(dtype);
  const Array step = floor_divide(words, (int64_t{1} << 32) / steps);
  return astype(step * (1.0 / static_cast<double>(steps)), dtype);
}

// Box and Muller's method.
Array Generator::normal(const Shape& shape, Dtype dtype) {
  const Array positions = next_positions("normal", shape, dtype);
  const Array radius = sqrt(log((words_at(positions, seed_) + 0.5) * 0x1p-32) * -2);
  const Array angle = words_at(positions + far_half, seed_) * (2 * std::numbers::pi * 0x1p-32);
  return astype(radius * cos(angle), dtype);
}

}  // namespace wgt::random
