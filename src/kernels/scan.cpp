#include "graph/node.hpp"
#include "kernels/families.hpp"
#include "kernels/rows.hpp"

namespace wgt::kernels {

Launch launch_scan(const Step& step, const Geometry& geometry) {
  const int64_t length = step.count(Role::inner);
  RowTile tile = tile_across(step, length);
  if (reduces_along_rows(step) || tile.span() < length) {
    const int64_t runs = power_of_two_for(ceil_div(length, vector_width), 1, 2 * usual_threads);
    tile = {.lanes = ceil_div(runs, 2), .chunks = std::min<int64_t>(runs, 2)};
  }
  static_assert(2 * usual_threads * vector_width == graph::longest_scan);
  return start_row_kernel(step, geometry, tile)
      .finish({"scan"}, ceil_div(step.count(Role::batch), tile.rows()));
}

}  // namespace wgt::kernels
