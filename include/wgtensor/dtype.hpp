#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace wgt {

enum class Dtype : uint8_t {
  bool_,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
};
using enum Dtype;

std::string_view to_string(Dtype dtype);

/// Bytes per element, on the host and on every device.
int itemsize(Dtype dtype);

/// The dtype in which arrays of `a` and `b` meet. These are NumPy's rules, except that float64
/// never appears unasked: an integer with a float takes the float's dtype, and uint64 with a signed
/// integer is a `DtypeError`.
Dtype result_type(Dtype a, Dtype b);

/// NumPy's safe casts: those that lose nothing, and from any integer to float64.
bool can_cast(Dtype from, Dtype to);

/// The bits of one float16 element.
struct Float16 {
  uint16_t bits;
};

/// The bits of one bfloat16 element.
struct BFloat16 {
  uint16_t bits;
};

/// `std::complex`, recognised without its large header.
template <class T>
concept Complex = std::floating_point<typename T::value_type> && requires(T z) { z.imag(); };

/// The dtype whose elements have the memory layout of `T`.
template <class T>
consteval Dtype dtype_of() {
  if constexpr (std::same_as<T, bool>) {
    return bool_;
  } else if constexpr (std::integral<T> && sizeof(T) <= 8) {
    constexpr std::array integers{int8, int16, int32, int64, uint8, uint16, uint32, uint64};
    return integers[std::countr_zero(sizeof(T)) + (std::signed_integral<T> ? 0 : 4)];
  } else if constexpr (std::same_as<T, Float16>) {
    return float16;
  } else if constexpr (std::same_as<T, BFloat16>) {
    return bfloat16;
  } else if constexpr (std::same_as<T, float>) {
    return float32;
  } else if constexpr (std::same_as<T, double>) {
    return float64;
  } else {
    static_assert(Complex<T> && sizeof(T) <= 16, "no dtype has this element type");
    return sizeof(T) == 8 ? complex64 : complex128;
  }
}

}  // namespace wgt
