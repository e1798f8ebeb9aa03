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

/// The elements in row-major order.
std::string bytes_of(const Array& x);

/// Replaces a file with these pieces.
void write_pieces(const std::string& path, const std::vector<std::string>& pieces);

}  // namespace wgt::io
