#include "io/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include "core/text.hpp"
#include "device/context.hpp"
#include "ops/record.hpp"
#include "wgtensor/creation.hpp"
#include "wgtensor/error.hpp"
#include "wgtensor/io.hpp"
#include "wgtensor/manipulation.hpp"

namespace wgt {
namespace io {
namespace {

/// What the host holds of an array at a time.
constexpr int64_t piece_bytes = 16 << 20;

namespace fs = std::filesystem;

[[noreturn]] void throw_errno() { throw std::system_error(errno, std::generic_category()); }

/// The system would take a path to end at a zero byte.
const std::string& checked(const std::string& path) {
  if (path.find('\0') != std::string::npos) throw ValueError("a path cannot hold a zero byte");
  return path;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

void swap_byte_order(std::string& bytes, Dtype dtype) {
  const int width = itemsize(part_dtype(dtype));
  for (auto number = bytes.begin(); number != bytes.end(); number += width) {
    std::reverse(number, number + width);
  }
}

/// Otherwise a power cut could keep the rename and lose the data.
void flush_to_disk(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY);
  const bool is_flushed = file >= 0 && fsync(file) == 0;
  if (file >= 0) close(file);
  if (!is_flushed) throw_errno();
}

void write_and_rename(const fs::path& path, const std::function<void(const std::string&)>& write) {
  const fs::file_status old = fs::status(path);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    write(path);  // A pipe or a device
    return;
  }
  // A rename would get around a file's protection.
  if (fs::exists(old) && access(path.c_str(), W_OK) != 0) throw_errno();
  fs::path target = path;
  while (fs::is_symlink(target)) target = target.parent_path() / fs::read_symlink(target);
  const fs::path draft = target.parent_path() / text(".wgtensor-{}.tmp", std::random_device()());
  try {
    if (!std::ofstream(draft)) throw_errno();
    if (fs::exists(old)) fs::permissions(draft, old.permissions());
    write(draft);
    flush_to_disk(draft);
    fs::rename(draft, target);
  } catch (...) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

}  // namespace

void ByteSource::require(int64_t count, std::string_view what) const {
  if (count > left_) {
    throw FileError(
        text("it is cut short: {} takes {} bytes, and {} are left", what, count, left_));
  }
}

std::string ByteSource::read(int64_t count, std::string_view what) {
  require(count, what);
  if (!std::in_range<ptrdiff_t>(count)) {
    throw MemoryError(text("load: {} is too large for this address space", what));
  }
  std::string bytes(count, '\0');
  left_ -= count;
  if (!fill(bytes)) throw FileError(text("{} is damaged or cannot be read", what));
  return bytes;
}

Array ByteSource::read_array(Dtype dtype, const Shape& shape, Order order, bool is_big_endian,
                             Device device) {
  check_shape("its header is wrong", shape);
  const int64_t bytes = element_count(shape) * itemsize(dtype);
  const std::string what = text("shape {} of {}", shape, dtype);
  require(bytes, what);
  ops::check_room("load", bytes, device);
  if (bytes == 0) return zeros(shape, dtype, device);

  device::Context& context = device.context();
  const graph::NodePtr node =
      context.store(dtype, element_count(shape),
                    [&](graph::Backend& backend) { return backend.allocate(bytes); });
  for (int64_t offset = 0; offset < bytes; offset += piece_bytes) {
    std::string piece = read(std::min(piece_bytes, bytes - offset), what);
    if (is_big_endian) swap_byte_order(piece, dtype);
    context.with_backend([&](graph::Backend& backend) {
      backend.write(*node->result, offset, std::as_bytes(std::span(piece)));
    });
  }
  return context.record(node, dense_layout(shape, order));
}

FileSource::FileSource(const std::string& path) : stream_(checked(path), std::ios::binary) {
  if (!stream_) throw FileError(std::strerror(errno));
  std::error_code error;
  left_ = static_cast<int64_t>(fs::file_size(path, error));
  if (error) throw FileError(error.message());
}

bool FileSource::fill(std::span<char> bytes) {
  return stream_.read(bytes.data(), std::ssize(bytes)).good();
}

void explain_read(std::string_view operation, const std::string& path,
                  const std::function<void()>& read) {
  const auto explained = [&](const Error& error) {
    return FileError(text(R"({}: cannot read "{}": {})", operation, path, error.what()));
  };
  try {
    read();
  } catch (const FileError& error) {
    throw explained(error);
  } catch (const ShapeError& error) {
    throw explained(error);
  }
}

void refuse_format(std::string_view format, std::string start, ByteSource& rest) {
  start += rest.read(std::min<int64_t>(rest.left(), 24), "its start");
  std::ranges::replace_if(start, [](char c) { return c < ' ' || c > '~'; }, '.');
  throw FileError(text(R"(it is not {}, and starts with "{}")", format, start));
}

ElementPieces::ElementPieces(const Array& x)
    : elements_(reshape(device::snapshot_of(x), x.size())) {
  ops::check_room("save", x.nbytes(), x.device());
  eval(elements_);
}

std::string_view ElementPieces::next() {
  const int64_t length = piece_bytes / itemsize(elements_.dtype());
  const Array piece = elements_[Slice{first_, first_ + length}];
  first_ += length;
  bytes_.resize(piece.nbytes());
  piece.download(std::as_writable_bytes(std::span(bytes_)));
  return bytes_;
}

void write_elements(const Array& x, const ByteSink& sink) {
  ElementPieces pieces(x);
  for (std::string_view bytes = pieces.next(); !bytes.empty(); bytes = pieces.next()) sink(bytes);
}

void write_file(const std::string& path, const std::function<void(const ByteSink&)>& fill) {
  replace_file(path, [&](const std::string& draft) {
    std::ofstream stream(draft, std::ios::binary);
    fill([&](std::string_view bytes) {
      if (!(stream << bytes)) throw_errno();
    });
    stream.close();
    if (!stream) throw_errno();
  });
}

}  // namespace io

void replace_file(const std::string& path, const std::function<void(const std::string&)>& write) {
  try {
    io::write_and_rename(io::checked(path), write);
  } catch (const std::system_error& error) {
    throw FileError(text(R"(save: cannot write "{}": {})", path, error.code().message()));
  }
}

}  // namespace wgt
