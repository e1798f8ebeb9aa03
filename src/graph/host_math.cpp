#include "graph/host_math.hpp"

#include <cmath>

#include "graph/portable.hpp"

namespace wgt::graph {

double floored_remainder(Reals x) {
  const double rest = std::fmod(x.a, x.b);
  const bool wraps = rest != 0 && (rest < 0) != (x.b < 0);
  return std::copysign(wraps ? rest + x.b : rest, x.b);
}

double floored_quotient(Reals x) {
  if (x.b == 0 || std::isinf(x.a) || std::isinf(x.b)) return x.a / x.b;
  const double rest = std::fmod(x.a, x.b);
  const bool wraps = rest != 0 && (rest < 0) != (x.b < 0);
  return std::copysign(std::nearbyint((x.a - rest) / x.b) - (wraps ? 1 : 0), x.a / x.b);
}

uint64_t floored_quotient(Integers x) {
  if (x.b == 0) return 0;
  if (!x.is_signed) return x.a / x.b;
  const auto a = static_cast<int64_t>(x.a);
  const auto b = static_cast<int64_t>(x.b);
  if (b == -1) return -x.a;  // INT64_MIN / -1 would trap.
  return static_cast<uint64_t>(a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0));
}

uint64_t integer_power(Integers x) {
  if (x.is_less(x.b, 0) && x.a != 1 && x.a != UINT64_MAX) return 0;
  uint64_t result = 1;
  for (; x.b != 0; x.b >>= 1, x.a *= x.a) {
    if ((x.b & 1) != 0) result *= x.a;
  }
  return result;
}

double least(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return a + b;
  return a < b || (a == b && std::signbit(a)) ? a : b;
}

double sort_key(Reals x) {
  if (std::isnan(x.a)) return 0;
  const double magnitude = std::bit_cast<uint32_t>(static_cast<float>(std::abs(x.a)));
  return portable::sign_mask + std::copysign(magnitude, x.a);
}

uint64_t shifted_right(Integers x) {
  const uint64_t fill = x.is_less(x.a, 0) ? UINT64_MAX : 0;
  return (x.b < 64 ? (x.a ^ fill) >> x.b : 0) ^ fill;
}

double log_of_summed_exps(Reals x) {
  const double gap = x.a == x.b ? 0 : std::abs(x.a - x.b);
  return std::max(x.a, x.b) + std::log1p(std::exp(-gap));
}

Scalar complex_sum(const Scalar& a, const Scalar& b) {
  return Scalar::complex(a.real() + b.real(), a.imag() + b.imag());
}

Scalar complex_product(const Scalar& a, const Scalar& b) {
  return Scalar::complex(a.real() * b.real() - a.imag() * b.imag(),
                         a.real() * b.imag() + a.imag() * b.real());
}

uint64_t random_word(Integers x) {
  const auto words = [](uint64_t bits) {
    return portable::vec2u(static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32));
  };
  return portable::threefry(words(x.a), words(x.b));
}

}  // namespace wgt::graph
