// The float64 twins of what depends on float32's bits or precision. Any other function gets its
// twin by a change of types: see kernels/library.hpp. These need wgpu-native's f64 and u64.

alias Word_f64 = u64;

const infinity_bits_f64 = 0x7ff0000000000000lu;
const nan_bits_f64 = 0x7ff8000000000000lu;
const last_place_bias_f64 = 1075;

const least_normal_f64 = 2.2250738585072014e-308lf;
const greatest_finite_f64 = 1.7976931348623157e308lf;
const largest_power_f64 = 18446744073709551616.0lf;
const square_limit_f64 = 2.5822498780869086e120lf;  // 2^400
const rescue_f64 = 4.149515568880993e180lf;  // 2^600
const exp_limit_f64 = 746.0lf;

// The high part has 32 bits, so its product with any exponent is exact.
const ln2_high_f64 = 0.6931471806019545lf;
const ln2_low_f64 = -4.2009150726810846e-11lf;
const two_thirds_f64 = vec2<f64>(0.6666666666666666, 3.700743415417188e-17);
const log2_e_pair_f64 = vec2<f64>(1.4426950408889634, 2.0355273740931033e-17);
const log10_e_pair_f64 = vec2<f64>(0.4342944819032518, 1.098319650216765e-17);
const quarter_pi_f64 = vec2<f64>(0.7853981633974483, 3.061616997868383e-17);

const log_terms_f64 = 12u;
const exp_terms_f64 = 14u;
const sinh_terms_f64 = 8u;
const atan_terms_f64 = 26u;

// Between operations a float64 is held as its two words, which needs no feature.
fn to_double(words: vec2u) -> f64 {
  return bitcast<f64>((u64(words.y) << 32u) | u64(words.x));
}

fn from_double(x: f64) -> vec2u {
  let bits = bitcast<u64>(x);
  return vec2u(u32(bits & 0xfffffffflu), u32(bits >> 32u));
}

fn to_doubles(words: vec4u) -> vec2<f64> {
  return vec2(to_double(words.xy), to_double(words.zw));
}

fn from_doubles(z: vec2<f64>) -> vec4u {
  return vec4u(from_double(z.x), from_double(z.y));
}

fn add_f64(a: f64, b: f64) -> f64 {
  return fma(a, f64(params.one), b);
}

fn sub_f64(a: f64, b: f64) -> f64 {
  return fma(b, f64(params.minus_one), a);
}

fn mul_f64(a: f64, b: f64) -> f64 {
  return fma(a, b, f64(params.negative_zero));
}

fn divide_f64(a: f64, b: f64) -> f64 {
  return a / b;
}

fn from_bits_f64(bits: u64) -> f64 {
  return bitcast<f64>(bits);
}

fn magnitude_bits_f64(x: f64) -> u64 {
  return bitcast<u64>(x) & 0x7ffffffffffffffflu;
}

fn sign_bits_f64(x: f64) -> u32 {
  return from_double(x).y & sign_mask;
}

fn flip_sign_f64(x: f64, mask: u32) -> f64 {
  return to_double(from_double(x) ^ vec2u(0u, mask));
}

fn biased_exponent_f64(x: f64) -> i32 {
  return i32((from_double(x).y >> 20u) & 0x7ffu);
}

fn significand_f64(x: f64) -> u64 {
  return (bitcast<u64>(x) & 0xffffffffffffflu) | 0x10000000000000lu;
}

fn high_half_f64(x: f64) -> f64 {
  return to_double(from_double(x) & vec2u(0xf8000000u, 0xffffffffu));
}

fn rank_f64(x: f64) -> i64 {
  let magnitude = i64(magnitude_bits_f64(x));
  return select(magnitude, -magnitude, is_negative_f64(x));
}

fn minimum_f64(a: f64, b: f64) -> f64 {
  let is_first = less_f64(a, b) | (equal_f64(a, b) & is_negative_f64(a));
  return select(b, a, is_first | is_nan_f64(a));
}

fn maximum_f64(a: f64, b: f64) -> f64 {
  return negate_f64(minimum_f64(negate_f64(a), negate_f64(b)));
}

fn lift_subnormal_f64(x: f64) -> f64 {
  return select(x, copy_sign_f64(least_normal_f64, x),
                is_zero_f64(x) & (magnitude_bits_f64(x) != 0));
}

