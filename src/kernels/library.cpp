#include "kernels/library.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "core/text.hpp"
#include "kernels/tokens.hpp"

namespace wgt::kernels {
namespace {

using Declarations = std::map<std::string, std::string, std::less<>>;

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
        current = &declarations[std::string(words_of(line)[1])];
      }
      if (current != nullptr) *current += line;
    }
  }
  // All twins are named before any is written, since they call each other.
  std::vector<std::string> originals;
  for (const auto& [name, code] : declarations) {
    if (takes_or_gives_floats(code) && !declarations.contains(twin_name(name))) {
      originals.push_back(name);
    }
  }
  for (const std::string& name : originals) declarations[twin_name(name)];
  for (const std::string& name : originals) {
    declarations[twin_name(name)] = to_float64(declarations[name], declarations);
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
      if (found != library().end() && linked.insert(found->first).second) source += found->second;
    }
  }
}

std::string in_float64(std::string_view code) { return to_float64(code, library()); }

}  // namespace wgt::kernels
