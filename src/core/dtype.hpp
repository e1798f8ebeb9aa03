#pragma once

#include <optional>

#include "wgtensor/scalar.hpp"

namespace wgt {

inline constexpr int dtype_count = static_cast<int>(complex128) + 1;

/// The dtype of this kind and size; for two-byte floats, float16.
std::optional<Dtype> find_dtype(Kind kind, int bytes);

inline bool is_floating(Dtype dtype) { return kind_of(dtype) == Kind::floating; }
inline bool is_complex(Dtype dtype) { return kind_of(dtype) == Kind::complex; }
inline bool is_half(Dtype dtype) { return dtype == float16 || dtype == bfloat16; }
inline bool is_integer(Kind kind) {
  return kind == Kind::signed_integer || kind == Kind::unsigned_integer;
}

/// The dtype of a complex dtype's parts. Any other is its own.
inline Dtype part_dtype(Dtype dtype) {
  return dtype == complex64 ? float32 : dtype == complex128 ? float64 : dtype;
}

/// The bits of a floating or complex dtype's significand, with the implicit one.
int precision_of(Dtype dtype);

/// What a plain number becomes when it meets no array.
Dtype default_dtype(const Scalar& number);

/// Whether `to` holds every value of `from` exactly.
bool is_lossless(Dtype from, Dtype to);

/// Integers and booleans are summed in 64 bits.
Dtype dtype_of_sum(Dtype dtype);

}  // namespace wgt
