#pragma once

#include <string>

#include "wgtensor/array.hpp"

namespace wgt {

/// Reads a `.npy` file of version 1 to 3, in either byte order and either axis order.
Array load(const std::string& path, Device device = default_device());

/// Writes a `.npy` file. An existing file is replaced only by a complete new one.
/// The format has no bfloat16, which is a `DtypeError`.
void save(const std::string& path, const Array& x);

}  // namespace wgt
