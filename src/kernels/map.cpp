#include <cstdlib>

#include "kernels/families.hpp"
#include "kernels/kernel_writer.hpp"

namespace wgt::kernels {
namespace {

/// The axes along which an operand varies, from its fastest to its slowest.
Dims axes_by_speed(const Step& step, const Operand& operand) {
  Dims axes;
  for (int axis = step.shape.size() - 1; axis >= 0; --axis) {
    if (step.shape[axis] > 1 && operand.strides[axis] != 0) axes.push_back(axis);
  }
  return sorted_by(axes, [&](int64_t axis) { return std::abs(operand.strides[axis]); });
}

/// The largest input that the output's order would read across its grain.
const Operand* transposed_input(const Step& step) {
  const Operand* found = nullptr;
  for (const Operand& input : step.inputs) {
    const Dims axes = axes_by_speed(step, input);
    const bool is_transposed = input.slot != plan::no_slot && !axes.empty() &&
                               std::abs(input.strides.back()) > std::abs(input.strides[axes[0]]);
    if (is_transposed && (found == nullptr || step.reach(input) > step.reach(*found))) {
      found = &input;
    }
  }
  return found;
}

/// Gives the output's fastest axes to the columns and the input's to the rows, until both are long
/// enough to fill tiles. Returns false, and changes nothing, if tiles would stay mostly empty.
bool assign_transposition(Step& step) {
  const Operand* input = transposed_input(step);
  if (input == nullptr) return false;
  Step tiled = step;
  tiled.roles.assign(step.roles.size(), Role::batch);
  const std::array<std::pair<Role, Dims>, 2> sides{
      {{Role::column, axes_by_speed(step, step.output)}, {Role::row, axes_by_speed(step, *input)}}};
  for (int i = 0; i < step.shape.size(); ++i) {
    for (const auto& [role, axes] : sides) {
      const int64_t count = tiled.count(role);
      const bool is_filled = count >= 512 || count % 64 == 0;
      if (is_filled || i >= axes.size() || tiled.axes(role).size() != i) continue;
      if (tiled.roles[axes[i]] == Role::batch) tiled.roles[axes[i]] = role;
    }
  }
  const int64_t columns = tiled.count(Role::column);
  if (columns < 16 || columns * tiled.count(Role::row) < 1024) return false;

  // Rows are walked in the input's order.
  Dims order = joined(tiled.axes(Role::batch), tiled.axes(Role::column));
  for (int i = tiled.axes(Role::row).size() - 1; i >= 0; --i) order.push_back(sides[1].second[i]);
  tiled.select(order);
  step = std::move(tiled);
  return true;
}

/// The output's stride along the axis that a transposed input follows, if it is dense.
std::optional<int64_t> line_length(const Step& flat) {
  const Operand* input = transposed_input(flat);
  if (input == nullptr || !writes_vectors(flat, Role::column) ||
      !is_row_major({flat.shape, flat.output.strides})) {
    return std::nullopt;
  }
  const int64_t axis = axes_by_speed(flat, *input)[0];
  const int64_t length = flat.output.strides[axis];
  return flat.shape[axis] >= 16 && length >= 16 ? std::optional(length) : std::nullopt;
}

/// For a transposition whose output rows are not whole vectors.
Launch launch_skewed(const Step& flat, const Geometry& geometry, int64_t length) {
  const int64_t runs = ceil_div(length, vector_width);
  const int64_t lanes_across = runs > 24 ? 8 : 4;
  const int64_t chunks = std::min<int64_t>(ceil_div(runs, lanes_across), 2);
  const int64_t lines = flat.count(Role::column) / length;
  const int64_t column_tiles = ceil_div(runs, lanes_across * chunks);
  KernelWriter writer(flat, geometry, {{Role::row, 1}, {Role::column, vector_width}});
  writer.count("lanes_down", usual_threads / lanes_across);
  writer.count("lanes_across", lanes_across);
  writer.count("chunks", chunks);
  writer.parameter("lines", lines);
  writer.parameter("line_length", length);
  writer.parameter("column_tiles", column_tiles);
  writer.write_fetch("fetch", Role::row, Role::column, flat.result(), true);
  writer.write_store(Role::row, Role::column);
  return std::move(writer).finish({"map_skewed"},
                                  ceil_div(lines, usual_threads / lanes_across) * column_tiles);
}

struct MapTile {
  int64_t lanes_down = 1;
  int height = 1;
  int width = 1;
  int64_t chunks = 1;

  int64_t lanes_across() const { return usual_threads / lanes_down; }
};

MapTile choose_tile(const Step& step, bool is_transposing) {
  MapTile tile;
  // Without vectors, neighbouring threads should write neighbouring elements.
  if (writes_vectors(step, Role::column)) tile.width = vector_width;
  // 16 bytes in flight for each thread are enough to fill the bus.
  tile.chunks = std::clamp(16 / (tile.width * itemsize(step.largest_input().dtype)), 1, 4);
  if (!is_transposing) return tile;

  if (std::ranges::any_of(step.inputs, [&](const Operand& input) {
        return reads_vectors(step, input, Role::row);
      })) {
    tile.height = vector_width;
  }
  const int64_t row_runs = ceil_div(step.count(Role::row), tile.height);
  const int64_t column_runs = ceil_div(step.count(Role::column), tile.width);
  // With vectors, two sectors of each output row are enough, and leave longer runs of the input.
  const bool is_wide = tile.width * itemsize(step.output.dtype) >= 16;
  const int64_t lanes_across = power_of_two_for(column_runs, 1, is_wide ? 4 : 16);
  tile.lanes_down = power_of_two_for(row_runs, 1, usual_threads / lanes_across);
  // Locating a row of many axes is slow, so more chunks share it.
  const int most_chunks =
      std::min(step.axes(Role::row).size() > 1 ? 8 : 4, 16 / (tile.height * tile.width));
  tile.chunks = power_of_two_for(ceil_div(column_runs, tile.lanes_across()), 1, most_chunks);
  return tile;
}

}  // namespace

Launch launch_map(Step step, const Geometry& geometry) {
  step.roles.assign(step.roles.size(), Role::column);
  const Step flat = step;
  const bool is_transposing = assign_transposition(step);
  if (is_transposing && !writes_vectors(step, Role::column) && itemsize(step.output.dtype) <= 4) {
    if (const auto length = line_length(flat)) return launch_skewed(flat, geometry, *length);
  }
  const MapTile tile = choose_tile(step, is_transposing);
  const int64_t row_tiles = ceil_div(step.count(Role::row), tile.lanes_down * tile.height);
  const int64_t column_tiles =
      ceil_div(step.count(Role::column), tile.lanes_across() * tile.chunks * tile.width);

  KernelWriter writer(step, geometry,
                      {{Role::batch, 1}, {Role::row, tile.height}, {Role::column, tile.width}});
  writer.flag("is_transposing", is_transposing);
  writer.count("lanes_down", tile.lanes_down);
  writer.count("lanes_across", tile.lanes_across());
  writer.count("chunks", tile.chunks);
  writer.parameter("row_tiles", row_tiles);
  writer.parameter("column_tiles", column_tiles);
  writer.write_fetch("fetch", Role::row, Role::column, step.result(), true);
  writer.write_store(Role::row, Role::column);
  return std::move(writer).finish({"map"}, step.count(Role::batch) * row_tiles * column_tiles);
}

}  // namespace wgt::kernels
