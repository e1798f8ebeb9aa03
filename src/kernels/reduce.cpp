#include "core/text.hpp"
#include "kernels/families.hpp"
#include "kernels/rows.hpp"

namespace wgt::kernels {
namespace {

/// Each level of the tree in workgroup memory joins this many neighbours.
constexpr int64_t radix = 8;

/// With four columns each, these read 128 bytes of a row. With fewer, three passes are faster.
constexpr int64_t least_teams_across = 8;

/// In a small step, one thread walks a row of up to this length.
constexpr int64_t longest_short_row = 32;

/// The subtotals that each thread leaves in workgroup memory.
int64_t runs_of(const RowTile& tile) { return tile.is_along ? tile.chunks : tile.width; }

/// Whether one team has the workgroup, so that each of its chunks is a dense piece of the row.
bool stages_by_chunk(const RowTile& tile) { return tile.lanes == tile.threads; }

/// For all levels of the tree, and then for any staged results.
int64_t shared_totals(const RowTile& tile) {
  const int64_t staged = tile.width * (stages_by_chunk(tile) ? 1 : tile.chunks);
  return std::max(tile.threads * runs_of(tile) * radix / (radix - 1),
                  tile.is_staged ? tile.threads * staged : 0);
}

bool fits(const RowTile& tile, int total_bytes, const Geometry& geometry) {
  return tile.threads <= geometry.threads &&
         shared_totals(tile) * 33 / 32 * total_bytes <= geometry.shared_bytes;
}

/// Whether writing its expression out for many elements would make it slow to compile.
bool is_costly(const Step& step) {
  int cost = 0;
  for (const plan::Value& value : step.values) {
    if (value.kind == plan::ValueKind::apply) cost += cost_of(value.op, value.dtype, value.exact);
  }
  return cost > 15;
}

/// Whether it is over in about the time that any launch takes, and has rows that one team holds.
/// Then the time to compile matters more, and that grows with the accesses in a shader's text.
bool is_small(const Step& step, const Geometry& geometry) {
  return element_count(step.shape) <= geometry.small_work && step.part_length == 0 &&
         step.count(Role::inner) <= usual_threads * 2 * vector_width && total_bytes(step) <= 8;
}

/// With one access for each thread, or two in the longest rows.
RowTile small_tile(int64_t length) {
  const int64_t padded = power_of_two_for(length, 1, INT32_MAX);
  RowTile tile{.width = padded < 128 ? 1 : vector_width};
  tile.lanes = std::min(padded / tile.width, usual_threads);
  tile.chunks = padded / tile.lanes / tile.width;
  return tile;
}

Launch launch_short_rows(Step step, const Geometry& geometry) {
  step.generalise();
  const RowTile tile{.threads = 64, .width = 1};
  KernelWriter writer = start_row_kernel(step, geometry, tile);
  writer.flag("stores_rows", step.varies(step.output, Role::inner));
  writer.count("stages", std::ssize(step.totals()));
  writer.count("heights", std::bit_width(static_cast<uint64_t>(longest_short_row)));
  return std::move(writer).finish({"reduce_small"}, ceil_div(step.count(Role::batch), tile.rows()));
}

/// The runs of a row that each thread takes. Staged ones cost workgroup memory, so they are fewer.
int64_t chunks_for(int64_t runs, bool is_staged) {
  if (is_staged) return runs > 2 * usual_threads ? radix : std::min<int64_t>(runs, 2);
  return runs >= radix * radix ? radix : std::clamp<int64_t>(runs / 4, 1, 4);
}

RowTile tile_along(const Step& step, int64_t length, const Geometry& geometry) {
  RowTile tile{.is_staged = needs_staging(step)};
  int64_t runs = power_of_two_for(ceil_div(length, tile.width), 1, INT32_MAX);
  // The last part of a row costs as much as the others, so a row of few parts gets shorter ones.
  if (const int64_t most = usual_threads * radix; !step.is_resident() && runs > most) {
    runs = runs <= 4 * most && step.count(Role::batch) >= 4 ? most / 4 : most;
  }
  tile.chunks = chunks_for(runs, tile.is_staged);
  if (!step.is_resident() && is_costly(step)) tile.chunks = std::min<int64_t>(tile.chunks, 2);
  for (;; tile.chunks /= 2) {
    tile.threads = step.is_resident() ? std::max(runs / tile.chunks, usual_threads) : usual_threads;
    tile.lanes = std::min(runs / tile.chunks, tile.threads);
    if (fits(tile, total_bytes(step), geometry) || tile.chunks == 1) return tile;
  }
}

/// More threads would leave each too few registers.
int64_t most_threads_across(const Geometry& geometry) {
  const RowTile larger{.is_along = false, .threads = 2 * usual_threads};
  return fits(larger, 4, geometry) ? larger.threads : usual_threads;
}

/// A tile that holds whole rows, or whole parts of them. One along the rows always does.
RowTile choose_tile(const Step& step, const Geometry& geometry) {
  const int64_t length = step.part_length > 0 ? step.part_length : step.count(Role::inner);
  if (is_small(step, geometry)) return small_tile(length);
  if (!reduces_along_rows(step)) {
    const int64_t threads = step.is_resident() ? most_threads_across(geometry) : usual_threads;
    for (int64_t teams = 16; teams >= least_teams_across; teams /= 2) {
      const RowTile across = tile_across(step, length, threads, teams);
      if (across.span() >= length) return across;
    }
  }
  return tile_along(step, length, geometry);
}

/// The tree of neighbours over `count` of `terms`, from `first`.
// NOLINTNEXTLINE(misc-no-recursion): at most four deep.
std::string tree(int stage, int64_t first, int64_t count) {
  if (count == 1) return text("terms[{}]", first);
  return text("combine_{}({}, {})", stage, tree(stage, first, count / 2),
              tree(stage, first + count / 2, count / 2));
}

}  // namespace

int64_t reduction_span(const Step& step, const Geometry& geometry) {
  const int64_t length = step.count(Role::inner);
  if (is_small(step, geometry)) return small_tile(length).span();
  const bool goes_across = !reduces_along_rows(step) && !step.is_resident();
  return (goes_across ? tile_across(step, length) : tile_along(step, length, geometry)).span();
}

int64_t longest_resident_row(const Geometry& geometry) {
  RowTile tile{.chunks = radix};
  const auto doubled = [&] { return RowTile{.threads = tile.threads * 2, .chunks = radix}; };
  while (fits(doubled(), 4, geometry)) tile = doubled();
  return tile.threads * tile.chunks * tile.width;
}

int64_t longest_resident_column(const Geometry& geometry) {
  return most_threads_across(geometry) / least_teams_across * radix;
}

Launch launch_reduction(const Step& step, const Geometry& geometry) {
  if (is_small(step, geometry) && step.count(Role::inner) <= longest_short_row) {
    return launch_short_rows(step, geometry);
  }
  const RowTile tile = choose_tile(step, geometry);
  int64_t top_length = tile.lanes * (tile.is_along ? tile.chunks : 1);
  int levels = 0;
  for (; top_length > radix; top_length /= radix) ++levels;
  const bool stores_rows = step.varies(step.output, Role::inner);
  const int64_t row_tiles = ceil_div(step.count(Role::batch), tile.rows());
  const std::vector<int> totals = step.totals();

  const int64_t run_length = tile.is_along ? tile.width : tile.chunks;

  // Chunks past the end of the row are not read.
  RowTile filled = tile;
  const bool has_one_part = tile.is_along && step.part_length == 0;
  if (has_one_part) filled.chunks = ceil_div(step.count(Role::inner), tile.lanes * tile.width);

  KernelWriter writer = start_row_kernel(step, geometry, filled);
  writer.flag("stores_rows", stores_rows);
  writer.flag("is_staged", tile.is_staged);
  writer.flag("stages_by_chunk", stages_by_chunk(tile));
  writer.count("inside_chunks", has_one_part ? filled.chunks - 1 : 0);
  writer.count("stored_chunks", stores_rows ? filled.chunks : 1);
  writer.count("runs", runs_of(tile));
  writer.count("run_length", run_length);
  writer.count("shared_totals", shared_totals(tile));
  writer.count("levels", levels);
  writer.count("top_length", top_length);
  writer.count("stages", std::ssize(totals));
  writer.parameter("row_tiles", row_tiles);
  writer.parameter("part_stride", step.part_stride);

  for (int stage = 0; stage < std::ssize(totals); ++stage) {
    for (const auto& [name, count] :
         {std::pair{"run", run_length}, {"level", radix}, {"top", top_length}}) {
      writer.code(text("fn fold_{}_{}(terms: array<Total, {}>) -> Total {\n  return {};\n}\n\n",
                       name, stage, count, tree(stage, 0, count)));
    }
  }
  return std::move(writer).finish({"reduce", tile.store_file()}, row_tiles * step.parts());
}

}  // namespace wgt::kernels
