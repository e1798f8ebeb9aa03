#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace wgt::kernels {

/// The recipe for a shader's text. It is cheap to make and compare; the text is not.
struct Shader {
  std::vector<std::string_view> family;  ///< The hand-written files that call the generated part
  std::map<std::string, int64_t, std::less<>> counts;
  std::map<std::string, bool> flags;
  std::string generated;
  int outputs = 1;  ///< Writable bindings, which follow the parameters
  int inputs = 0;   ///< Read-only bindings, which follow those

  /// Then `generated` is all of it, and nothing is known of its accesses.
  bool is_from_user() const { return family.empty(); }

  friend bool operator==(const Shader&, const Shader&) = default;
};

/// Complete WGSL: loops marked `// unroll` are written out, and the library functions that the
/// text calls are appended.
std::string wgsl_of(const Shader& shader);

}  // namespace wgt::kernels
