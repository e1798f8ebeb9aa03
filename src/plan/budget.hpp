#pragma once

#include <cstdint>

namespace wgt::plan {

/// What one kernel can take on.
struct Budget {
  int inputs;
  int64_t buffer_bytes;
  int64_t binding_bytes;
  int64_t resident_row;     ///< The longest run of neighbouring elements that fits in registers
  int64_t resident_column;  ///< The same for elements that lie apart
  int64_t small_work;       ///< The elements that take about as long as any launch does
};

}  // namespace wgt::plan
