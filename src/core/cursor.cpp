#include "core/cursor.hpp"

#include <cstring>

namespace wgt {

void copy_elements(const std::byte* source, const Layout& from, std::byte* destination,
                   const Layout& to, int item_bytes) {
  // Trailing axes that are dense on both sides move as one run.
  int rank = from.shape.size();
  int64_t run = 1;
  while (rank > 0 && from.strides[rank - 1] == run && to.strides[rank - 1] == run) {
    run *= from.shape[--rank];
  }
  if (run == 0) return;
  Cursor reader(axis_range(from, 0, rank));
  Cursor writer(axis_range(to, 0, rank));
  for (int64_t left = element_count(from.shape) / run; left > 0; --left) {
    std::memcpy(destination + writer.next() * item_bytes, source + reader.next() * item_bytes,
                static_cast<size_t>(run * item_bytes));
  }
}

}  // namespace wgt