// Mesa's `round` takes 1.5 to 1 in float64. Beside 2^52 there is no room for a fraction.
fn nearest_integer_f64(x: f64) -> f64 {
  let shift = 4503599627370496.0lf;
  return select(x, sub_f64(add_f64(abs_f64(x), shift), shift), abs_f64(x) < shift);
}

fn sqrt_f64(x: f64) -> f64 {
  let root = nan_unless_f64(select(x, sqrt(x), is_finite_f64(x)), !is_negative_f64(x));
  return select(root, copy_sign_f64(0.0lf, x), is_zero_f64(x));
}

fn rsqrt_f64(x: f64) -> f64 {
  return divide_f64(f64(params.one), sqrt_f64(x));
}

fn scale_by_power_f64(x: f64, power: i32) -> f64 {
  let scaled = to_double(from_double(x) + vec2u(0u, u32(power) << 20u));
  let exponent = biased_exponent_f64(x) + power;
  return select(select(scaled, from_bits_f64(infinity_bits_f64), exponent > 2046), 0.0lf,
                exponent < 1);
}

fn exp_of_pair_f64(x: vec2<f64>) -> f64 {
  let bounded = clamp(x.x, -exp_limit_f64, exp_limit_f64);
  let n = round(bounded * log2_e_pair_f64.x);
  let r = pair_sum_f64(sub_f64(bounded, n * ln2_high_f64), sub_f64(x.y, mul_f64(n, ln2_low_f64)));
  var series = 1.0lf;
  for (var i = 0u; i < 12; i++) {  // unroll
    const k = 14u - i;
    series = fma(r.x * (1.0lf / f64(k)), series, 1.0lf);
  }
  let head = pair_sum_f64(1.0lf, r.x);
  let tail = horner_f64(r.x * r.x * 0.5lf, series, add_f64(head.y, r.y));
  return scale_by_power_f64(add_f64(head.x, tail), i32(n));
}

fn exp_f64(x: f64) -> f64 {
  return select(exp_of_pair_f64(vec2(x, 0.0lf)), x, is_nan_f64(x));
}

fn split_for_log_f64(x: f64) -> vec2<f64> {
  let words = from_double(x);
  let exponent = bitcast<i32>(words.y - 0x3fe6a09eu) >> 20u;
  return vec2(to_double(words - vec2u(0u, u32(exponent) << 20u)), f64(exponent));
}

fn log_f64(x: f64) -> f64 {
  return finish_log_f64(log_pair_f64(x).x, x);
}

fn tanh_f64(x: f64) -> f64 {
  let grown = expm1_f64(2.0lf * min(abs_f64(x), 20.0lf));
  return finish_odd_f64(grown / add_f64(grown, 2.0lf), x);
}

const erf_near_fit = array(
    -7.7958988270021422e-10lf, 1.3720064546777686e-8lf, -1.6208483801871706e-7lf,
    1.6447424703317362e-6lf, -1.492473690741966e-5lf, 0.00012055294904839708lf,
    -0.00085483259753896921lf, 0.0052239776071164227lf, -0.02686617064323777lf,
    0.11283791670945006lf, -0.3761263890318354lf, 0.12837916709551257lf);
const erf_far_fit = array(
    -2.2253540064003731e-12lf, 6.0522256948043059e-11lf, -7.3112968947015139e-10lf,
    5.0269821319124592e-9lf, -1.9655671667841522e-8lf, 2.0218634181582547e-8lf,
    2.7969033992478766e-7lf, -2.24029977330271e-6lf, 9.7863602694254279e-6lf,
    -2.728801733549271e-5lf, 2.6345995329009122e-5lf, 0.00023729692899103066lf,
    -0.0019778960096526205lf, 0.010033824284191706lf, -0.041561097934016813lf,
    -0.84310725636416556lf, -2.6389675142346802lf, -1.8496055099332486lf);

fn erf_f64(x: f64) -> f64 {
  let size = min(abs_f64(x), 6.0lf);
  var near = 0.0lf;
  for (var i = 0u; i < 12; i++) {  // unroll
    near = horner_f64(near, mul_f64(size, size), erf_near_fit[i]);
  }
  var far = 0.0lf;
  for (var i = 0u; i < 18; i++) {  // unroll
    far = horner_f64(far, sub_f64(size, 1.0lf), erf_far_fit[i]);
  }
  let value = select(sub_f64(1.0lf, exp_f64(far)), horner_f64(size, near, size), size < 1.0lf);
  return finish_odd_f64(value, x);
}

