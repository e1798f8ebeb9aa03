#pragma once

#include "wgtensor/io.hpp"

namespace wgt::io {

NamedArrays read_npz(const std::string& path, Device device);
void write_npz(const std::string& path, const NamedArrays& arrays);

NamedArrays read_safetensors(const std::string& path, Device device);
void write_safetensors(const std::string& path, const NamedArrays& arrays);

}  // namespace wgt::io
