#include "graph/backend.hpp"

#include "core/text.hpp"

namespace wgt::graph {

void check_budget(int64_t bytes, int64_t live_bytes, int64_t budget) {
  if (live_bytes + bytes <= budget) return;
  throw NoRoom(text("the memory budget of {} bytes has no room for {} more; arrays hold {}", budget,
                    bytes, live_bytes));
}

}  // namespace wgt::graph
