// The inverse functions and tanh follow Kahan, "Branch Cuts for Complex Elementary Functions".

#include "ops/complex.hpp"

#include <cmath>
#include <numbers>

#include "core/text.hpp"
#include "device/tape.hpp"
#include "wgtensor/elementwise.hpp"
#include "wgtensor/error.hpp"
#include "wgtensor/manipulation.hpp"

namespace wgt::ops {
namespace {

using std::numbers::ln10;
using std::numbers::ln2;
using std::numbers::pi;

/// Past this, 1 is nothing beside a number, even in float64.
constexpr double large = 1e9;

struct Parts {
  Array re;
  Array im;
};

Parts parts_of(const Array& z) { return {real(z), imag(z)}; }
Parts swapped(const Parts& z) { return {z.im, z.re}; }
Array larger_part(const Parts& z) { return maximum(abs(z.re), abs(z.im)); }
Array has_infinity(const Parts& z) { return isinf(z.re) || isinf(z.im); }

/// An exponential is split here, since it may overflow where its product with a sine does not.
double exp_limit(const Array& x) { return x.dtype() == float32 ? 80 : 700; }
Array exp_beyond_limit(const Array& x) { return exp(maximum(x - exp_limit(x), 0)); }

// Smith's method, which squares nothing. The halving keeps its sums finite.
Parts quotient(const Parts& z, const Parts& w) {
  const Array size = larger_part(w);
  const Array scale = where(size > 1, 0.5, constant({}, 1, size.dtype(), size.device()));
  const Array is_flat = abs(w.re) >= abs(w.im);
  const Array major = where(is_flat, w.re, w.im) * scale;
  const Array minor = where(is_flat, w.im, w.re) * scale;
  const Array a = where(is_flat, z.re, z.im) * scale;
  const Array b = where(is_flat, z.im, z.re) * scale;
  const Array ratio = minor / major;
  const Array divisor = major + minor * ratio;
  const Array crossed = where(is_flat, b - a * ratio, a * ratio - b);
  const Array by_zero = size == 0;
  return {where(by_zero, z.re, a + b * ratio) / where(by_zero, size, divisor),
          where(by_zero, z.im, crossed) / where(by_zero, size, divisor)};
}

Parts square_root(const Parts& z) {
  // Scaled by an even power of two, so that the sum neither overflows nor vanishes.
  const Array is_large = larger_part(z) > 1;
  const Array a = where(is_large, z.re * 0.125, z.re * 2);
  const Array root = sqrt(abs(a) + hypot(a, where(is_large, z.im * 0.125, z.im * 2)));
  const Array major = where(is_large, root * 2, root * 0.5);
  const Array minor = where(major == 0, major, abs(z.im) / (major * 2));
  const Array is_upright = isinf(z.im);
  return {where(is_upright, INFINITY, where(z.re < 0, minor, major)),
          where(is_upright, z.im, copysign(where(z.re < 0, major, minor), z.im))};
}

Parts exponential(const Parts& z) {
  const Array size = exp(minimum(z.re, exp_limit(z.re)));
  const Array rest = exp_beyond_limit(z.re);
  const Array has_no_angle = isinf(z.re) && !isfinite(z.im);
  return {where(has_no_angle, size * rest, size * cos(z.im) * rest),
          where(z.im == 0, z.im, where(has_no_angle && z.re < 0, 0, size * sin(z.im) * rest))};
}

Parts exponential_less_one(const Parts& z) {
  const Parts whole = exponential(z);
  const Array near_zero = expm1(z.re) * cos(z.im) - 2 * square(sin(z.im * 0.5)) + 0;
  return {where(abs(z.re) < 1, near_zero, whole.re - 1), whole.im};
}

Array log_of_size(const Parts& z) {
  const Array major = larger_part(z);
  const Array ratio = where(major == 0, major, minimum(abs(z.re), abs(z.im)) / major);
  return where(has_infinity(z), INFINITY, log(major) + 0.5 * log1p(square(ratio)));
}

Parts logarithm(const Parts& z, double factor = 1) {
  return {log_of_size(z) * factor, atan2(z.im, z.re) * factor};
}

Parts logarithm_of_one_plus(const Parts& z) {
  const Parts whole = logarithm({z.re + 1, z.im});
  const Array near_zero = 0.5 * log1p(z.re * (z.re + 2) + square(z.im));
  return {where(larger_part(z) < 0.5, near_zero, whole.re), whole.im};
}

Parts power(const Array& z, const Array& w) {
  const Parts log_z = logarithm(parts_of(z));
  const Parts general = exponential(parts_of(w * make_complex(log_z.re, log_z.im)));
  const Array is_one = w == 0;
  const Array is_plain = is_one || (z == 0 && real(w) > 0);
  return {where(is_plain, is_one, general.re), where(is_plain, 0, general.im)};
}

/// `growth * wave * rest`, where an exact zero in either of the first two wins over NaN.
Array hyperbolic_term(const Array& growth, const Array& wave, const Array& rest) {
  const Array is_zero = growth == 0 || wave == 0;
  return where(is_zero, copysign(0, growth) * copysign(1, wave), growth * wave * rest);
}

Parts hyperbolic(const Parts& z, bool is_sine) {
  const Array bounded = clip(z.re, -exp_limit(z.re), exp_limit(z.re));
  const Array rest = exp_beyond_limit(abs(z.re));
  const Array first = is_sine ? sinh(bounded) : cosh(bounded);
  const Array second = is_sine ? cosh(bounded) : sinh(bounded);
  return {where(isinf(z.re) && !isfinite(z.im), INFINITY, hyperbolic_term(first, cos(z.im), rest)),
          hyperbolic_term(second, sin(z.im), rest)};
}

Parts hyperbolic_tangent(const Parts& z) {
  const Array t = tan(z.im);
  const Array s = sinh(clip(z.re, -20, 20));
  const Array secant_squared = 1 + square(t);
  const Array divisor = 1 + secant_squared * square(s);
  const Array is_far = abs(z.re) > 20 && (isinf(z.re) || isfinite(z.im));
  const Array far_im = where(isinf(z.re), 0, 4 * t / secant_squared * exp(-2 * abs(z.re)));
  const Array re =
      where(is_far, copysign(1, z.re), secant_squared * sqrt(1 + square(s)) * s / divisor);
  return {where(z.re == 0, z.re, re), where(z.im == 0, z.im, where(is_far, far_im, t / divisor))};
}

/// The inverse sine or cosine.
Parts arc(const Parts& z, bool is_sine) {
  const Parts p = square_root({1 - z.re, -z.im});
  const Parts q = square_root({1 + z.re, z.im});
  const Array is_large = larger_part(z) > large || has_infinity(z);
  const Array im =
      copysign(where(is_large, log_of_size(z) + ln2, asinh(p.re * q.im - p.im * q.re)), z.im);
  if (is_sine) {
    const Array across = where(is_large, abs(z.im), p.re * q.re - p.im * q.im);
    return {where(z.re == 0, z.re, atan2(z.re, across)), im};
  }
  const Array angle = where(is_large, atan2(abs(z.im), z.re), 2 * atan2(p.re, q.re));
  return {where(z.re == 0, pi / 2, angle), -im};
}

Parts area_cosine(const Parts& z) {
  const Parts angle = arc(z, false);
  return {abs(angle.im), copysign(angle.re, z.im)};
}

Parts area_tangent(const Parts& z) {
  const Array a = abs(z.re);
  const Array gap = hypot(1 - a, z.im);
  const Array at_pole = 0.5 * (log(hypot(2, z.im)) - log(gap));
  const Array near = where(a == 1, at_pole, 0.25 * log1p(4 * a / gap / gap));
  const Array far = where(has_infinity(z), 0, a / gap / gap);
  const Array is_large = larger_part(z) > large || has_infinity(z);
  const Array angle = where(is_large && !isnan(z.im), copysign(pi / 2, z.im),
                            0.5 * atan2(2 * z.im, (1 - a) * (1 + a) - square(z.im)));
  return {where(a == 0, z.re, copysign(where(is_large, far, near), z.re)), angle};
}

std::optional<Parts> parts_of_result(Op op, const Array& whole, const Array& other) {
  const Parts z = parts_of(whole);
  // For an odd function f with real coefficients, -i f(iz) swaps the parts before and after.
  switch (op) {
    case Op::subtract: return Parts{z.re - real(other), z.im - imag(other)};
    case Op::divide: return quotient(z, parts_of(other));
    case Op::pow: return power(whole, other);
    case Op::negative: return Parts{-z.re, -z.im};
    case Op::round: return Parts{round(z.re), round(z.im)};
    case Op::sqrt: return square_root(z);
    case Op::exp: return exponential(z);
    case Op::expm1: return exponential_less_one(z);
    case Op::log: return logarithm(z);
    case Op::log2: return logarithm(z, 1 / ln2);
    case Op::log10: return logarithm(z, 1 / ln10);
    case Op::log1p: return logarithm_of_one_plus(z);
    case Op::sinh: return hyperbolic(z, true);
    case Op::cosh: return hyperbolic(z, false);
    case Op::tanh: return hyperbolic_tangent(z);
    case Op::sin: return swapped(hyperbolic(swapped(z), true));
    case Op::cos: return hyperbolic({-z.im, z.re}, false);
    case Op::tan: return swapped(hyperbolic_tangent(swapped(z)));
    case Op::asin: return arc(z, true);
    case Op::acos: return arc(z, false);
    case Op::asinh: return swapped(arc(swapped(z), true));
    case Op::acosh: return area_cosine(z);
    case Op::atanh: return area_tangent(z);
    default: return std::nullopt;
  }
}

}  // namespace

Array make_complex(const Array& real, const Array& imaginary) {
  const std::vector<Array> parts = broadcast_arrays({real, imaginary});
  return apply_as_is(Op::make_complex, result_type(real.dtype(), complex64), {parts[0], parts[1]});
}

Array complex_form(std::string_view operation, Op op, const Array& z, const Array& w) {
  if (op == Op::abs) return hypot(real(z), imag(z));
  if (op == Op::equal) return real(z) == real(w) && imag(z) == imag(w);
  if (op == Op::not_equal) return real(z) != real(w) || imag(z) != imag(w);
  // A tape sees one step, since the special cases on the axes have the wrong slopes.
  const Array result = [&] {
    const device::Tape::Scope untaped(nullptr);
    const std::optional<Parts> parts = parts_of_result(op, z, w);
    if (!parts) throw DtypeError(text("{}: it is not defined for {}", operation, z.dtype()));
    return make_complex(parts->re, parts->im);
  }();
  if (device::Tape::is_recording()) {
    const auto input = [&](const Array& x) {
      return device::snapshot_of(broadcast_to(x, result.shape()));
    };
    device::Tape::note({.results = {device::snapshot_of(result)},
                        .inputs = {input(z), input(w)},
                        .kind = graph::NodeKind::elementwise,
                        .op = op});
  }
  return result;
}

Array complex_atan(const Array& z) {
  const auto turned = [](const Array& x) { return make_complex(imag(x), real(x)); };
  return turned(atanh(turned(z)));
}

}  // namespace wgt::ops
