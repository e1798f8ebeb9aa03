#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

// For small functions that are called all over: inlined, they would add much to the web's download.
#ifdef __wasm__
#define WGT_SHARED_CODE [[gnu::noinline]]
#else
#define WGT_SHARED_CODE
#endif

namespace wgt {

inline constexpr int max_rank = 32;

/// One integer per axis. Common ranks need no allocation.
class Dims {
 public:
  using value_type = int64_t;
  using const_iterator = const int64_t*;

  Dims() = default;
  Dims(int64_t only) : size_(1), local_{only} {}
  Dims(std::initializer_list<int64_t> values) : Dims(values.begin(), values.end()) {}
  Dims(const std::vector<int64_t>& values) : Dims(values.data(), values.data() + values.size()) {}
  Dims(const int64_t* first, const int64_t* last);

  WGT_SHARED_CODE Dims(const Dims&) = default;
  WGT_SHARED_CODE Dims(Dims&&) noexcept = default;
  WGT_SHARED_CODE Dims& operator=(const Dims&) = default;
  WGT_SHARED_CODE Dims& operator=(Dims&&) noexcept = default;
  WGT_SHARED_CODE ~Dims() = default;

  static Dims filled(int size, int64_t value);

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }

  const int64_t* begin() const { return spilled_.empty() ? local_.data() : spilled_.data(); }
  const int64_t* end() const { return begin() + size_; }
  int64_t* begin() { return spilled_.empty() ? local_.data() : spilled_.data(); }
  int64_t* end() { return begin() + size_; }

  int64_t operator[](int64_t axis) const { return begin()[axis]; }
  int64_t& operator[](int64_t axis) { return begin()[axis]; }
  int64_t back() const { return end()[-1]; }
  int64_t& back() { return end()[-1]; }

  void push_back(int64_t value);

  friend bool operator==(const Dims& a, const Dims& b);

 private:
  static constexpr int local_capacity = 6;

  int size_ = 0;
  std::array<int64_t, local_capacity> local_{};
  std::vector<int64_t> spilled_;
};

using Shape = Dims;
using Strides = Dims;

/// Formats as Python writes a tuple: `(2, 3)`, `(5,)`, `()`.
std::string to_string(const Dims& dims);

/// Where the elements of a view lie: element `i` is at `offset + sum(i[axis] * strides[axis])`.
/// Strides and offset count elements.
struct Layout {
  Shape shape;
  Strides strides;
  int64_t offset = 0;

  friend bool operator==(const Layout&, const Layout&) = default;
};

enum class Order : uint8_t { row_major, column_major };

}  // namespace wgt
