#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

// Just enough lexing of WGSL to rename and to link.
namespace wgt::kernels {

/// Each with its line break.
std::vector<std::string> lines_of(std::string_view source);

/// The names, keywords and numbers outside comments.
std::vector<std::string_view> words_of(std::string_view source);

/// `source` with each of those replaced.
std::string replace_words(std::string_view source,
                          const std::function<std::string(std::string_view)>& replacement);

}  // namespace wgt::kernels
