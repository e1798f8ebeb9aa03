#include "kernels/families.hpp"
#include "kernels/rows.hpp"

namespace wgt::kernels {
namespace {

/// The tile decides the order of the sums, so only the output's shape decides the tile.
RowTile choose_tile(const Step& step) {
  const int64_t length = step.count(Role::inner);
  const Dims inner = step.axes(Role::inner);
  if (!inner.empty() && step.output.strides[inner.back()] >= 8) {
    // Narrow tiles are many, which matters when each walks down long columns.
    RowTile tile = tile_across(step, length, usual_threads, length > 64 ? 8 : 16);
    if (length > 16) tile.chunks = 4;
    return tile;
  }
  RowTile tile{.is_staged = needs_staging(step)};
  const int64_t most_chunks = tile.is_staged ? 3 : 2;
  const int64_t runs = std::min(ceil_div(length, vector_width), most_chunks * usual_threads);
  tile.lanes = power_of_two_for(ceil_div(runs, most_chunks), 1, usual_threads);
  tile.chunks = ceil_div(runs, tile.lanes);
  return tile;
}

}  // namespace

Launch launch_scan(const Step& step, const Geometry& geometry) {
  const RowTile tile = choose_tile(step);
  KernelWriter writer = start_row_kernel(step, geometry, tile);
  writer.count("rounds", std::bit_width(static_cast<uint64_t>(tile.lanes)));
  writer.count("shared_totals",
               tile.threads * (tile.is_staged ? tile.chunks * tile.width : tile.batch_width()));
  return std::move(writer).finish({"scan", tile.store_file()},
                                  ceil_div(step.count(Role::batch), tile.rows()));
}

}  // namespace wgt::kernels
