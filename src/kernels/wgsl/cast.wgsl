// Conversions between dtypes. In registers a half type is the f32 of the same value.

// `pack2x16float` may round either way and is undefined past 65504, so it gets only exact values.
fn round_to_f16(x: f32) -> f32 {
  // Adding a number whose last place is float16's rounds to nearest even there.
  let binade = clamp(bitcast<u32>(x) & infinity_bits, 0x38800000u, 0x47800000u);
  let shift = bitcast<f32>(binade + (27u << 22u));
  // What is past the range of float16 overflows on the way.
  let rounded = mul(mul(sub(add(x, shift), shift), 0x1p112f), 0x1p-112f);
  return bitcast<f32>(bitcast<u32>(rounded) | sign_bits(x));
}

fn encode_f16(x: f32) -> u32 {
  return select(pack2x16float(vec2f(x, 0.0f)), 0x7e00u, is_nan(x));
}

fn round_to_bf16(x: f32) -> f32 {
  let bits = bitcast<u32>(x);
  let rounded = (bits + 0x7fffu + ((bits >> 16u) & 1u)) & 0xffff0000u;
  return bitcast<f32>(select(rounded, nan_bits, is_nan(x)));
}

// WGSL saturates to the greatest float below the integer's limit, and leaves NaN open.
fn saturate_to_i32(x: f32) -> i32 {
  let limit = select(0x7fffffffu, sign_mask, sign_bits(x) != 0u);
  return select(select(i32(x), bitcast<i32>(limit), magnitude_bits(x) >= 0x4f000000u), 0,
                is_nan(x));
}

fn saturate_to_u32(x: f32) -> u32 {
  let bits = bitcast<u32>(x);
  return select(select(u32(x), 0xffffffffu, bits >= 0x4f800000u), 0u, bits > infinity_bits);
}

// Any real number of any dtype, through which 64-bit types convert in integer arithmetic.
// Its size is significand * 2^(exponent - 63), and the significand is 0 or has its top bit set.
struct Real {
  sign: u32,
  exponent: i32,
  significand: vec2u,
  is_nan: bool,
}

const infinite_exponent = 2000;

// `exponent` is that of the lowest bit of `size`.
fn make_real(sign: u32, exponent: i32, size: vec2u, nan: bool) -> Real {
  let shift = min(leading_zeros_64(size), 63u);
  return Real(sign, exponent + 63 - i32(shift), shift_left_64(size, shift), nan);
}

fn real_from_u64(x: vec2u) -> Real {
  return make_real(0u, 0, x, false);
}

fn real_from_i64(x: vec2u) -> Real {
  return make_real(x.y & sign_mask, 0, abs_i64(x), false);
}

fn real_from_f32(x: f32) -> Real {
  let biased = biased_exponent(x);
  let size = select(significand(x), magnitude_bits(x), biased == 0);
  let exponent = select(max(biased, 1) - 150, infinite_exponent, biased == 255);
  return make_real(sign_bits(x), exponent, vec2u(size, 0u), is_nan(x));
}

fn real_from_f64(x: vec2u) -> Real {
  let biased = i32((x.y >> 20u) & 0x7ffu);
  let fraction = x & vec2u(0xffffffffu, 0xfffffu);
  let size = fraction | vec2u(0u, select(0x100000u, 0u, biased == 0));
  let exponent = select(max(biased, 1) - 1075, infinite_exponent, biased == 0x7ff);
  return make_real(x.y & sign_mask, exponent, size, (biased == 0x7ff) & !is_zero_64(fraction));
}

// Drops the `count` lowest bits, at least one. Rounding to odd keeps a later rounding right.
fn round_off(bits: vec2u, count: u32, to_odd: bool) -> vec2u {
  let kept = select(shift_right_64(bits, count), vec2u(), count >= 64u);
  let dropped = select(shift_left_64(bits, 64u - count), vec2u(1u, 0u), count > 64u);
  let rounds_up = less_u64(vec2u(0u, sign_mask), dropped | vec2u(kept.x & 1u, 0u));
  let nearest = add_64(kept, vec2u(u32(rounds_up), 0u));
  return select(nearest, kept | vec2u(u32(!is_zero_64(dropped)), 0u), to_odd);
}

fn real_to_f32(x: Real, to_odd: bool) -> f32 {
  let exponent = max(x.exponent, -126);
  let steps = round_off(x.significand, u32(40 + exponent - x.exponent), to_odd).x;
  // The leading bit of `steps` adds one to the exponent, and so does a carry.
  var size = select((u32(exponent + 126) << 23u) + steps, infinity_bits, exponent > 127);
  size = select(size, 0u, is_zero_64(x.significand));
  return bitcast<f32>(select(size | x.sign, nan_bits, x.is_nan));
}

// No other dtype has a value that is subnormal as a float64.
fn real_to_f64(x: Real) -> vec2u {
  var size = round_off(x.significand, 11u, false) + vec2u(0u, u32(x.exponent + 1022) << 20u);
  size = select(size, vec2u(0u, 0x7ff00000u), x.exponent > 1023);
  size = select(size, vec2u(), is_zero_64(x.significand));
  return select(size | vec2u(0u, x.sign), vec2u(0u, 0x7ff80000u), x.is_nan);
}

// Truncates, and saturates to `highest` or to the negative of `deepest`.
fn real_to_integer(x: Real, deepest: vec2u, highest: vec2u) -> vec2u {
  var size = select(shift_right_64(x.significand, u32(63 - x.exponent)), vec2u(), x.exponent < 0);
  let limit = select(highest, deepest, x.sign != 0u);
  size = select(size, limit, (x.exponent > 63) | less_u64(limit, size));
  return select(negate_64_if(size, x.sign != 0u), vec2u(), x.is_nan);
}

fn is_nonzero_f64(x: vec2u) -> bool {
  return (x.x | (x.y << 1u)) != 0u;
}

// Not `f32(x)`, which SwiftShader rounds twice from 2^31 on. Both parts here are exact.
fn f32_from_u32(x: u32) -> f32 {
  return add(f32(x & 0xffff0000u), f32(x & 0xffffu));
}
