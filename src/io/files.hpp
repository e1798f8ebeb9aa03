#pragma once

#include <filesystem>
#include <fstream>
#include <functional>

#include "wgtensor/array.hpp"

namespace wgt::io {

/// Hands out bytes in order, and never allocates more than it has. Throws `FileError`.
class ByteSource {
 public:
  ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  int64_t left() const { return left_; }
  std::string read(int64_t count, std::string_view what);

  /// Reads and uploads the dense elements of an array.
  Array read_array(Dtype dtype, const Shape& shape, Order order, bool is_big_endian, Device device);

 protected:
  /// Returns false if it cannot.
  virtual bool fill(std::span<char> bytes) = 0;

  int64_t left_ = 0;

 private:
  void require(int64_t count, std::string_view what) const;
};

class FileSource final : public ByteSource {
 public:
  explicit FileSource(const std::string& path);

 protected:
  bool fill(std::span<char> bytes) override;

 private:
  std::ifstream stream_;
};

/// Runs `read`, and puts the operation and the path in front of its complaints.
void explain_read(std::string_view operation, const std::string& path,
                  const std::function<void()>& read);

/// For the start of a file that is not of this format: quotes it, since it often says what it is.
[[noreturn]] void refuse_format(std::string_view format, std::string start, ByteSource& rest);

using ByteSink = std::function<void(std::string_view bytes)>;

/// Downloads an array's present elements in row-major order, a piece at a time.
class ElementPieces {
 public:
  explicit ElementPieces(const Array& x);

  /// Valid until the next call, and empty after the last piece.
  std::string_view next();

 private:
  Array elements_;
  int64_t first_ = 0;
  std::string bytes_;
};

void write_elements(const Array& x, const ByteSink& sink);

/// Replaces a file with what `fill` writes.
void write_file(const std::string& path, const std::function<void(const ByteSink&)>& fill);

}  // namespace wgt::io
