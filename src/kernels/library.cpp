#include "kernels/library.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "core/text.hpp"
#include "kernels/tokens.hpp"

namespace wgt::kernels {
namespace {

struct Declaration {
  std::string code;
  bool is_twin = false;  ///< Then `code` is that of its original, and is changed when it is linked
};

using Declarations = std::map<std::string, Declaration, std::less<>>;

constexpr std::array library_files{"portable", "float",   "elementary", "double",
                                   "exact",    "integer", "storage",    "cast"};

std::string twin_name(std::string_view name) {
  if (name.ends_with("_f32")) name.remove_suffix(4);
  return text("{}_f64", name);
}

bool takes_or_gives_floats(std::string_view declaration) {
  const auto words = words_of(declaration.substr(0, declaration.find('{')));
  return words[0] == "fn" && std::ranges::any_of(words, [](std::string_view word) {
           return word == "f32" || word == "vec2f" || word == "vec3f";
         });
}

std::string to_float64(std::string_view code, const Declarations& declarations) {
  return replace_words(code, [&](std::string_view word) {
    if (word == "f32") return std::string("f64");
    if (word == "vec2f" || word == "vec3f") return text("{}<f64>", word.substr(0, 4));
    const bool is_number = std::isdigit(static_cast<unsigned char>(word[0])) != 0;
    if (is_number && word.ends_with('f')) return text("{}lf", word.substr(0, word.size() - 1));
    const std::string twin = twin_name(word);
    return declarations.contains(word) && declarations.contains(twin) ? twin : std::string(word);
  });
}

Declarations read_library() {
  Declarations declarations;
  for (const std::string_view file : library_files) {
    std::string* current = nullptr;
    for (const std::string& line : lines_of(embedded_wgsl(file))) {
      if (line.starts_with("//")) continue;
      if (std::isalpha(static_cast<unsigned char>(line[0])) != 0) {
        current = &declarations[std::string(words_of(line)[1])].code;
      }
      if (current != nullptr) *current += line;
    }
  }
  for (const auto& [name, declaration] : declarations) {
    if (!declaration.is_twin && takes_or_gives_floats(declaration.code)) {
      declarations.try_emplace(twin_name(name), Declaration{declaration.code, true});
    }
  }
  return declarations;
}

const Declarations& library() {
  static const Declarations declarations = read_library();
  return declarations;
}

}  // namespace

void link_library(std::string& source) {
  std::set<std::string_view> linked;
  for (size_t scanned = 0; scanned < source.size();) {
    const std::string unscanned = source.substr(scanned);
    scanned = source.size();
    for (const std::string_view word : words_of(unscanned)) {
      const auto found = library().find(word);
      if (found == library().end() || !linked.insert(found->first).second) continue;
      const auto& [code, is_twin] = found->second;
      source += is_twin ? in_float64(code) : code;
    }
  }
}

std::string in_float64(std::string_view code) { return to_float64(code, library()); }

}  // namespace wgt::kernels
