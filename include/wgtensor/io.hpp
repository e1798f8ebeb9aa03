#pragma once

#include <map>
#include <string>

#include "wgtensor/array.hpp"

namespace wgt {

/// Reads a `.npy` file of version 1 to 3, in either byte order and either axis order.
Array load(const std::string& path, Device device = default_device());

/// Writes a `.npy` file. An existing file is replaced only by a complete new one.
/// The format has no bfloat16, which is a `DtypeError`.
void save(const std::string& path, const Array& x);

using NamedArrays = std::map<std::string, Array>;

/// Reads a `.npz` or `.safetensors` file. Pickled objects are refused.
NamedArrays load_archive(const std::string& path, Device device = default_device());

/// Writes the format that the path ends with: `.npz`, which has no bfloat16, or `.safetensors`,
/// which has no complex128. An existing file is replaced only by a complete new one.
void save_archive(const std::string& path, const NamedArrays& arrays);

/// Lets `write` fill a new file beside the target, and then renames it, so that a failure leaves
/// any old file whole.
void replace_file(const std::string& path, const std::function<void(const std::string&)>& write);

}  // namespace wgt
