// Functions that give the same bits everywhere, because they use only integer operations and the
// separately rounded `add`, `sub` and `mul`. The host compiles this same text as C++, so it keeps
// to what both languages share: see portable.hpp.

const sign_mask = 0x80000000u;
const infinity_bits = 0x7f800000u;
const nan_bits = 0x7fc00000u;
const min_normal_bits = 0x00800000u;

// A call is never a constant expression, in which WGSL forbids infinities and NaN.
fn from_bits(bits: u32) -> f32 {
  return bitcast<f32>(bits);
}

// Specials are told apart by their bits, since a compiler may assume that floats are finite.
fn magnitude_bits(x: f32) -> u32 {
  return bitcast<u32>(x) & ~sign_mask;
}

fn sign_bits(x: f32) -> u32 {
  return bitcast<u32>(x) & sign_mask;
}

fn is_nan(x: f32) -> bool {
  return magnitude_bits(x) > infinity_bits;
}

fn flip_sign(x: f32, mask: u32) -> f32 {
  return bitcast<f32>(bitcast<u32>(x) ^ mask);
}

fn significand(x: f32) -> u32 {
  return (bitcast<u32>(x) & 0x7fffffu) | min_normal_bits;
}

fn biased_exponent(x: f32) -> i32 {
  return i32(magnitude_bits(x) >> 23u);
}

fn multiply_high(a: u32, b: u32) -> u32 {
  let low = (a & 0xffffu) * (b & 0xffffu);
  let middle = (a >> 16u) * (b & 0xffffu) + (low >> 16u);
  let other_middle = (a & 0xffffu) * (b >> 16u) + (middle & 0xffffu);
  return (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other_middle >> 16u);
}

// One step of Horner's rule.
fn horner(higher: f32, x: f32, coefficient: f32) -> f32 {
  return add(mul(higher, x), coefficient);
}

// A pair holds a value as x + y, where y is the part that rounding x lost. This is exact when `a`
// is a multiple of the last place of `b`, as it is when it is the larger.
fn pair_sum(a: f32, b: f32) -> vec2f {
  let sum = add(a, b);
  return vec2f(sum, sub(b, sub(sum, a)));
}

fn pair_add(larger: vec2f, smaller: vec2f) -> vec2f {
  let sum = pair_sum(larger.x, smaller.x);
  return pair_sum(sum.x, add(sum.y, add(larger.y, smaller.y)));
}

fn high_half(x: f32) -> f32 {
  return bitcast<f32>(bitcast<u32>(x) & 0xfffff000u);
}

// Halves of a significand multiply exactly. `fma` would be shorter, but it may round twice.
fn pair_multiply(a: vec2f, b: vec2f) -> vec2f {
  let a_high = high_half(a.x);
  let b_high = high_half(b.x);
  let a_low = sub(a.x, a_high);
  let b_low = sub(b.x, b_high);
  let product = mul(a.x, b.x);
  var lost = sub(mul(a_high, b_high), product);
  lost = add(lost, mul(a_high, b_low));
  lost = add(lost, mul(a_low, b_high));
  lost = add(lost, mul(a_low, b_low));
  return pair_sum(product, add(lost, add(mul(a.x, b.y), mul(a.y, b.x))));
}

// Adding 1.5 * 2^23 rounds a small value to an integer, and leaves that integer in the low bits.
const integer_shift = 12582912.0f;

fn shifted_integer(shifted: f32) -> i32 {
  return bitcast<i32>(shifted) - 0x4b400000;
}

const log2_e = 1.44269504f;
// The high part has 15 bits, so its product with any exponent is exact.
const ln2_high = 0x1.62e4p-1f;
const ln2_low = 0x1.7f7d1cp-20f;
// Past this, exp is 0 or infinite.
const exp_limit = 104.0f;