// pi / 2 in pieces of 33 bits, whose products with n below 2^20 are exact.
fn reduce_small_angle_f64(angle: f64) -> vec3<f64> {
  let n = round(angle * 0.6366197723675814lf);
  let first = pair_sum_f64(sub_f64(angle, n * 1.5707963267341256lf), n * -6.077100506303966e-11lf);
  let second = pair_sum_f64(first.x, n * -2.0222662487111665e-21lf);
  return vec3(second.x, horner_f64(n, -8.4784276603689e-32lf, add_f64(first.y, second.y)), n);
}

// The 32 bits of 2 / pi that start `position` bits after the place of 2^63.
fn more_two_over_pi_bits(position: u32) -> u64 {
  var words = array(
      0u, 0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u,
      0xfe5163abu, 0xdebbc561u, 0xb7246e3au, 0x424dd2e0u, 0x06492eeau, 0x09d1921cu, 0xfe1deb1cu,
      0xb129a73eu, 0xe88235f5u, 0x2ebb4484u, 0xe99c7026u, 0xb45f7e41u, 0x3991d639u, 0x835339f4u,
      0x9c845f8bu, 0xbdf9283bu, 0x1ff897ffu, 0xde05980fu, 0xef2f118bu, 0x5a0a6d1fu, 0x6d367ecfu,
      0x27cb09b7u, 0x4f463f66u, 0x9e5fea2du, 0x7527bac7u, 0xebe5f17bu, 0x3d0739f7u, 0x8a5292eau,
      0x6bfb5fb1u, 0x1f8d5d08u, 0x56033046u);
  let pair = vec2u(words[position / 32u + 1u], words[position / 32u]);
  return u64(shift_left_64(pair, position % 32u).y);
}

// As for float32, with 192 bits of 2 / pi.
fn reduce_large_angle_f64(angle: f64) -> vec3<f64> {
  let m = significand_f64(angle);
  let position = u32(biased_exponent_f64(angle) - 1013);
  var limbs: array<u32, 6>;
  var carry = 0lu;
  for (var i = 5; i >= 0; i--) {
    let bits = more_two_over_pi_bits(position + 32u * u32(i));
    let low = (m & 0xfffffffflu) * bits;
    let sum = (low & 0xfffffffflu) + carry;
    limbs[i] = u32(sum & 0xfffffffflu);
    carry = (sum >> 32u) + (low >> 32u) + (m >> 32u) * bits;
  }
  let quarters = (limbs[0] + 0x20000000u) >> 30u;
  var unit = 1.0lf / 1073741824.0lf;
  var fraction = vec2(f64(bitcast<i32>(limbs[0] - (quarters << 30u))) * unit, 0.0lf);
  for (var i = 1; i < 5; i++) {
    unit /= 4294967296.0lf;
    fraction = pair_add_f64(fraction, vec2(f64(limbs[i]) * unit, 0.0lf));
  }
  return vec3(pair_multiply_f64(fraction, quarter_pi_f64 * 2.0lf), f64(quarters));
}

fn sine_and_cosine_f64(x: f64) -> vec2<f64> {
  let angle = select(0.0lf, abs_f64(x), is_finite_f64(x));
  var r = reduce_small_angle_f64(min(angle, 1e6lf));
  if (angle > 1e6lf) {
    r = reduce_large_angle_f64(angle);
  }
  let square = mul_f64(r.x, r.x);
  var odd = 1.0lf;
  var even = 1.0lf;
  for (var i = 0u; i < 8; i++) {  // unroll
    const k = 18u - 2u * i;
    odd = fma(square * (-1.0lf / f64(k * (k + 1))), odd, 1.0lf);
    even = fma(square * (-1.0lf / f64(k * (k - 1))), even, 1.0lf);
  }
  let sine = add_f64(r.x, horner_f64(r.x * square * (-1.0lf / 6.0lf), odd, r.y));
  let cosine = sub_f64(1.0lf, horner_f64(square * 0.5lf, even, r.x * r.y));
  return turn_by_quarters_f64(sine, cosine, u32(r.z), x);
}
