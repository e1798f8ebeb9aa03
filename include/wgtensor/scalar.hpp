#pragma once

#include "wgtensor/dtype.hpp"

namespace wgt {

/// The families of dtypes, in the order in which they promote.
enum class Kind : uint8_t { boolean, unsigned_integer, signed_integer, floating, complex };

Kind kind_of(Dtype dtype);

template <class T>
concept Number = std::is_arithmetic_v<T> || Complex<T>;

/// A plain number. Like a Python number it has a kind but no width, and takes the dtype of the
/// array that it meets.
class Scalar {
 public:
  Scalar() = default;

  template <Number T>
  Scalar(T value) {
    if constexpr (Complex<T>) {
      *this = complex(value.real(), value.imag());
    } else if constexpr (std::floating_point<T>) {
      kind_ = Kind::floating;
      real_ = static_cast<double>(value);
    } else {
      kind_ = std::same_as<T, bool>     ? Kind::boolean
              : std::signed_integral<T> ? Kind::signed_integer
                                        : Kind::unsigned_integer;
      bits_ = static_cast<uint64_t>(+value);
      real_ = static_cast<double>(value);
    }
  }

  static Scalar complex(double real, double imag) {
    Scalar z = real;
    z.kind_ = Kind::complex;
    z.imag_ = imag;
    return z;
  }

  /// An integer too wide for 64 bits, as Python has them. Only a floating dtype can hold it.
  static Scalar wide_integer(double value) {
    Scalar number = value;
    number.kind_ = Kind::signed_integer;
    return number;
  }

  bool is_wide_integer() const { return kind_ == Kind::signed_integer && bits_ == 0 && real_ != 0; }

  Kind kind() const { return kind_; }
  double real() const { return real_; }
  double imag() const { return imag_; }

  /// The exact value of a boolean or an integer, in two's complement.
  uint64_t bits() const { return bits_; }

 private:
  Kind kind_ = Kind::boolean;
  uint64_t bits_ = 0;
  double real_ = 0;
  double imag_ = 0;
};

/// Where an array meets a plain number: its own dtype, unless the number is of a higher kind.
Dtype result_type(Dtype dtype, const Scalar& number);

}  // namespace wgt
