#include "kernels/shader.hpp"

#include <cctype>
#include <set>
#include <span>

#include "core/text.hpp"

namespace wgt::kernels {
namespace {

using Lines = std::vector<std::string>;

constexpr std::array library_files{"portable", "float", "exact", "integer", "storage", "cast"};

Lines lines_of(std::string_view source) {
  Lines lines;
  while (!source.empty()) {
    const size_t end = std::min(source.find('\n'), source.size() - 1);
    lines.emplace_back(source.substr(0, end + 1));
    source.remove_prefix(end + 1);
  }
  return lines;
}

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

/// Calls `visit` with each word of the code in `line`, and with each other character.
template <class Visit>
void for_each_token(std::string_view line, Visit visit) {
  while (!line.empty()) {
    size_t length = line.starts_with("//") ? line.size() : 1;
    while (length < line.size() && is_word_character(line[0]) && is_word_character(line[length])) {
      ++length;
    }
    visit(line.substr(0, length));
    line.remove_prefix(length);
  }
}

std::vector<std::string_view> words_of(std::string_view line) {
  std::vector<std::string_view> words;
  for_each_token(line, [&](std::string_view token) {
    if (is_word_character(token[0])) words.push_back(token);
  });
  return words;
}

/// Replaces a loop's variable by a value, also at the end of a name: `term_stage` becomes `term_0`.
std::string substitute(std::string_view line, std::string_view variable, int64_t value) {
  const std::string suffix = text("_{}", variable);
  std::string result;
  for_each_token(line, [&](std::string_view token) {
    if (token == variable) {
      result += text("{}u", value);
    } else if (token.ends_with(suffix)) {
      result += text("{}{}", token.substr(0, token.size() - variable.size()), value);
    } else {
      result += token;
    }
  });
  return result;
}

// Arrays stay in registers only if every index is a constant, and no compiler promises to unroll.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the loops nest.
void unroll(std::span<const std::string> lines, const Shader& shader, std::string& output) {
  for (size_t at = 0; at < lines.size(); ++at) {
    if (!lines[at].ends_with("// unroll\n")) {
      output += lines[at];
      continue;
    }
    // for (var VARIABLE = 0u; VARIABLE < BOUND; VARIABLE++) {
    const std::vector<std::string_view> words = words_of(lines[at]);
    const auto named = shader.counts.find(words[5]);
    const int64_t bound =
        named != shader.counts.end() ? named->second : std::stoi(std::string(words[5]));
    const std::string indent = lines[at].substr(0, lines[at].find('f'));
    const size_t first = at + 1;
    while (lines[at] != indent + "}\n") ++at;

    for (int64_t value = 0; value < bound; ++value) {
      Lines body;
      for (const std::string& line : lines.subspan(first, at - first)) {
        body.push_back(substitute(line, words[2], value));
      }
      output += text("{}{  // {} = {}\n", indent, words[2], value);
      unroll(body, shader, output);
      output += indent + "}\n";
    }
  }
}

/// The library's declarations by name.
const std::map<std::string, std::string, std::less<>>& library() {
  static const auto declarations = [] {
    std::map<std::string, std::string, std::less<>> found;
    for (const std::string_view file : library_files) {
      std::string* current = nullptr;
      for (const std::string& line : lines_of(embedded_wgsl(file))) {
        if (line.starts_with("//")) continue;
        if (std::isalpha(static_cast<unsigned char>(line[0])) != 0) {
          current = &found[std::string(words_of(line)[1])];
        }
        if (current != nullptr) *current += line;
      }
    }
    return found;
  }();
  return declarations;
}

void link(std::string& source) {
  std::set<std::string_view> linked;
  for (size_t scanned = 0; scanned < source.size();) {
    const Lines unscanned = lines_of(std::string_view(source).substr(scanned));
    scanned = source.size();
    for (const std::string& line : unscanned) {
      for (const std::string_view word : words_of(line)) {
        const auto found = library().find(word);
        if (found != library().end() && linked.insert(found->first).second) source += found->second;
      }
    }
  }
}

}  // namespace

std::string wgsl_of(const Shader& shader) {
  std::string source;
  for (const auto& [name, value] : shader.counts) source += text("const {} = {}u;\n", name, value);
  for (const auto& [name, value] : shader.flags) {
    source += text("const {} = {};\n", name, value ? "true" : "false");
  }
  unroll(lines_of("\n" + shader.generated), shader, source);
  for (const std::string_view file : shader.family) {
    unroll(lines_of(text("{}\n", embedded_wgsl(file))), shader, source);
  }
  link(source);
  return source;
}

}  // namespace wgt::kernels
