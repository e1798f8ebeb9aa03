// Integer arithmetic with NumPy's results. A 64-bit integer is a vec2u of its low and high words.

fn floor_divide_u32(a: u32, b: u32) -> u32 {
  return select(a / b, 0u, b == 0u);
}

fn remainder_u32(a: u32, b: u32) -> u32 {
  return a % b;
}

// Not a % b: signed % is wrong for negative operands on NVIDIA's Vulkan driver under naga.
fn remainder_i32(a: i32, b: i32) -> i32 {
  return select(a - b * floor_divide_i32(a, b), 0, b == 0);
}

fn floor_divide_i32(a: i32, b: i32) -> i32 {
  let quotient = a / b;
  return select(quotient - i32((quotient * b != a) & ((a ^ b) < 0)), 0, b == 0);
}

fn pow_u32(base: u32, exponent: u32) -> u32 {
  var result = 1u;
  var square = base;
  for (var left = exponent; left != 0u; left >>= 1u) {
    result *= select(1u, square, (left & 1u) != 0u);
    square *= square;
  }
  return result;
}

// Only 1 and -1 have a negative power that does not round to zero.
fn pow_i32(base: i32, exponent: i32) -> i32 {
  let power = bitcast<i32>(pow_u32(bitcast<u32>(base), bitcast<u32>(exponent)));
  return select(power, 0, (exponent < 0) & (abs(base) != 1));
}

fn widen_i32(x: i32) -> vec2u {
  return bitcast<vec2u>(vec2i(x, x >> 31u));
}

fn is_zero_64(a: vec2u) -> bool {
  return (a.x | a.y) == 0u;
}

fn is_negative_64(a: vec2u) -> bool {
  return a.y >= sign_mask;
}

fn add_64(a: vec2u, b: vec2u) -> vec2u {
  let sum = a + b;
  return vec2u(sum.x, sum.y + u32(sum.x < a.x));
}

fn subtract_64(a: vec2u, b: vec2u) -> vec2u {
  return a - b - vec2u(0u, u32(a.x < b.x));
}

fn negate_64_if(a: vec2u, condition: bool) -> vec2u {
  return select(a, subtract_64(vec2u(), a), condition);
}

fn multiply_64(a: vec2u, b: vec2u) -> vec2u {
  return vec2u(a.x * b.x, multiply_high(a.x, b.x) + a.x * b.y + a.y * b.x);
}

// WGSL takes a shift count modulo 32, so the crossing bits move in two steps. `count` is below 64.
fn shift_left_64(a: vec2u, count: u32) -> vec2u {
  let near = vec2u(a.x << count, (a.y << count) | ((a.x >> 1u) >> ~count));
  return select(near, vec2u(0u, near.x), count >= 32u);
}

fn shift_right_64(a: vec2u, count: u32) -> vec2u {
  let near = vec2u((a.x >> count) | ((a.y << 1u) << ~count), a.y >> count);
  return select(near, vec2u(near.y, 0u), count >= 32u);
}

fn leading_zeros_64(a: vec2u) -> u32 {
  return select(countLeadingZeros(a.y), 32u + countLeadingZeros(a.x), a.y == 0u);
}

fn less_u64(a: vec2u, b: vec2u) -> bool {
  return select(a.y < b.y, a.x < b.x, a.y == b.y);
}

fn less_i64(a: vec2u, b: vec2u) -> bool {
  return less_u64(a ^ vec2u(0u, sign_mask), b ^ vec2u(0u, sign_mask));
}

fn abs_u64(a: vec2u) -> vec2u {
  return a;
}

fn abs_i64(a: vec2u) -> vec2u {
  return negate_64_if(a, is_negative_64(a));
}

// The quotient in xy and the remainder in zw; both are 0 for a zero divisor.
fn divide_u64(a: vec2u, b: vec2u) -> vec4u {
  if (is_zero_64(b)) {
    return vec4u();
  }
  if ((a.y | b.y) == 0u) {
    return vec4u(a.x / b.x, 0u, a.x % b.x, 0u);
  }
  var quotient = vec2u();
  var rest = a;
  for (var shift = i32(leading_zeros_64(b)) - i32(leading_zeros_64(a)); shift >= 0; shift--) {
    let part = shift_left_64(b, u32(shift));
    let goes = !less_u64(rest, part);
    rest = select(rest, subtract_64(rest, part), goes);
    quotient = shift_left_64(quotient, 1u) | vec2u(u32(goes), 0u);
  }
  return vec4u(quotient, rest);
}

// As `divide_u64`, with the quotient rounded down.
fn divide_i64(a: vec2u, b: vec2u) -> vec4u {
  let sizes = divide_u64(abs_i64(a), abs_i64(b));
  let signs_differ = is_negative_64(a ^ b);
  let truncated =
      vec4u(negate_64_if(sizes.xy, signs_differ), negate_64_if(sizes.zw, is_negative_64(a)));
  let lowered = vec4u(subtract_64(truncated.xy, vec2u(1u, 0u)), add_64(truncated.zw, b));
  return select(truncated, lowered, signs_differ & !is_zero_64(sizes.zw));
}

fn pow_u64(base: vec2u, exponent: vec2u) -> vec2u {
  var result = vec2u(1u, 0u);
  var square = base;
  for (var left = exponent; !is_zero_64(left); left = shift_right_64(left, 1u)) {
    result = select(result, multiply_64(result, square), (left.x & 1u) != 0u);
    square = multiply_64(square, square);
  }
  return result;
}

fn pow_i64(base: vec2u, exponent: vec2u) -> vec2u {
  let vanishes = is_negative_64(exponent) & any(abs_i64(base) != vec2u(1u, 0u));
  return select(pow_u64(base, exponent), vec2u(), vanishes);
}

fn sort_key_u32(x: u32) -> u32 {
  return x;
}

fn sort_key_i32(x: i32) -> u32 {
  return bitcast<u32>(x) ^ sign_mask;
}

// WGSL takes counts modulo 32. In NumPy a count past the width, or a negative one, shifts all out.
fn left_shift_u32(a: u32, count: u32) -> u32 {
  return select(a << count, 0u, count >= 32u);
}

fn left_shift_i32(a: i32, count: i32) -> i32 {
  return bitcast<i32>(left_shift_u32(bitcast<u32>(a), bitcast<u32>(count)));
}

fn right_shift_u32(a: u32, count: u32) -> u32 {
  return select(a >> count, 0u, count >= 32u);
}

fn right_shift_i32(a: i32, count: i32) -> i32 {
  return a >> min(bitcast<u32>(count), 31u);
}

fn left_shift_wide(a: vec2u, count: vec2u) -> vec2u {
  return select(vec2u(), shift_left_64(a, count.x), less_u64(count, vec2u(64u, 0u)));
}

fn right_shift_u64(a: vec2u, count: vec2u) -> vec2u {
  return select(vec2u(), shift_right_64(a, count.x), less_u64(count, vec2u(64u, 0u)));
}

fn right_shift_i64(a: vec2u, count: vec2u) -> vec2u {
  let fill = vec2u(select(0u, 0xffffffffu, is_negative_64(a)));
  return right_shift_u64(a ^ fill, count) ^ fill;
}
