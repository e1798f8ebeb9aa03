#include "core/element.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace wgt {
namespace {

static_assert(std::endian::native == std::endian::little, "WebGPU buffers are little-endian");

constexpr double infinity = std::numeric_limits<double>::infinity();

template <class T>
T load(const std::byte* source) {
  T value;
  std::memcpy(&value, source, sizeof value);
  return value;
}

template <class T>
void store(T value, std::byte* destination) {
  std::memcpy(destination, &value, sizeof value);
}

/// A 16-bit IEEE format.
class HalfFormat {
 public:
  explicit HalfFormat(Dtype dtype)
      : fraction_bits_(precision_of(dtype) - 1),
        min_exponent_(2 - (1 << (14 - fraction_bits_))),
        infinity_bits_(0x7fff >> fraction_bits_ << fraction_bits_) {}

  double decode(uint16_t bits) const {
    const int magnitude = bits & 0x7fff;
    if (magnitude > infinity_bits_) return std::numeric_limits<double>::quiet_NaN();
    const int binade = std::max((magnitude >> fraction_bits_) - 1, 0);
    const double value = magnitude == infinity_bits_
                             ? infinity
                             : std::ldexp(magnitude - (binade << fraction_bits_),
                                          binade + min_exponent_ - fraction_bits_);
    return bits < 0x8000 ? value : -value;
  }

  uint16_t encode(double value) const {
    if (std::isnan(value)) return static_cast<uint16_t>(infinity_bits_ | 1 << (fraction_bits_ - 1));
    int magnitude = infinity_bits_;
    if (std::isfinite(value)) {
      const int exponent = std::max(std::ilogb(value), min_exponent_);
      const double steps = std::nearbyint(std::ldexp(std::abs(value), fraction_bits_ - exponent));
      // A significand that rounds up to the next power of two carries into the exponent.
      magnitude = std::min(((exponent - min_exponent_) << fraction_bits_) + static_cast<int>(steps),
                           infinity_bits_);
    }
    return static_cast<uint16_t>(magnitude | (std::signbit(value) ? 0x8000 : 0));
  }

 private:
  int fraction_bits_;
  int min_exponent_;
  int infinity_bits_;
};

/// Not through `real()`, which would round a large integer twice.
float to_float(const Scalar& value) {
  if (value.kind() >= Kind::floating || value.is_wide_integer()) {
    return static_cast<float>(value.real());
  }
  if (value.kind() == Kind::signed_integer) {
    return static_cast<float>(static_cast<int64_t>(value.bits()));
  }
  return static_cast<float>(value.bits());
}

/// A double that rounds to a half type as the value itself does.
double rounded_to_odd(const Scalar& value) {
  if (value.kind() >= Kind::floating || value.is_wide_integer() ||
      std::abs(value.real()) < 0x1p53) {
    return value.real();
  }
  const uint64_t size = value.real() < 0 ? -value.bits() : value.bits();
  return std::copysign(static_cast<double>(size >> 11 | (size % 2048 != 0 ? 1 : 0)) * 2048,
                       value.real());
}

uint64_t to_integer_bits(const Scalar& value, Dtype dtype) {
  if (value.kind() < Kind::floating) return value.bits();
  const double real = value.real();
  if (std::isnan(real)) return 0;
  if (real <= lowest_value(dtype).real()) return lowest_value(dtype).bits();
  if (real >= highest_value(dtype).real()) return highest_value(dtype).bits();
  return real < 0 ? static_cast<uint64_t>(static_cast<int64_t>(real)) : static_cast<uint64_t>(real);
}

}  // namespace

Scalar read_element(Dtype dtype, const std::byte* source) {
  switch (dtype) {
    case bool_: return load<uint8_t>(source) != 0;
    case int8: return load<int8_t>(source);
    case int16: return load<int16_t>(source);
    case int32: return load<int32_t>(source);
    case int64: return load<int64_t>(source);
    case uint8: return load<uint8_t>(source);
    case uint16: return load<uint16_t>(source);
    case uint32: return load<uint32_t>(source);
    case uint64: return load<uint64_t>(source);
    case float16:
    case bfloat16: return HalfFormat(dtype).decode(load<uint16_t>(source));
    case float32: return load<float>(source);
    case float64: return load<double>(source);
    case complex64: return Scalar::complex(load<float>(source), load<float>(source + 4));
    case complex128: break;
  }
  return Scalar::complex(load<double>(source), load<double>(source + 8));
}

void write_element(Dtype dtype, const Scalar& value, std::byte* destination) {
  switch (dtype) {
    case bool_: store<uint8_t>(value.real() != 0 || value.imag() != 0 ? 1 : 0, destination); break;
    case float16:
    case bfloat16: store(HalfFormat(dtype).encode(rounded_to_odd(value)), destination); break;
    case float32: store(to_float(value), destination); break;
    case float64: store(value.real(), destination); break;
    case complex64:
      store(std::array{to_float(value), static_cast<float>(value.imag())}, destination);
      break;
    case complex128: store(std::array{value.real(), value.imag()}, destination); break;
    default: {
      const uint64_t bits = to_integer_bits(value, dtype);
      std::memcpy(destination, &bits, static_cast<size_t>(itemsize(dtype)));
    }
  }
}

ElementBytes encode_element(Dtype dtype, const Scalar& value) {
  ElementBytes bytes{};
  write_element(dtype, value, bytes.data());
  return bytes;
}

Scalar convert(const Scalar& value, Dtype dtype) {
  return read_element(dtype, encode_element(dtype, value).data());
}

bool fits(const Scalar& value, Dtype dtype) {
  if (value.imag() != 0 && !is_complex(dtype)) return false;
  if (!is_integer(kind_of(dtype))) return true;
  if (value.is_wide_integer()) return false;
  if (value.kind() >= Kind::floating) {
    const double whole = std::trunc(value.real());
    return whole >= lowest_value(dtype).real() && whole < std::ldexp(1.0, precision_of(dtype));
  }
  const Scalar held = convert(value, dtype);
  return held.bits() == value.bits() && (held.real() < 0) == (value.real() < 0);
}

Scalar lowest_value(Dtype dtype) {
  if (is_floating(dtype)) return -infinity;
  if (kind_of(dtype) != Kind::signed_integer) return 0;
  return static_cast<int64_t>(~highest_value(dtype).bits());
}

Scalar highest_value(Dtype dtype) {
  if (is_floating(dtype)) return infinity;
  return UINT64_MAX >> (64 - precision_of(dtype));
}

}  // namespace wgt
