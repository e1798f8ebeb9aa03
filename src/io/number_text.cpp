#include "io/number_text.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "core/element.hpp"
#include "core/text.hpp"

namespace wgt::io {
namespace {

constexpr int max_array_decimals = 8;

/// A finite number as `whole.fraction`, then any exponent.
struct Digits {
  std::string whole;  ///< With its sign
  std::string fraction;
  std::optional<int> exponent;
};

// Not `to_chars`, whose tables would weigh on the web build. The point is the locale's.
Digits digits_of(double value, bool scientific, int decimals) {
  constexpr std::string_view numerals = "-0123456789";
  std::array<char, 64> buffer{};
  std::snprintf(buffer.data(), buffer.size(), scientific ? "%#.*e" : "%#.*f", decimals, value);
  const std::string printed = buffer.data();
  const size_t mark = std::min(printed.find('e'), printed.size());
  Digits digits{printed.substr(0, printed.find_first_not_of(numerals)),
                printed.substr(mark - decimals, decimals), std::nullopt};
  if (mark < printed.size()) digits.exponent = std::stoi(printed.substr(mark + 1));
  return digits;
}

/// Parsed with no decimal point, which `strtod` would take from the locale.
double value_of(const Digits& digits) {
  const int64_t exponent = digits.exponent.value_or(0) - std::ssize(digits.fraction);
  return std::strtod(text("{}{}e{}", digits.whole, digits.fraction, exponent).c_str(), nullptr);
}

/// The fewest digits that tell the value from its neighbours in `dtype`, up to `max_decimals`.
Digits shortest_digits(double value, Dtype dtype, bool scientific, int max_decimals) {
  int decimals = 0;
  double rounded = value;
  for (; decimals < 17; ++decimals) {
    rounded = value_of(digits_of(value, true, decimals));
    if (convert(rounded, dtype).real() == value) break;
  }
  if (!scientific) {
    decimals -= digits_of(rounded, true, decimals).exponent.value_or(0);
  }
  Digits digits = digits_of(decimals > max_decimals ? value : rounded, scientific,
                            std::clamp(decimals, 0, max_decimals));
  digits.fraction.erase(digits.fraction.find_last_not_of('0') + 1);
  return digits;
}

std::string pad_left(const std::string& word, size_t width, char fill = ' ') {
  return std::string(width - std::min(width, word.size()), fill) + word;
}

std::string exponent_text(std::optional<int> exponent, size_t width = 2) {
  if (!exponent) return "";
  return (*exponent < 0 ? "e-" : "e+") + pad_left(std::to_string(std::abs(*exponent)), width, '0');
}

std::string_view special_text(double value) {
  return std::isnan(value) ? "nan" : value < 0 ? "-inf" : "inf";
}

std::string with_sign(const std::string& number, bool always) {
  return always && !number.starts_with('-') ? "+" + number : number;
}

/// Where positional notation would show digits that the dtype does not have.
double scientific_threshold(Dtype dtype) {
  return is_half(dtype) ? 1e3 : dtype == float32 ? 1e6 : 1e16;
}

std::string format_real(double value, Dtype dtype, bool keeps_point) {
  if (!std::isfinite(value)) return std::string(special_text(value));
  const double size = std::abs(value);
  const bool scientific = size != 0 && (size < 1e-4 || size >= scientific_threshold(dtype));
  Digits digits = shortest_digits(value, dtype, scientific, 24);
  if (digits.fraction.empty() && keeps_point && !scientific) digits.fraction = "0";
  return digits.whole + (digits.fraction.empty() ? "" : ".") + digits.fraction +
         exponent_text(digits.exponent);
}

bool needs_scientific(const std::vector<double>& values, Dtype dtype) {
  double least = HUGE_VAL;
  double greatest = 0;
  for (const double value : values) {
    if (!std::isfinite(value) || value == 0) continue;
    least = std::min(least, std::abs(value));
    greatest = std::max(greatest, std::abs(value));
  }
  return greatest >= std::min(scientific_threshold(dtype), 1e8) ||
         least < convert(1e-4, dtype).real() || convert(greatest / least, dtype).real() > 1e3;
}

std::vector<std::string> format_reals(const std::vector<double>& values, Dtype dtype,
                                      bool always_sign) {
  const bool scientific = needs_scientific(values, dtype);
  const auto shortest = [&](double value) {
    return shortest_digits(value, dtype, scientific, max_array_decimals);
  };
  size_t decimals = 0;
  size_t exponent_width = 2;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    const Digits digits = shortest(value);
    decimals = std::max(decimals, digits.fraction.size());
    if (std::abs(digits.exponent.value_or(0)) >= 100) exponent_width = 3;
  }
  std::vector<std::string> words;
  for (const double value : values) {
    std::string word(special_text(value));
    if (std::isfinite(value)) {
      Digits digits = shortest(value);
      if (scientific && digits.fraction.size() < decimals) {
        digits = digits_of(value, true, static_cast<int>(decimals));
      }
      digits.fraction.resize(decimals, ' ');
      word = digits.whole + "." + digits.fraction + exponent_text(digits.exponent, exponent_width);
    }
    words.push_back(with_sign(word, always_sign));
  }
  return words;
}

std::vector<std::string> aligned(std::vector<std::string> words, size_t width = 0) {
  for (const std::string& word : words) width = std::max(width, word.size());
  for (std::string& word : words) word = pad_left(word, width);
  return words;
}

std::vector<std::string> format_parts(const std::vector<Scalar>& values, Dtype dtype,
                                      bool imaginary) {
  std::vector<double> parts;
  parts.reserve(values.size());
  for (const Scalar& value : values) parts.push_back(imaginary ? value.imag() : value.real());
  return aligned(format_reals(parts, part_dtype(dtype), imaginary));
}

}  // namespace

std::string format_scalar(const Scalar& value, Dtype dtype) {
  if (dtype == bool_) return value.bits() != 0 ? "True" : "False";
  if (is_integer(kind_of(dtype))) return text("{}", value);
  if (is_floating(dtype)) return format_real(value.real(), dtype, true);
  std::string imaginary = format_real(value.imag(), part_dtype(dtype), false) + "j";
  if (value.real() == 0 && !std::signbit(value.real())) return imaginary;
  return text("({}{})", format_real(value.real(), part_dtype(dtype), false),
              with_sign(imaginary, true));
}

std::vector<std::string> format_elements(const std::vector<Scalar>& values, Dtype dtype) {
  std::vector<std::string> words;
  if (kind_of(dtype) < Kind::floating) {
    for (const Scalar& value : values) words.push_back(format_scalar(value, dtype));
    return aligned(std::move(words), dtype == bool_ ? 5 : 0);
  }
  words = format_parts(values, dtype, false);
  if (is_complex(dtype)) {
    std::vector<std::string> imaginary = format_parts(values, dtype, true);
    for (size_t i = 0; i < words.size(); ++i) {
      words[i] += imaginary[i].insert(imaginary[i].find_last_not_of(' ') + 1, "j");
    }
  }
  return words;
}

}  // namespace wgt::io
