#include "wgtensor/random.hpp"

#include <cmath>
#include <numbers>

#include "core/text.hpp"
#include "ops/record.hpp"
#include "wgtensor/elementwise.hpp"
#include "wgtensor/error.hpp"

namespace wgt::random {

using namespace ops;

namespace {

// A number that takes several words finds them in distant parts of the stream.
constexpr uint64_t far_half = uint64_t{1} << 63;
constexpr uint64_t next_quarter = uint64_t{1} << 62;

Array words_at(const Array& positions, uint64_t seed) {
  return apply_as_is(Op::random_bits, uint32,
                     {positions, constant({}, seed, uint64, positions.device())});
}

/// Uniform on [0, 1), from only as many bits as the dtype holds, so that nothing rounds up to 1.
Array fraction_at(const Array& positions, uint64_t seed, Dtype dtype) {
  Array bits = words_at(positions, seed);
  if (dtype == float64) {
    bits = apply_as_is(Op::join_words, uint64, {bits, words_at(positions + next_quarter, seed)});
  }
  const int precision = precision_of(dtype);
  return as(bits >> (8 * itemsize(bits.dtype()) - precision), dtype) * std::ldexp(1.0, -precision);
}

}  // namespace

Generator::Generator(uint64_t seed, Device device, uint64_t position)
    : seed_(seed), position_(constant({}, position, uint64, device)) {}

Generator::Generator(const Generator& other)
    : seed_(other.seed_), position_(device::snapshot_of(other.position_)) {}

uint64_t Generator::position() const {
  const graph::NodePtr node = position_.cell()->node();
  return node->kind == graph::NodeKind::constant
             ? read_element(uint64, node->constant.data()).bits()
             : position_.item<uint64_t>();
}

Array Generator::next_positions(std::string_view operation, const Shape& shape, Dtype dtype) {
  check_shape(operation, shape);
  check_arithmetic(operation, dtype, device());
  if (!is_floating(dtype)) {
    throw DtypeError(text("{}: {} is not a floating dtype", operation, dtype));
  }
  const Array positions = iota(shape, uint64, device()) + position_;
  // Until a compiled function has drawn, the host knows the position.
  const bool is_known = position_.cell()->node()->kind == graph::NodeKind::constant;
  const Array next = is_known ? constant({}, position() + positions.size(), uint64, device())
                              : position_ + positions.size();
  position_.cell()->replace(next.cell()->node());
  return positions;
}

Array Generator::uniform(const Shape& shape, Dtype dtype) {
  return fraction_at(next_positions("uniform", shape, dtype), seed_, dtype);
}

// Box and Muller's method.
Array Generator::normal(const Shape& shape, Dtype dtype) {
  const Array positions = next_positions("normal", shape, dtype);
  const Dtype working = result_type(dtype, float32);
  const Array radius = sqrt(log(1 - fraction_at(positions, seed_, working)) * -2);
  return astype(
      radius * cos(fraction_at(positions + far_half, seed_, working) * (2 * std::numbers::pi)),
      dtype);
}

}  // namespace wgt::random
