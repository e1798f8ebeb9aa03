// Elementary functions, written for float32 with no bit tricks, so that they serve float64 too.
// The constants and the helpers that differ have twins in double.wgsl.

alias Word = u32;

const least_normal = 0x1p-126f;
const greatest_finite = 0x1.fffffep127f;
// Past this, adding 1 to a square changes nothing.
const large = 1e9;
// Any base but 1 overflows or vanishes long before this power, which is even.
const largest_power = 0x1p34f;
// A square can overflow or vanish past this or its inverse; `rescue` brings it back.
const square_limit = 0x1p50f;
const rescue = 0x1p80f;

const two_thirds = vec2f(0x1.555556p-1f, -0x1.555556p-26f);
const log2_e_pair = vec2f(0x1.715476p0f, 0x1.4ae0cp-26f);
const log10_e_pair = vec2f(0x1.bcb7b2p-2f, -0x1.5b235ep-27f);
// The high part's multiples up to 4 are exact.
const quarter_pi = vec2f(0x1.921fbp-1f, 0x1.5110b4p-23f);

// The turns that the loop of each Taylor series takes.
const log_terms = 5u;
const exp_terms = 7u;
const sinh_terms = 4u;
const atan_terms = 11u;

fn is_negative(x: f32) -> bool {
  return sign_bits(x) != 0u;
}

// True for subnormals too, which arithmetic may flush.
fn is_zero(x: f32) -> bool {
  return biased_exponent(x) == 0;
}

fn is_infinite(x: f32) -> bool {
  return magnitude_bits(x) == infinity_bits;
}

fn is_finite(x: f32) -> bool {
  return magnitude_bits(x) < infinity_bits;
}

fn nan_unless(x: f32, condition: bool) -> f32 {
  return select(from_bits(nan_bits), x, condition);
}

// An odd function from its value at |x|, where it is x itself near zero.
fn finish_odd(value: f32, x: f32) -> f32 {
  return select(copy_sign(value, x), x, is_nan(x) | is_zero(x));
}

// The natural logarithm of a positive normal number, to about 11 more bits than it has.
fn log_pair(x: f32) -> vec2f {
  let parts = split_for_log(x);
  let numerator = sub(parts.x, 1.0f);
  let denominator = pair_sum(1.0f, parts.x);
  let estimate = numerator / denominator.x;
  let back = pair_multiply(vec2f(estimate, 0.0f), denominator);
  let s = pair_sum(estimate, sub(sub(numerator, back.x), back.y) / denominator.x);
  // log((1 + s) / (1 - s)) = 2s + 2s^3 / 3 + 2s^5 / 5 + ...
  let square = pair_multiply(s, s);
  var tail = 0.0f;
  for (var i = 0u; i < log_terms; i++) {  // unroll
    const k = log_terms + 1u - i;
    tail = horner(tail, square.x, 2.0f / f32(2 * k + 1));
  }
  let series = pair_add(two_thirds, vec2f(mul(tail, square.x), 0.0f));
  let fraction = pair_add(s * 2.0f, pair_multiply(pair_multiply(s, square), series));
  return pair_add(vec2f(mul(parts.y, ln2_high), mul(parts.y, ln2_low)), fraction);
}

// What any logarithm gives for zero, infinity, NaN and negative numbers.
fn finish_log(value: f32, x: f32) -> f32 {
  let result = nan_unless(select(x, value, is_finite(x)), !is_negative(x));
  return select(result, negate_f32(from_bits(infinity_bits)), is_zero(x));
}

// The extra bits make whole results exact.
fn log_times(x: f32, factor: vec2f) -> f32 {
  return finish_log(pair_multiply(log_pair(x), factor).x, x);
}

fn log1p_f32(x: f32) -> f32 {
  let sum = add(1.0f, x);
  let lost = select(0.0f, sub(x, sub(sum, 1.0f)) / sum, !is_zero(sum) & (sum < large));
  return select(add(log_f32(sum), lost), x, is_nan(x) | is_zero(x));
}

fn expm1_f32(x: f32) -> f32 {
  var series = 1.0f;
  for (var i = 0u; i < exp_terms; i++) {  // unroll
    const k = exp_terms + 2u - i;
    series = horner(mul(x, 1.0f / f32(k)), series, 1.0f);
  }
  let small = horner(mul(mul(x, x), 0.5f), series, x);
  return finish_odd(select(sub(exp_of_pair(vec2f(x, 0.0f)), 1.0f), small, abs_f32(x) < 0.5f), x);
}

// The built-in refuses negative bases, and its error grows with the exponent.
fn pow_f32(x: f32, y: f32) -> f32 {
  let base = clamp(abs_f32(x), least_normal, greatest_finite);
  let exponent = clamp(y, -largest_power, largest_power);
  let logarithm = pair_multiply(vec2f(exponent, 0.0f), log_pair(base));
  var size = exp_of_pair(vec2f(logarithm.x, clamp(logarithm.y, -1e-4f, 1e-4f)));

  let is_extreme = is_zero(x) | is_infinite(x);
  size = select(size, select(0.0f, from_bits(infinity_bits), is_zero(x) == is_negative(y)),
                is_extreme);
  let is_whole = floor(exponent) == exponent;
  let is_odd = is_whole & (floor(exponent * 0.5f) != exponent * 0.5f);
  let has_value = are_ordered(x, y) & (!is_negative(x) | is_whole | is_extreme);
  let result = nan_unless(flip_sign(size, select(0u, sign_bits(x), is_odd)), has_value);
  return select(result, 1.0f, is_zero(y) | equal_f32(x, 1.0f));
}

