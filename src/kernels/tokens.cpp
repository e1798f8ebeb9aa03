#include "kernels/tokens.hpp"

#include <algorithm>
#include <cctype>

namespace wgt::kernels {
namespace {

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

/// Removes and returns a word, a comment or one other character.
std::string_view take_token(std::string_view& source) {
  size_t length = source.starts_with("//") ? std::min(source.find('\n'), source.size()) : 1;
  while (length < source.size() && is_word_character(source[0]) &&
         is_word_character(source[length])) {
    ++length;
  }
  const std::string_view token = source.substr(0, length);
  source.remove_prefix(length);
  return token;
}

}  // namespace

std::vector<std::string> lines_of(std::string_view source) {
  std::vector<std::string> lines;
  while (!source.empty()) {
    const size_t end = std::min(source.find('\n'), source.size() - 1);
    lines.emplace_back(source.substr(0, end + 1));
    source.remove_prefix(end + 1);
  }
  return lines;
}

std::vector<std::string_view> words_of(std::string_view source) {
  std::vector<std::string_view> words;
  while (!source.empty()) {
    const std::string_view token = take_token(source);
    if (is_word_character(token[0])) words.push_back(token);
  }
  return words;
}

std::string replace_words(std::string_view source,
                          const std::function<std::string(std::string_view)>& replacement) {
  std::string result;
  while (!source.empty()) {
    const std::string_view token = take_token(source);
    if (is_word_character(token[0])) {
      result += replacement(token);
    } else {
      result += token;
    }
  }
  return result;
}

}  // namespace wgt::kernels
