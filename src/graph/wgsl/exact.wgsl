// The arithmetic of exact mode. Callers flush the arguments and the result.

fn flush(x: f32) -> f32 {
  return bitcast<f32>(select(bitcast<u32>(x), sign_bits(x), biased_exponent(x) == 0));
}

fn canonical(x: f32) -> f32 {
  return select(x, from_bits(nan_bits), is_nan(x));
}

fn is_normal(x: f32) -> bool {
  return magnitude_bits(x) - min_normal_bits < infinity_bits - min_normal_bits;
}

fn exact_multiply(a: f32, b: f32) -> f32 {
  let product = mul(a, b);
  // Hardware differs on whether a product that rounds up to the least normal number is flushed.
  if (biased_exponent(a) + biased_exponent(b) == 127 && is_normal(a) && is_normal(b)) {
    if (multiply_high(significand(a) << 8u, significand(b) << 1u) >= 0xffffffu) {
      let magnitude = max(magnitude_bits(product), min_normal_bits);
      return bitcast<f32>(magnitude | (sign_bits(a) ^ sign_bits(b)));
    }
  }
  return product;
}

// The hardware estimates the quotient of the significands, and the integer remainder corrects it.
// The remainder is small, so wrapping arithmetic gives it exactly.
fn exact_divide(a: f32, b: f32) -> f32 {
  let divisor = i32(significand(b));
  let is_below_one = significand(a) < significand(b);
  let dividend = significand(a) << u32(is_below_one);
  var quotient = i32(f32(dividend) / f32(divisor) * 0x1p23f);
  let scaled = bitcast<i32>(dividend << 23u);
  quotient += i32(round(f32(scaled - quotient * divisor) / f32(divisor)));
  let twice_rest = 2 * (scaled - quotient * divisor);
  quotient += i32(twice_rest > divisor) - i32(twice_rest < -divisor);

  let exponent = biased_exponent(a) - biased_exponent(b) + 127 - i32(is_below_one);
  var magnitude = select(u32(((exponent - 1) << 23u) + quotient), infinity_bits, exponent > 254);
  let reaches_normal =
      (exponent == 0) & (quotient == 0xffffff) & (scaled - quotient * divisor >= 0);
  magnitude = select(magnitude, select(0u, min_normal_bits, reaches_normal), exponent < 1);

  let is_huge = (magnitude_bits(a) == infinity_bits) | (magnitude_bits(b) == 0u);
  let is_zero = (magnitude_bits(a) == 0u) | (magnitude_bits(b) == infinity_bits);
  magnitude = select(select(magnitude, 0u, is_zero), infinity_bits, is_huge);
  magnitude = select(magnitude, nan_bits, (is_huge & is_zero) | !are_ordered(a, b));
  return bitcast<f32>(magnitude | (sign_bits(a) ^ sign_bits(b)));
}

fn exact_sqrt(x: f32) -> f32 {
  let exponent = biased_exponent(x) + 127;
  let radicand = significand(x) << u32(exponent & 1);
  var root = i32(sqrt(f32(radicand) * 0x1p23f));
  let scaled = bitcast<i32>(radicand << 23u);
  root += i32(round(f32(scaled - root * root) / f32(2 * root)));
  let rest = scaled - root * root;
  root += i32(rest > root) - i32(rest <= -root);
  return finish_root(bitcast<f32>((((exponent >> 1u) - 1) << 23u) + root), x, 0u, infinity_bits);
}