// x * 2^power for a positive x, flushed to zero or raised to infinity outside the normal range.
fn scale_by_power(x: f32, power: i32) -> f32 {
  let bits = bitcast<u32>(x) + (u32(power) << 23u);
  let exponent = biased_exponent(x) + power;
  return bitcast<f32>(select(select(bits, infinity_bits, exponent > 254), 0u, exponent < 1));
}

fn exp_of_pair(x: vec2f) -> f32 {
  let bounded = clamp(x.x, -exp_limit, exp_limit);
  let shifted = add(mul(bounded, log2_e), integer_shift);
  let n = sub(shifted, integer_shift);
  let r = pair_sum(sub(bounded, mul(n, ln2_high)), sub(x.y, mul(n, ln2_low)));
  var series = horner(1.0f / 5040.0f, r.x, 1.0f / 720.0f);
  series = horner(series, r.x, 1.0f / 120.0f);
  series = horner(series, r.x, 1.0f / 24.0f);
  series = horner(series, r.x, 1.0f / 6.0f);
  series = horner(series, r.x, 0.5f);
  let head = pair_sum(1.0f, r.x);
  let tail = horner(mul(r.x, r.x), series, add(head.y, r.y));
  return scale_by_power(add(head.x, tail), shifted_integer(shifted));
}

fn portable_exp(x: f32) -> f32 {
  return select(exp_of_pair(vec2f(x, 0.0f)), x, is_nan(x));
}

// A positive normal number as x * 2^y, with x between sqrt(1/2) and sqrt(2).
fn split_for_log(x: f32) -> vec2f {
  let exponent = bitcast<i32>(bitcast<u32>(x) - 0x3f3504f3u) >> 23u;
  return vec2f(bitcast<f32>(bitcast<u32>(x) - (u32(exponent) << 23u)), f32(exponent));
}

// The hardware logarithm has only an absolute bound, so it loses every digit near 1.
fn portable_log(x: f32) -> f32 {
  let parts = split_for_log(x);
  let f = sub(parts.x, 1.0f);
  let square = mul(f, f);
  // A least-squares fit of (log(1 + f) - f + f^2 / 2) / f^3 at Chebyshev nodes.
  var fit = horner(0.07149754f, f, -0.11571201f);
  fit = horner(fit, f, 0.11661511f);
  fit = horner(fit, f, -0.124110505f);
  fit = horner(fit, f, 0.14249937f);
  fit = horner(fit, f, -0.1666848f);
  fit = horner(fit, f, 0.20000708f);
  fit = horner(fit, f, -0.2499999f);
  fit = horner(fit, f, 0.3333333f);
  let tail = horner(square, -0.5f, horner(mul(square, f), fit, mul(parts.y, ln2_low)));
  let finite = horner(parts.y, ln2_high, add(f, tail));
  let bits = bitcast<u32>(x);
  var result = select(bitcast<u32>(finite), infinity_bits, bits == infinity_bits);
  result = select(result, nan_bits, bits > infinity_bits);
  return bitcast<f32>(select(result, sign_mask | infinity_bits, biased_exponent(x) == 0));
}

// An angle as the pair (x, y) within pi / 4 of zero, plus z quarter turns.
fn reduce_small_angle(angle: f32) -> vec3f {
  let n = sub(add(mul(angle, 0.63661977f), integer_shift), integer_shift);
  // pi / 2 in pieces of 16 bits, whose products with n below 256 are exact.
  let first = pair_sum(sub(angle, mul(n, 0x1.922p0f)), mul(n, 0x1.2aeep-18f));
  let second = pair_sum(first.x, mul(n, 0x1.e974p-35f));
  return vec3f(second.x, horner(n, -0x1.1a6264p-54f, add(first.y, second.y)), n);
}

// The 32 bits of 2 / pi that start `position` bits after the place of 2^31.
fn two_over_pi_bits(position: u32) -> u32 {
  var words = array(0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u,
                    0x3c439041u, 0xfe5163abu);
  let shift = position & 31u;
  return (words[position >> 5u] << shift) | ((words[(position >> 5u) + 1u] >> 1u) >> (31u - shift));
}

