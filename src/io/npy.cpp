#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>

#include "core/text.hpp"
#include "io/npy_header.hpp"
#include "ops/record.hpp"
#include "wgtensor/creation.hpp"
#include "wgtensor/error.hpp"
#include "wgtensor/io.hpp"

namespace wgt {
namespace {

namespace fs = std::filesystem;

/// Hands out a file's bytes, and never allocates more than the file has.
class FileReader {
 public:
  explicit FileReader(const std::string& path) : stream_(path, std::ios::binary) {
    if (!stream_) throw FileError(std::strerror(errno));
    std::error_code error;
    left_ = static_cast<int64_t>(fs::file_size(path, error));
    if (error) throw FileError(error.message());
  }

  int64_t left() const { return left_; }

  void require(int64_t count, std::string_view what) const {
    if (count > left_) {
      throw FileError(
          text("it is cut short: {} takes {} bytes, and {} are left", what, count, left_));
    }
  }

  std::string read(int64_t count, std::string_view what) {
    require(count, what);
    std::string bytes(count, '\0');
    if (!stream_.read(bytes.data(), count)) throw FileError(text("{} cannot be read", what));
    left_ -= count;
    return bytes;
  }

 private:
  std::ifstream stream_;
  int64_t left_ = 0;
};

io::NpyHeader read_header(FileReader& file) {
  const std::string magic =
      file.read(std::min<int64_t>(file.left(), io::npy_magic.size()), "the signature");
  if (magic.empty()) throw FileError("it is empty");
  if (magic.starts_with("PK"))
    throw FileError("it is a zip archive, such as .npz; extract a .npy file from it");
  if (magic != io::npy_magic) throw FileError("it is not a .npy file");
  const int version = static_cast<uint8_t>(file.read(2, "the version")[0]);
  if (version < 1 || version > 3)
    throw FileError(text("its version is {}, not 1, 2 or 3", version));
  uint32_t length = 0;
  const std::string length_bytes = file.read(version == 1 ? 2 : 4, "the header's length");
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  return io::parse_npy_header(file.read(length, "the header"));
}

void swap_byte_order(std::string& bytes, Dtype dtype) {
  const int width = itemsize(dtype) / (kind_of(dtype) == Kind::complex ? 2 : 1);
  for (auto number = bytes.begin(); number != bytes.end(); number += width)
    std::reverse(number, number + width);
}

void write_file(const fs::path& path, std::string_view content) {
  std::ofstream stream(path, std::ios::binary);
  stream << content;
  stream.close();
  if (!stream) throw fs::filesystem_error("", std::error_code(errno, std::generic_category()));
}

/// Writes beside the target and renames, so that a failure leaves the old file whole.
void replace_file(const fs::path& path, std::string_view content) {
  const fs::file_status old = fs::status(path);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    write_file(path, content);  // A pipe or a device
    return;
  }
  const fs::path target = fs::weakly_canonical(path);
  const fs::path draft = target.parent_path() / text(".wgtensor-{}.tmp", std::random_device()());
  try {
    write_file(draft, "");
    if (fs::exists(old)) fs::permissions(draft, old.permissions());
    write_file(draft, content);
    fs::rename(draft, target);
  } catch (const fs::filesystem_error&) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

}  // namespace

Array load(const std::string& path, Device device) {
  const std::string operation = text(R"(load: cannot read "{}")", path);
  try {
    FileReader file(path);
    const io::NpyHeader header = read_header(file);
    check_shape("its header is wrong", header.shape);
    const int64_t bytes = element_count(header.shape) * itemsize(header.dtype);
    const std::string what = text("shape {} of {}", header.shape, header.dtype);
    file.require(bytes, what);
    ops::check_room(operation, bytes, device);
    std::string data = file.read(bytes, what);
    if (header.is_big_endian) swap_byte_order(data, header.dtype);
    return upload(data.data(), header.dtype, dense_layout(header.shape, header.order), device);
  } catch (const FileError& error) {
    throw FileError(text("{}: {}", operation, error.what()));
  } catch (const ShapeError& error) {
    throw FileError(text("{}: {}", operation, error.what()));
  }
}

void save(const std::string& path, const Array& x) {
  if (x.dtype() == bfloat16) throw DtypeError("save: .npy has no bfloat16; use astype(float32)");
  ops::check_room("save", x.nbytes(), x.device());
  std::string content = io::npy_preamble(x.dtype(), x.shape());
  const size_t start = content.size();
  content.resize(start + x.nbytes());
  x.download(std::as_writable_bytes(std::span(content)).subspan(start));
  try {
    replace_file(path, content);
  } catch (const fs::filesystem_error& error) {
    throw FileError(text(R"(save: cannot write "{}": {})", path, error.code().message()));
  }
}

}  // namespace wgt
