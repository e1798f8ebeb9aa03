#pragma once

#include "io/files.hpp"

namespace wgt::io {

Array read_npy(ByteSource& source, Device device);
void write_npy(const Array& x, const ByteSink& sink);

}  // namespace wgt::io
