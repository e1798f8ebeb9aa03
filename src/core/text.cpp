#include "core/text.hpp"

#include <cstdio>

namespace wgt {

Piece::Piece(const Scalar& number) {
  const bool is_whole = number.kind() < Kind::floating && !number.is_wide_integer();
  if (is_whole && number.kind() == Kind::signed_integer) {
    text = std::to_string(static_cast<int64_t>(number.bits()));
  } else if (is_whole) {
    text = std::to_string(number.bits());
  } else {
    std::array<char, 64> digits{};
    const char* pattern = number.kind() == Kind::complex ? "(%g%+gj)" : "%g";
    std::snprintf(digits.data(), digits.size(), pattern, number.real(), number.imag());
    text = digits.data();
  }
}

std::string fill_pattern(std::string_view pattern, std::initializer_list<Piece> pieces) {
  std::string result;
  for (const Piece& piece : pieces) {
    const size_t hole = pattern.find("{}");
    if (hole == std::string_view::npos) break;
    result.append(pattern.substr(0, hole)).append(piece.text);
    pattern.remove_prefix(hole + 2);
  }
  return result.append(pattern);
}

std::string join(const std::vector<std::string>& items, std::string_view separator) {
  std::string result;
  for (const std::string& item : items) {
    if (&item != items.data()) result += separator;
    result += item;
  }
  return result;
}

}  // namespace wgt
