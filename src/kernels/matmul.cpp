#include <cstdlib>

#include "core/text.hpp"
#include "kernels/element.hpp"
#include "kernels/families.hpp"
#include "kernels/formula.hpp"
#include "kernels/kernel_writer.hpp"

namespace wgt::kernels {
namespace {

using graph::Op;
using plan::Value;

constexpr std::array side_roles{Role::row, Role::column};

// About what keeps a large GPU busy. With fewer results, the inner axis is split into parts.
constexpr int64_t enough_tiles = 200;
constexpr int64_t enough_results = 1 << 19;
constexpr int64_t least_span = 128;
constexpr int64_t long_inner = 768;

/// This bounds the error of a running sum, and keeps within the 65,535 turns after which lavapipe
/// leaves a shader's loops.
constexpr int64_t longest_span = 16384;

/// The inner positions that workgroup memory holds at once.
constexpr int64_t depth = 16;

/// The constants of matmul.wgsl. A thread has `blocks[0]` by `blocks[1]` blocks of 4 by 4 results.
struct MatmulTile {
  std::array<int64_t, 2> lanes;
  std::array<int64_t, 2> blocks;
  bool loads_ahead = true;  ///< Has a second panel, which fills while the first is read.

  int64_t quads(int side) const { return lanes[side] * blocks[side]; }
  int64_t tiles(const Step& step, int side) const {
    return ceil_div(step.count(side_roles[side]), quads(side) * vector_width);
  }
  int64_t tiles(const Step& step) const {
    return step.count(Role::batch) * step.parts() * tiles(step, 0) * tiles(step, 1);
  }
  int64_t panel_numbers(int64_t padding) const {
    return (depth * (quads(0) + quads(1)) + depth / 2 * padding) * vector_width;
  }
};

const Value& product_of(const Step& step) { return step.values[step.totals()[0]]; }

bool sums_in_tree(const Step& step) {
  return product_of(step).exact && is_floating(product_of(step).dtype);
}

/// `room` is the numbers that workgroup memory holds.
MatmulTile choose_tile(const Step& step, int64_t room) {
  const auto fitted = [&](int64_t lanes, int64_t blocks) {
    MatmulTile tile{};
    for (const int side : {0, 1}) {
      const int64_t quads = ceil_div(step.count(side_roles[side]), vector_width);
      tile.blocks[side] = quads > lanes ? blocks : 1;
      tile.lanes[side] = power_of_two_for(quads, side == 0 ? 4 : 8, lanes);
    }
    return tile;
  };
  // The tree takes too many registers for more than one block, and doubles for more than two.
  if (sums_in_tree(step)) return fitted(16, 1);
  if (product_of(step).dtype == float64) {
    MatmulTile tile = fitted(16, 2);
    tile.blocks[1] = 1;
    return tile.tiles(step) >= enough_tiles && tile.panel_numbers(0) <= room ? tile : fitted(16, 1);
  }
  // The largest tile that leaves enough of them. A second panel pays on a long inner axis. On a
  // short one, it is better to let more tiles share a core.
  const MatmulTile square = fitted(16, 2);
  if (square.tiles(step) >= enough_tiles && step.count(Role::inner) >= long_inner * step.parts()) {
    return square;
  }
  const MatmulTile tall{
      {square.lanes[0], std::min<int64_t>(square.lanes[1], 8)}, square.blocks, false};
  for (const MatmulTile& tile : {tall, fitted(8, 2)}) {
    if (tile.tiles(step) >= enough_tiles) return tile;
  }
  return fitted(8, 1);
}

/// Whether the memory behind a factor runs along the inner axes.
bool is_inner_fast(const Step& step, int side) {
  Step factor = step;
  factor.keep_only(product_of(step).arguments[side]);
  const Strides& strides = factor.largest_input().strides;
  const Dims inner = step.axes(Role::inner);
  return !inner.empty() &&
         std::abs(strides[inner.back()]) < std::abs(strides[step.axes(side_roles[side]).back()]);
}

std::string arithmetic(const Step& step) {
  const Dtype dtype = product_of(step).dtype;
  const bool is_double = dtype == float64;
  const std::string_view held = register_type(dtype);
  const std::string alias = text("alias Number = {};\n\n", is_double ? "f64" : held) +
                            text("fn to_number(x: {}) -> Number {\n  return {}(x);\n}\n\n", held,
                                 is_double ? "to_double" : "") +
                            text("fn from_number(x: Number) -> {} {\n  return {}(x);\n}\n\n", held,
                                 is_double ? "from_double" : "");
  if (!sums_in_tree(step)) {
    return text("{}fn multiply_add(a: Quad, b: Quad, c: Quad) -> Quad {\n  return {};\n}\n\n",
                alias, is_floating(dtype) ? "fma(a, b, c)" : "a * b + c");
  }
  return alias + formula_function("careful_multiply", Op::multiply, {dtype, dtype}, dtype, true) +
         text("fn careful_add(a: f32, b: f32) -> f32 {\n  return flush({});\n}\n\n",
              formula(Op::add, dtype, dtype, false)) +
         text("fn round_to_dtype(x: f32) -> f32 {\n  return {};\n}\n\n", narrow(dtype, "x"));
}

/// Starts a kernel with its arithmetic, `fetch_N` and `factor_N` for each side, `fetch` and
/// `store`.
KernelWriter start_kernel(const Step& step, const Geometry& geometry, int width) {
  KernelWriter writer(
      step, geometry,
      {{Role::batch, 1}, {Role::row, width}, {Role::column, width}, {Role::inner, width}});
  writer.code(arithmetic(step));
  for (const int side : {0, 1}) {
    const int factor = product_of(step).arguments[side];
    writer.code(value_function(text("factor_{}", side), step, factor));
    writer.write_fetch(text("fetch_{}", side), side_roles[side], Role::inner, factor, false);
  }
  writer.write_fetch("fetch", Role::row, Role::column, step.result(), false);
  writer.write_store(Role::row, Role::column);
  return writer;
}

Launch launch_small(Step step, const Geometry& geometry) {
  step.generalise();
  constexpr int64_t threads = 64;
  KernelWriter writer = start_kernel(step, geometry, 1);
  writer.count("threads", threads);
  return std::move(writer).finish({"matmul_small"}, ceil_div(step.outer_count(), threads));
}

}  // namespace

int64_t matmul_span(const Step& step) {
  const int64_t inner = step.count(Role::inner);
  const int64_t results = step.outer_count();
  if (results >= enough_results || inner < 2 * least_span || step.is_small_product) {
    return longest_span;
  }
  return power_of_two_for(inner / (4 * enough_results / results), least_span, longest_span);
}

Launch launch_matmul(const Step& step, const Geometry& geometry) {
  if (step.is_small_product) return launch_small(step, geometry);
  const int64_t room = geometry.shared_bytes / std::max(itemsize(product_of(step).dtype), 4);
  const MatmulTile tile = choose_tile(step, room);
  const int64_t threads = tile.lanes[0] * tile.lanes[1];
  const int64_t inner = step.count(Role::inner);
  const int64_t padding = tile.panel_numbers(2) <= room ? 2 : 0;

  KernelWriter writer = start_kernel(step, geometry, vector_width);
  writer.flag("is_ragged", inner % depth != 0);
  writer.count("depth", depth);
  writer.count("padding", padding);
  writer.count("buffers", tile.loads_ahead && 2 * tile.panel_numbers(padding) < room ? 2 : 1);
  writer.parameter("row_tiles", tile.tiles(step, 0));
  writer.parameter("column_tiles", tile.tiles(step, 1));
  writer.parameter("parts", step.parts());
  writer.parameter("part_length", step.part_length > 0 ? step.part_length : inner);
  writer.parameter("part_stride", step.part_stride);
  for (const int side : {0, 1}) {
    const int64_t panel_blocks = tile.quads(side) * depth / vector_width;
    writer.count(text("lanes_{}", side), tile.lanes[side]);
    writer.count(text("blocks_{}", side), tile.blocks[side]);
    writer.count(text("loads_{}", side), ceil_div(panel_blocks, threads));
    writer.flag(text("moves_evenly_{}", side), panel_blocks % threads == 0);
    writer.flag(text("is_inner_fast_{}", side), is_inner_fast(step, side));
  }
  return std::move(writer).finish({"matmul", sums_in_tree(step) ? "matmul_tree" : "matmul_running"},
                                  tile.tiles(step));
}

}  // namespace wgt::kernels
