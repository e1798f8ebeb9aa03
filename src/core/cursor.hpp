#pragma once

#include <cstddef>

#include "core/layout.hpp"

namespace wgt {

/// Visits the addresses of a layout in row-major order.
class Cursor {
 public:
  explicit Cursor(const Layout& layout)
      : layout_(merge_axes(layout)),
        index_(Dims::filled(layout_.shape.size(), 0)),
        address_(layout.offset) {}

  /// Returns the current address and moves on. After the last it starts again.
  int64_t next() {
    const int64_t current = address_;
    for (int axis = index_.size() - 1; axis >= 0; --axis) {
      address_ += layout_.strides[axis];
      if (++index_[axis] < layout_.shape[axis]) break;
      address_ -= layout_.strides[axis] * index_[axis];
      index_[axis] = 0;
    }
    return current;
  }

 private:
  Layout layout_;
  Dims index_;
  int64_t address_;
};

/// Copies elements of `item_bytes` between two layouts of one shape.
void copy_elements(const std::byte* source, const Layout& from, std::byte* destination,
                   const Layout& to, int item_bytes);

}  // namespace wgt
