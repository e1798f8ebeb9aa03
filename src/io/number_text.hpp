#pragma once

#include <string>
#include <vector>

#include "core/dtype.hpp"

// Numbers as NumPy's default print options give them.
namespace wgt::io {

/// A number on its own.
std::string format_scalar(const Scalar& value, Dtype dtype);

/// The elements of an array, in one notation and of one width.
std::vector<std::string> format_elements(const std::vector<Scalar>& values, Dtype dtype);

}  // namespace wgt::io
