#pragma once

#include <string>
#include <string_view>

// The WGSL functions and constants that any kernel may use.
//
// Each one for float32, `NAME` or `NAME_f32`, has a float64 twin called `NAME_f64`. Unless
// double.wgsl declares the twin, it is the same text with the types changed.
namespace wgt::kernels {

/// Appends the declarations that `source` needs.
void link_library(std::string& source);

/// float32 code, changed to compute in float64.
std::string in_float64(std::string_view code);

/// The text of a `.wgsl` file of this project, by its name without the extension.
std::string_view embedded_wgsl(std::string_view name);

}  // namespace wgt::kernels
