#pragma once

#include <string>
#include <string_view>

#include "core/dtype.hpp"
#include "wgtensor/shape.hpp"

namespace wgt::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  Dtype dtype = float32;
  bool is_big_endian = false;
  Order order = Order::row_major;
  Shape shape;
};

/// Reads the Python dictionary that describes a `.npy` file. Throws `FileError`.
NpyHeader parse_npy_header(std::string_view dictionary);

/// All that precedes the data of a row-major, little-endian file of version 1.
std::string npy_preamble(Dtype dtype, const Shape& shape);

}  // namespace wgt::io
