// float32 arithmetic. Subnormals may flush to zero here, but not in comparisons.

// A compiler may contract or reorder `a * b + c`, which would make the bits depend on fusion. It
// cannot see through these parameters, and each function is still one instruction.
fn add(a: f32, b: f32) -> f32 {
  return fma(a, params.one, b);
}

// Not `-b * one`: Mesa would cancel it against the `b * one` of an earlier sum.
fn sub(a: f32, b: f32) -> f32 {
  return fma(b, params.minus_one, a);
}

fn mul(a: f32, b: f32) -> f32 {
  return fma(a, b, params.negative_zero);
}

fn abs_f32(x: f32) -> f32 {
  return from_bits(magnitude_bits(x));
}

fn negate_f32(x: f32) -> f32 {
  return flip_sign(x, sign_mask);
}

fn copy_sign(x: f32, source: f32) -> f32 {
  return flip_sign(abs_f32(x), sign_bits(source));
}

// An integer that orders as the number does, with both zeros equal.
fn rank_f32(x: f32) -> i32 {
  let magnitude = i32(magnitude_bits(x));
  return select(magnitude, -magnitude, sign_bits(x) != 0u);
}

// An integer that orders as the number does, with -0 below +0. Its own inverse.
fn total_order(bits: i32) -> i32 {
  return bits ^ ((bits >> 31u) & 0x7fffffff);
}

fn are_ordered(a: f32, b: f32) -> bool {
  return max(magnitude_bits(a), magnitude_bits(b)) <= infinity_bits;
}

fn equal_f32(a: f32, b: f32) -> bool {
  return are_ordered(a, b) & (rank_f32(a) == rank_f32(b));
}

fn less_f32(a: f32, b: f32) -> bool {
  return are_ordered(a, b) & (rank_f32(a) < rank_f32(b));
}

fn less_equal_f32(a: f32, b: f32) -> bool {
  return are_ordered(a, b) & (rank_f32(a) <= rank_f32(b));
}

// Keys whose integer minimum or maximum picks a NaN if there is one: they turn the order so far
// that the NaNs at one end wrap to the other.
const nan_count = 0x7fffff;

fn minimum_key(x: f32) -> i32 {
  return total_order(bitcast<i32>(x)) + nan_count;
}

fn maximum_key(x: f32) -> i32 {
  return total_order(bitcast<i32>(x)) - nan_count;
}

fn from_minimum_key(key: i32) -> f32 {
  return bitcast<f32>(total_order(key - nan_count));
}

fn from_maximum_key(key: i32) -> f32 {
  return bitcast<f32>(total_order(key + nan_count));
}

fn minimum_f32(a: f32, b: f32) -> f32 {
  return from_minimum_key(min(minimum_key(a), minimum_key(b)));
}

fn maximum_f32(a: f32, b: f32) -> f32 {
  return from_maximum_key(max(maximum_key(a), maximum_key(b)));
}

fn sort_key_f32(x: f32) -> u32 {
  return select(bitcast<u32>(rank_f32(x)) ^ sign_mask, 0u, is_nan(x));
}

// Raises a subnormal to the least normal number, which rounds to the same integers.
fn lift_subnormal(x: f32) -> f32 {
  let magnitude = magnitude_bits(x);
  return bitcast<f32>(select(max(magnitude, min_normal_bits), 0u, magnitude == 0u) | sign_bits(x));
}

// The built-in roundings may lose the sign of zero, and need not pass specials through.
fn finish_rounding(rounded: f32, x: f32) -> f32 {
  return select(copy_sign(rounded, x), x, magnitude_bits(x) >= infinity_bits);
}

fn nearest_integer(x: f32) -> f32 {
  return round(x);
}

// Applies one Newton step. With a true `fma` that makes exact results, such as 6 / 3, come out
// exact. Without one the residual is noise, and the estimate is better left alone.
fn refine(estimate: f32, residual: f32, slope: f32) -> f32 {
  let probe = params.one * 0x1.001p0f;
  let has_fma = fma(probe, probe, -0x1.002p0f) != 0.0f;
  let refined = fma(residual, slope, estimate);
  let usable = magnitude_bits(refined) - 1u < infinity_bits - 1u;
  return select(estimate, refined, has_fma & usable);
}

fn divide_f32(a: f32, b: f32) -> f32 {
  // The hardware multiplies by 1 / b, which is subnormal for the largest b. So is the residual for
  // the smallest a.
  let raised = select(1.0f, 0x1p40f, biased_exponent(a) < 40);
  let scale = select(raised, 0.25f, biased_exponent(b) > 200);
  let dividend = mul(a, scale);
  let divisor = mul(b, scale);
  let quotient = dividend / divisor;
  return refine(quotient, fma(-quotient, divisor, dividend), 1.0f / divisor);
}

// What a root gives for zero, infinity, NaN and negative numbers.
fn finish_root(root: f32, x: f32, at_zero: u32, at_infinity: u32) -> f32 {
  let bits = bitcast<u32>(x);
  var result = select(bitcast<u32>(root), at_infinity, bits == infinity_bits);
  result = select(result, nan_bits, bits > infinity_bits);
  return bitcast<f32>(select(result, at_zero | sign_bits(x), biased_exponent(x) == 0));
}

