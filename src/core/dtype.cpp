#include "core/dtype.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "wgtensor/error.hpp"

namespace wgt {
namespace {

struct DtypeRow {
  std::string_view name;
  Kind kind;
  int bytes;
  int precision;  ///< Bits of magnitude
};

constexpr std::array<DtypeRow, dtype_count> dtype_table{{
    {"bool", Kind::boolean, 1, 1},
    {"int8", Kind::signed_integer, 1, 7},
    {"int16", Kind::signed_integer, 2, 15},
    {"int32", Kind::signed_integer, 4, 31},
    {"int64", Kind::signed_integer, 8, 63},
    {"uint8", Kind::unsigned_integer, 1, 8},
    {"uint16", Kind::unsigned_integer, 2, 16},
    {"uint32", Kind::unsigned_integer, 4, 32},
    {"uint64", Kind::unsigned_integer, 8, 64},
    {"float16", Kind::floating, 2, 11},
    {"bfloat16", Kind::floating, 2, 8},
    {"float32", Kind::floating, 4, 24},
    {"float64", Kind::floating, 8, 53},
    {"complex64", Kind::complex, 8, 24},
    {"complex128", Kind::complex, 16, 53},
}};

const DtypeRow& row_of(Dtype dtype) { return dtype_table[static_cast<size_t>(dtype)]; }

}  // namespace

std::string_view to_string(Dtype dtype) { return row_of(dtype).name; }
int itemsize(Dtype dtype) { return row_of(dtype).bytes; }
Kind kind_of(Dtype dtype) { return row_of(dtype).kind; }
int precision_of(Dtype dtype) { return row_of(dtype).precision; }

std::optional<Dtype> find_dtype(Kind kind, int bytes) {
  for (size_t i = 0; i < dtype_table.size(); ++i) {
    if (dtype_table[i].kind == kind && dtype_table[i].bytes == bytes) return static_cast<Dtype>(i);
  }
  return std::nullopt;
}

Dtype default_dtype(const Scalar& number) {
  switch (number.kind()) {
    case Kind::boolean: return bool_;
    case Kind::unsigned_integer: return number.bits() > INT64_MAX ? uint64 : int64;
    case Kind::signed_integer: return int64;
    case Kind::floating: return float32;
    case Kind::complex: break;
  }
  return complex64;
}

Dtype dtype_of_sum(Dtype dtype) {
  const Kind kind = kind_of(dtype);
  return kind >= Kind::floating ? dtype : kind == Kind::unsigned_integer ? uint64 : int64;
}

bool can_cast(Dtype from, Dtype to) {
  return is_lossless(from, to) || (is_integer(kind_of(from)) && part_dtype(to) == float64);
}

bool is_lossless(Dtype from, Dtype to) {
  if (from == bfloat16 && to == float16) return false;  // It has the precision, but not the range.
  return kind_of(from) <= kind_of(to) && precision_of(from) <= precision_of(to);
}

Dtype result_type(Dtype a, Dtype b) {
  if (a == b) return a;
  if (kind_of(a) > kind_of(b)) std::swap(a, b);
  if (kind_of(a) < Kind::floating && kind_of(b) >= Kind::floating) return b;
  for (int i = 0; i < dtype_count; ++i) {
    const auto candidate = static_cast<Dtype>(i);
    if (kind_of(candidate) == kind_of(b) && is_lossless(a, candidate) &&
        is_lossless(b, candidate)) {
      return candidate;
    }
  }
  throw DtypeError(text("no integer dtype holds both {} and {}; convert one with astype", a, b));
}

Dtype result_type(Dtype dtype, const Scalar& number) {
  const bool are_integers = is_integer(number.kind()) && is_integer(kind_of(dtype));
  return are_integers || number.kind() <= kind_of(dtype)
             ? dtype
             : result_type(dtype, default_dtype(number));
}

}  // namespace wgt
