#include "kernels/shader.hpp"

#include <span>
#include <utility>

#include "core/text.hpp"
#include "kernels/library.hpp"
#include "kernels/tokens.hpp"

namespace wgt::kernels {
namespace {

using Lines = std::vector<std::string>;
using Counts = decltype(Shader::counts);

/// The constants that are declared as `const NAME = 123u;`.
Counts counts_in(const Lines& lines) {
  Counts counts;
  for (const std::string& line : lines) {
    if (!line.starts_with("const ")) continue;
    const std::vector<std::string_view> words = words_of(line);
    if (words.size() == 3 && words[2].find_first_not_of("0123456789u") == std::string_view::npos) {
      counts.emplace(words[1], std::stoll(std::string(words[2])));
    }
  }
  return counts;
}

/// Replaces a loop's variable by a value, also at the end of a name: `term_stage` becomes `term_0`.
std::string substitute(std::string_view line, std::string_view variable, int64_t value) {
  const std::string suffix = text("_{}", variable);
  return replace_words(line, [&](std::string_view word) {
    if (word == variable) return text("{}u", value);
    if (!word.ends_with(suffix)) return std::string(word);
    return text("{}{}", word.substr(0, word.size() - variable.size()), value);
  });
}

// Arrays stay in registers only if every index is a constant, and no compiler promises to unroll.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the loops nest.
void unroll(std::span<const std::string> lines, const Counts& counts, std::string& output) {
  for (size_t at = 0; at < lines.size(); ++at) {
    if (!lines[at].ends_with("// unroll\n")) {
      output += lines[at];
      continue;
    }
    // for (var VARIABLE = 0u; VARIABLE < BOUND; VARIABLE++) {
    const std::vector<std::string_view> words = words_of(lines[at]);
    const auto named = counts.find(words[5]);
    const int64_t bound = named != counts.end() ? named->second : std::stoi(std::string(words[5]));
    const std::string indent = lines[at].substr(0, lines[at].find('f'));
    const size_t first = at + 1;
    while (lines[at] != indent + "}\n") ++at;

    for (int64_t value = 0; value < bound; ++value) {
      Lines body;
      for (const std::string& line : lines.subspan(first, at - first)) {
        body.push_back(substitute(line, words[2], value));
      }
      output += text("{}{  // {} = {}\n", indent, words[2], value);
      unroll(body, counts, output);
      output += indent + "}\n";
    }
  }
}

}  // namespace

std::string wgsl_of(const Shader& shader) {
  if (shader.is_from_user()) return shader.generated;
  std::string source;
  for (const auto& [name, value] : shader.counts) source += text("const {} = {}u;\n", name, value);
  for (const auto& [name, value] : shader.flags) {
    source += text("const {} = {};\n", name, value ? "true" : "false");
  }
  source += "\n" + shader.generated;
  for (const std::string_view file : shader.family) source += text("{}\n", embedded_wgsl(file));
  link_library(source);
  Lines lines = lines_of(source);
  // Directives must come before all declarations.
  std::string unrolled;
  for (std::string& line : lines) {
    if (line.starts_with("enable ") || line.starts_with("diagnostic(")) {
      unrolled += std::exchange(line, {});
    }
  }
  unroll(lines, counts_in(lines), unrolled);
  return unrolled;
}

}  // namespace wgt::kernels
