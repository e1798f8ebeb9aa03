#include "kernels/element.hpp"

#include <cstring>

#include "core/element.hpp"
#include "core/text.hpp"

namespace wgt::kernels {
namespace {

bool is_wide(Dtype dtype) { return itemsize(dtype) > 4; }
bool is_signed(Dtype dtype) { return kind_of(dtype) == Kind::signed_integer; }

std::string words(uint64_t bits) { return text("vec2u({}u, {}u)", bits & UINT32_MAX, bits >> 32); }

std::string widen(Dtype from, const std::string& value) {
  if (is_wide(from)) return value;
  return text(is_signed(from) ? "widen_i32({})" : "vec2u({}, 0u)", value);
}

std::string is_nonzero(Dtype dtype, const std::string& value) {
  if (dtype == float64) return text("is_nonzero_f64({})", value);
  if (is_wide(dtype)) return text("!is_zero_64({})", value);
  return text(is_floating(dtype) ? "magnitude_bits({}) != 0u" : "{} != 0", value);
}

std::string cast_integer(Dtype from, Dtype to, const std::string& value) {
  if (is_wide(to)) return widen(from, value);
  return narrow(to, text("bitcast<{}>({}{})", register_type(to), value, is_wide(from) ? ".x" : ""));
}

/// For casts from or to a float that the hardware lacks.
std::string cast_in_software(Dtype from, Dtype to, const std::string& value) {
  const std::string real =
      is_floating(from)
          ? text("real_from_{}({})", is_wide(from) ? "f64" : "f32", value)
          : text("real_from_{}({})", is_signed(from) ? "i64" : "u64", widen(from, value));
  if (to == float64) return text("real_to_f64({})", real);
  if (is_floating(to)) {
    const bool rounds_again = is_half(to);
    return narrow(to, text("real_to_f32({}, {})", real, rounds_again ? "true" : "false"));
  }
  const std::string integer =
      text("real_to_integer({}, {}, {})", real, words(-lowest_value(to).bits()),
           words(highest_value(to).bits()));
  return cast_integer(int64, to, integer);
}

std::string cast_real(Dtype from, Dtype to, const std::string& value) {
  if (from == to) return value;
  if (to == bool_) return text("u32({})", is_nonzero(from, value));
  if (!is_floating(from) && !is_floating(to)) return cast_integer(from, to, value);
  const bool would_round_twice = to == bfloat16 && (from == int32 || from == uint32);
  if (is_wide(from) || is_wide(to) || would_round_twice) return cast_in_software(from, to, value);
  if (is_floating(to) && from == uint32) return narrow(to, text("f32_from_u32({})", value));
  if (is_floating(to)) return narrow(to, text("f32({})", value));
  std::string word = text("saturate_to_{}({})", register_type(to), value);
  if (itemsize(to) == 4) return word;
  return text("clamp({}, {}, {})", word, lowest_value(to), highest_value(to));
}

}  // namespace

std::string_view bits_type(Dtype dtype) {
  return itemsize(dtype) <= 4 ? "u32" : itemsize(dtype) == 8 ? "vec2u" : "vec4u";
}

std::string_view register_type(Dtype dtype) {
  if (is_wide(dtype)) return bits_type(dtype);
  return is_floating(dtype) ? "f32" : is_signed(dtype) ? "i32" : "u32";
}

std::string decode(Dtype dtype, const std::string& bits) {
  switch (dtype) {
    case bool_: return narrow(dtype, bits);
    case int8:
    case int16:
    case int32: return narrow(dtype, text("bitcast<i32>({})", bits));
    case float16: return text("unpack2x16float({}).x", bits);
    case bfloat16: return text("from_bits({} << 16u)", bits);
    case float32: return text("from_bits({})", bits);
    default: return bits;
  }
}

std::string encode(Dtype dtype, const std::string& value) {
  switch (dtype) {
    case int8: return narrow(uint8, text("bitcast<u32>({})", value));
    case int16: return narrow(uint16, text("bitcast<u32>({})", value));
    case float16: return text("encode_f16({})", value);
    case bfloat16: return text("bitcast<u32>({}) >> 16u", value);
    case int32:
    case float32: return text("bitcast<u32>({})", value);
    default: return value;
  }
}

std::string narrow(Dtype dtype, const std::string& value) {
  switch (dtype) {
    case bool_: return text("min({}, 1u)", value);
    case int8:
    case int16:
    case uint8:
    case uint16: return text("extractBits({}, 0u, {}u)", value, 8 * itemsize(dtype));
    case float16: return text("round_to_f16({})", value);
    case bfloat16: return text("round_to_bf16({})", value);
    default: return value;
  }
}

std::string literal(Dtype dtype, const Scalar& number) {
  std::array<uint64_t, 2> halves{};
  std::memcpy(halves.data(), encode_element(is_half(dtype) ? float32 : dtype, number).data(),
              sizeof halves);
  const uint64_t bits = halves[0];
  if (dtype == complex128) return text("vec4u({}, {})", words(bits), words(halves[1]));
  if (is_wide(dtype)) return words(bits);
  // Unlike a `bitcast`, a call is not a constant expression, so it may be an infinity.
  if (is_floating(dtype)) return text("from_bits({}u)", bits);
  return text("{}({})", register_type(dtype), convert(number, dtype));
}

std::array<std::string, 2> parts_of(Dtype dtype, const std::string& value) {
  if (dtype == complex64) return {decode(float32, value + ".x"), decode(float32, value + ".y")};
  if (dtype == complex128) return {value + ".xy", value + ".zw"};
  return {value, literal(dtype, 0)};
}

std::string join_parts(Dtype dtype, const std::string& real, const std::string& imaginary) {
  return text("{}({}, {})", bits_type(dtype), encode(part_dtype(dtype), real),
              encode(part_dtype(dtype), imaginary));
}

std::string cast(Dtype from, Dtype to, const std::string& value) {
  const auto [real, imaginary] = parts_of(from, value);
  const auto convert_part = [&](const std::string& part) {
    return cast_real(part_dtype(from), part_dtype(to), part);
  };
  if (is_complex(to)) {
    return join_parts(to, convert_part(real), convert_part(imaginary));
  }
  if (is_complex(from) && to == bool_) {
    return text("{} | {}", convert_part(real), convert_part(imaginary));
  }
  return convert_part(real);
}

std::string store_one(Dtype dtype) {
  const int item = itemsize(dtype);
  return item < 4 ? text("store_part_of_word(address, {}u, bits);", item)
                  : "output[address] = bits;";
}

}  // namespace wgt::kernels
