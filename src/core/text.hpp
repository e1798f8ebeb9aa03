#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

#include "wgtensor/scalar.hpp"
#include "wgtensor/shape.hpp"

namespace wgt {

/// An argument of `text`.
struct Piece {
  Piece(const char* value) : text(value) {}
  Piece(std::string_view value) : text(value) {}
  Piece(std::string value) : text(std::move(value)) {}
  Piece(Dtype dtype) : text(to_string(dtype)) {}
  Piece(const Dims& dims) : text(to_string(dims)) {}
  Piece(const Scalar& number);
  template <std::integral T>
  Piece(T number) : text(std::to_string(number)) {}

  std::string text;
};

std::string fill_pattern(std::string_view pattern, std::initializer_list<Piece> pieces);

/// Replaces each `{}` with the next argument. `std::format` would add 128 kB to the web build.
template <class... Arguments>
std::string text(std::string_view pattern, const Arguments&... arguments) {
  return fill_pattern(pattern, {Piece(arguments)...});
}

std::string join(const std::vector<std::string>& items, std::string_view separator);

}  // namespace wgt
