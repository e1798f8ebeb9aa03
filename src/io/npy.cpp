#include "io/npy.hpp"

#include <algorithm>
#include <cstring>

#include "core/text.hpp"
#include "io/npy_header.hpp"
#include "wgtensor/error.hpp"
#include "wgtensor/io.hpp"

namespace wgt {
namespace {

constexpr uint32_t max_header_bytes = 65535;

std::string read_signature(io::ByteSource& source) {
  return source.read(std::min<int64_t>(source.left(), io::npy_magic.size()), "the signature");
}

}  // namespace

Array io::read_npy(ByteSource& source, Device device) {
  const std::string magic = read_signature(source);
  if (magic.empty()) throw FileError("it is empty");
  if (magic.starts_with("PK")) {
    throw FileError("it is a zip archive, such as .npz, and not one array");
  }
  if (magic != npy_magic) refuse_format("a .npy file", magic, source);
  const int version = static_cast<uint8_t>(source.read(2, "the version")[0]);
  if (version < 1 || version > 3) {
    throw FileError(text("its version is {}, not 1, 2 or 3", version));
  }
  uint32_t length = 0;
  const std::string length_bytes = source.read(version == 1 ? 2 : 4, "the header's length");
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  if (length > max_header_bytes) {
    throw FileError(text("its header has {} bytes; the limit is {}", length, max_header_bytes));
  }
  const NpyHeader header = parse_npy_header(source.read(length, "the header"));
  Array x =
      source.read_array(header.dtype, header.shape, header.order, header.is_big_endian, device);
  // NumPy can write several arrays to one file, and also loads only the first.
  if (const int64_t left = source.left(); left > 0 && read_signature(source) != npy_magic) {
    throw FileError(text("{} bytes follow the array", left));
  }
  return x;
}

void io::write_npy(const Array& x, const ByteSink& sink) {
  sink(npy_preamble(x.dtype(), x.shape()));
  write_elements(x, sink);
}

Array load(const std::string& path, Device device) {
  std::vector<Array> loaded;
  io::explain_read("load", path, [&] {
    io::FileSource file(path);
    loaded.push_back(io::read_npy(file, device));
  });
  return loaded[0];
}

void save(const std::string& path, const Array& x) {
  io::write_file(path, [&](const io::ByteSink& sink) { io::write_npy(x, sink); });
}

}  // namespace wgt
