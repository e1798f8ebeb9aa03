#pragma once

#include "io/files.hpp"

namespace wgt::io {

Array read_npy(ByteSource& source, Device device);

/// The header and the data of a `.npy` file.
std::vector<std::string> npy_pieces(const Array& x);

}  // namespace wgt::io