// Payne and Hanek's method: higher bits of 2 / pi would only add whole turns, so 96 are enough.
fn reduce_large_angle(angle: f32) -> vec3f {
  let m = significand(angle);
  let position = u32(biased_exponent(angle) - 120);
  let middle = two_over_pi_bits(position + 32u);
  let low = m * middle + multiply_high(m, two_over_pi_bits(position + 64u));
  let high = m * two_over_pi_bits(position) + multiply_high(m, middle) + u32(low < m * middle);
  let quarters = (high + 0x20000000u) >> 30u;
  let rest = high - (quarters << 30u);
  let head = pair_sum(mul(f32(bitcast<i32>(rest) >> 8u), 0x1p-22f),
                      mul(f32(((rest & 0xffu) << 16u) | (low >> 16u)), 0x1p-46f));
  let fraction = vec2f(head.x, horner(f32(low & 0xffffu), 0x1p-62f, head.y));
  let reduced = pair_multiply(fraction, vec2f(0x1.921fb6p0f, -0x1.777a5cp-25f));
  return vec3f(reduced.x, reduced.y, f32(quarters));
}

// The sine and the cosine of x, from those of what is left of |x| after some quarter turns.
fn turn_by_quarters(sine: f32, cosine: f32, quarters: u32, x: f32) -> vec2f {
  let swapped = (quarters & 1u) != 0u;
  let turned_sine =
      flip_sign(select(sine, cosine, swapped), ((quarters & 2u) << 30u) ^ sign_bits(x));
  let turned_cosine = flip_sign(select(cosine, sine, swapped), ((quarters + 1u) & 2u) << 30u);
  let finite = magnitude_bits(x) < infinity_bits;
  return vec2f(select(from_bits(nan_bits), turned_sine, finite),
               select(from_bits(nan_bits), turned_cosine, finite));
}

// The sine and the cosine. The hardware has no error bound beyond pi, and an absolute one within.
fn sine_and_cosine(x: f32) -> vec2f {
  let angle = bitcast<f32>(min(magnitude_bits(x), infinity_bits - 1u));
  var r = reduce_small_angle(min(angle, 400.0f));
  if (angle > 400.0f) {
    r = reduce_large_angle(angle);
  }
  let square = mul(r.x, r.x);
  var odd = horner(1.0f / 362880.0f, square, -1.0f / 5040.0f);
  odd = horner(odd, square, 1.0f / 120.0f);
  odd = horner(odd, square, -1.0f / 6.0f);
  var even = horner(-1.0f / 3628800.0f, square, 1.0f / 40320.0f);
  even = horner(even, square, -1.0f / 720.0f);
  even = horner(even, square, 1.0f / 24.0f);
  even = horner(even, square, -0.5f);
  let sine = add(r.x, horner(mul(r.x, square), odd, r.y));
  let cosine = add(1.0f, sub(mul(square, even), mul(r.x, r.y)));

  return turn_by_quarters(sine, cosine, u32(r.z), x);
}

// The first word of Threefry-2x32 with 20 rounds (Salmon and others, 2011). Unlike Philox it needs
// no wide multiply, which WGSL lacks.
fn threefry(counter: vec2u, key: vec2u) -> u32 {
  var keys = array(key.x, key.y, key.x ^ key.y ^ 0x1bd11bdau);
  var state = vec2u(counter.x + key.x, counter.y + key.y);
  for (var i = 0u; i < 5; i++) {  // unroll
    let rotations = select(0x18101d11u, 0x061a0f0du, (i & 1u) == 0u);
    for (var j = 0u; j < 4; j++) {  // unroll
      let rotation = (rotations >> (8u * j)) & 31u;
      state.x += state.y;
      state.y = ((state.y << rotation) | (state.y >> (32u - rotation))) ^ state.x;
    }
    state.x += keys[(i + 1u) % 3u];
    state.y += keys[(i + 2u) % 3u] + i + 1u;
  }
  return state.x;
}