fn sqrt_f32(x: f32) -> f32 {
  let root = sqrt(x);
  let refined = refine(root, fma(-root, root, x), 0.5f * inverseSqrt(x));
  return finish_root(refined, x, 0u, infinity_bits);
}

fn rsqrt_f32(x: f32) -> f32 {
  return finish_root(inverseSqrt(x), x, infinity_bits, 0u);
}

// The hardware's error grows with the argument, so it gets only the fraction.
// 2^n exp2(r), where n is near x / ln 2 but stays a normal exponent, and r is what is left.
fn exp_f32(x: f32) -> f32 {
  const shift = integer_shift + 127.0f;
  let shifted = fma(saturate(fma(x, log2_e / 253.0f, 126.0f / 253.0f)), 253.0f, shift - 126.0f);
  let n = sub(shifted, shift);
  let r = fma(n, -ln2_low, sub(x, n * ln2_high));
  let result = mul(exp2(r * log2_e), bitcast<f32>(bitcast<u32>(shifted) << 23u));
  return select(result, x, is_nan(x));
}

fn log_f32(x: f32) -> f32 {
  return portable_log(x);
}

fn tan_f32(x: f32) -> f32 {
  let both = sine_and_cosine(x);
  return divide_f32(both.x, both.y);
}

fn tanh_f32(x: f32) -> f32 {
  let size = min(abs_f32(x), 10.0f);
  let square = mul(size, size);
  // A least-squares fit of (tanh(x) / x - 1) / x^2 below 0.625, where the formula would cancel.
  var fit = horner(-0.0061049475f, square, 0.021003641f);
  fit = horner(fit, square, -0.0538525f);
  fit = horner(fit, square, 0.13332783f);
  fit = horner(fit, square, -0.33333328f);
  let small = horner(mul(size, square), fit, size);
  let elsewhere = sub(1.0f, 2.0f / add(exp2(mul(size, 2.0f * log2_e)), 1.0f));
  return select(copy_sign(select(elsewhere, small, size < 0.625f), x), x, is_nan(x));
}

// Fits of erf(x) / x - 1 in x^2 below 1, and of log(erfc(x)) in x - 1 from there.
fn erf_f32(x: f32) -> f32 {
  let size = min(abs_f32(x), 4.0f);
  let square = mul(size, size);
  var near = fma(7.87587506e-5f, square, -0.000801686429f);
  near = fma(near, square, 0.00518908742f);
  near = fma(near, square, -0.026854212f);
  near = fma(near, square, 0.112835947f);
  near = fma(near, square, -0.376126267f);
  near = fma(near, square, 0.128379166f);
  let past = sub(size, 1.0f);
  var far = fma(0.000168765142f, past, -0.00176080529f);
  far = fma(far, past, 0.00980131241f);
  far = fma(far, past, -0.0414478747f);
  far = fma(far, past, -0.843131355f);
  far = fma(far, past, -2.63896574f);
  far = fma(far, past, -1.84960553f);
  return finish_odd(select(sub(1.0f, exp2(mul(far, log2_e))), fma(size, near, size), size < 1.0f), x);
}

fn sigmoid_f32(x: f32) -> f32 {
  let decay = portable_exp(copy_sign(x, -1.0f));
  return divide_f32(select(1.0f, decay, is_negative(x)), add(1.0f, decay));
}

const last_place_bias = 150;

fn has_no_remainder(a: f32, b: f32) -> bool {
  return is_nan(b) | (magnitude_bits(a) >= infinity_bits) | (biased_exponent(b) == 0);
}

// What is left of |a| by a smaller |b|, exactly, in units of the last place of `b`.
// WGSL's % rounds the quotient first.
fn rest_in_last_places(a: f32, b: f32) -> Word {
  var rest = significand(a) % significand(b);
  for (var left = biased_exponent(a) - biased_exponent(b); left > 0; left -= 8) {
    rest = (rest << u32(min(left, 8))) % significand(b);
  }
  return rest;
}

fn remainder_f32(a: f32, b: f32) -> f32 {
  if (has_no_remainder(a, b)) {
    return from_bits(nan_bits);
  }
  let wraps = sign_bits(a) != sign_bits(b);
  if (magnitude_bits(a) < magnitude_bits(b)) {
    return copy_sign(select(a, add(a, b), wraps & (magnitude_bits(a) != 0)), b);
  }
  let rest = rest_in_last_places(a, b);
  let wrapped = select(rest, significand(b) - rest, wraps);
  let size = scale_by_power(f32(wrapped), biased_exponent(b) - last_place_bias);
  return copy_sign(select(size, 0.0f, rest == 0), b);
}

// Not floor(a / b), which is one too large when the quotient rounds up to a whole number.
fn floor_divide_f32(a: f32, b: f32) -> f32 {
  let quotient = divide_f32(a, b);
  if (has_no_remainder(a, b) | is_infinite(b)) {
    return quotient;
  }
  var whole = 0.0f;
  var rest = magnitude_bits(a);
  if (magnitude_bits(a) >= magnitude_bits(b)) {
    rest = rest_in_last_places(a, b);
    whole = round(sub(abs_f32(quotient), f32(rest) / f32(significand(b))));
  }
  let sign = sign_bits(a) ^ sign_bits(b);
  return flip_sign(add(whole, f32((sign != 0u) & (rest != 0))), sign);
}