// e^|x| / 2, which is still finite where e^|x| is not.
fn half_exp(x: f32) -> f32 {
  let shifted = pair_sum(-ln2_high, min(abs_f32(x), exp_limit));
  return exp_of_pair(vec2f(shifted.x, sub(shifted.y, ln2_low)));
}

fn cosh_f32(x: f32) -> f32 {
  let half = half_exp(x);
  return select(add(half, divide_f32(0.25f, half)), x, is_nan(x));
}

fn sinh_f32(x: f32) -> f32 {
  let square = mul(x, x);
  var series = 1.0f;
  for (var i = 0u; i < sinh_terms; i++) {  // unroll
    const k = sinh_terms + 1u - i;
    series = horner(mul(square, 1.0f / f32(2 * k * (2 * k + 1))), series, 1.0f);
  }
  let small = horner(mul(mul(x, square), 1.0f / 6.0f), series, x);
  let half = half_exp(x);
  return finish_odd(select(sub(half, divide_f32(0.25f, half)), small, abs_f32(x) < 1.0f), x);
}

// log(1 + excess), or log(2x) if x is so large that `excess` may have overflowed.
fn inverse_hyperbolic(x: f32, excess: f32) -> f32 {
  let is_large = x > large;
  return add(log1p_f32(select(excess, sub(x, 1.0f), is_large)),
             select(0.0f, ln2_high + ln2_low, is_large));
}

fn asinh_f32(x: f32) -> f32 {
  let size = abs_f32(x);
  let square = mul(x, x);
  let excess = add(size, divide_f32(square, add(1.0f, sqrt_f32(add(1.0f, square)))));
  return finish_odd(inverse_hyperbolic(size, excess), x);
}

fn acosh_f32(x: f32) -> f32 {
  let above = sub(x, 1.0f);
  let excess = add(above, sqrt_f32(horner(above, above, add(above, above))));
  return nan_unless(inverse_hyperbolic(x, excess), less_equal_f32(1.0f, x));
}

fn atanh_f32(x: f32) -> f32 {
  let size = abs_f32(x);
  let twice = add(size, size);
  let excess = horner(twice, divide_f32(size, sub(1.0f, size)), twice);
  return nan_unless(finish_odd(mul(log1p_f32(excess), 0.5f), x), less_equal_f32(size, 1.0f));
}

fn atan2_f32(y: f32, x: f32) -> f32 {
  let is_steep = magnitude_bits(y) > magnitude_bits(x);
  let near = abs_f32(select(y, x, is_steep));
  let far = abs_f32(select(x, y, is_steep));
  var t = select(select(divide_f32(near, far), 1.0f, is_infinite(near)), 0.0f, is_zero(near));
  // The angle is `eighths` of a turn, plus or minus atan(t) for a t of at most 1/2.
  var eighths = f32(t > 0.5f);
  t = select(t, divide_f32(sub(t, 1.0f), add(t, 1.0f)), t > 0.5f);
  eighths = select(eighths, 2.0f - eighths, is_steep);
  eighths = select(eighths, 4.0f - eighths, is_negative(x));
  t = select(t, negate_f32(t), is_steep != is_negative(x));

  let square = negate_f32(mul(t, t));
  var series = 0.0f;
  for (var i = 0u; i < atan_terms; i++) {  // unroll
    const k = atan_terms - i;
    series = horner(series, square, 1.0f / f32(2 * k + 1));
  }
  let tail = horner(mul(t, square), series, mul(eighths, quarter_pi.y));
  let head = pair_sum(mul(eighths, quarter_pi.x), t);
  return nan_unless(copy_sign(add(head.x, add(head.y, tail)), y), are_ordered(x, y));
}

// sqrt(1 - x^2), by whichever form rounds less.
fn other_leg(x: f32) -> f32 {
  let near_one = mul(sub(1.0f, x), add(1.0f, x));
  return sqrt_f32(select(near_one, sub(1.0f, mul(x, x)), abs_f32(x) < 0.7f));
}

fn hypot_f32(a: f32, b: f32) -> f32 {
  let size = max(abs_f32(a), abs_f32(b));
  let direction = i32(size < 1.0f / square_limit) - i32(size > square_limit);
  let scale = select(select(1.0f, rescue, direction > 0), 1.0f / rescue, direction < 0);
  let unscale = select(select(1.0f, rescue, direction < 0), 1.0f / rescue, direction > 0);
  let x = mul(a, scale);
  let y = mul(b, scale);
  let length = nan_unless(mul(sqrt_f32(horner(x, x, mul(y, y))), unscale), are_ordered(a, b));
  return select(length, from_bits(infinity_bits), is_infinite(a) | is_infinite(b));
}

fn logaddexp_f32(a: f32, b: f32) -> f32 {
  // Equal infinities have no difference.
  let gap = select(abs_f32(sub(a, b)), 0.0f, equal_f32(a, b));
  return add(maximum_f32(a, b), log1p_f32(exp_of_pair(vec2f(negate_f32(gap), 0.0f))));
}

fn complex_add(a: vec2f, b: vec2f) -> vec2f {
  return vec2f(add(a.x, b.x), add(a.y, b.y));
}

fn complex_multiply(a: vec2f, b: vec2f) -> vec2f {
  return vec2f(sub(mul(a.x, b.x), mul(a.y, b.y)), add(mul(a.x, b.y), mul(a.y, b.x)));
}
