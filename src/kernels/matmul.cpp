#include "core/text.hpp"
#include "kernels/element.hpp"
#include "kernels/families.hpp"
#include "kernels/formula.hpp"
#include "kernels/products.hpp"

namespace wgt::kernels {
namespace {

using graph::Op;

// With fewer results, the inner axis is split into parts.
constexpr int64_t enough_results = 1 << 19;
constexpr int64_t least_span = 128;

/// This bounds the error of a running sum, and keeps within the 65,535 turns after which lavapipe
/// leaves a shader's loops.
constexpr int64_t longest_span = 16384;

/// The inner positions that workgroup memory holds at once.
constexpr int64_t depth = 16;

/// The constants of matmul.wgsl. A thread has `blocks[0]` by `blocks[1]` blocks of 4 by 4 results.
struct MatmulTile {
  std::array<int64_t, 2> lanes;
  std::array<int64_t, 2> blocks;

  int64_t quads(int side) const { return lanes[side] * blocks[side]; }
  Tiling tiling() const { return {lanes[0] * lanes[1], {quads(0), quads(1)}, depth}; }
  int64_t tiles(const Step& step) const { return tiling().tiles(step); }
  int64_t panel_numbers(int64_t padding) const {
    return (depth * (quads(0) + quads(1)) + depth / 2 * padding) * vector_width;
  }
};

bool sums_in_tree(const Step& step) {
  return product_of(step).exact && is_floating(product_of(step).dtype);
}

/// `room` is the numbers that workgroup memory holds.
MatmulTile choose_tile(const Step& step, int64_t room) {
  const auto fitted = [&](std::array<int64_t, 2> lanes, std::array<int64_t, 2> blocks) {
    MatmulTile tile{};
    for (const int side : {0, 1}) {
      const int64_t quads = ceil_div(step.count(side_roles[side]), vector_width);
      tile.blocks[side] = quads > lanes[side] ? blocks[side] : 1;
      tile.lanes[side] = power_of_two_for(quads, side == 0 ? 4 : 8, lanes[side]);
    }
    return tile;
  };
  const auto suits = [&](const MatmulTile& tile) {
    return tile.tiles(step) >= enough_tiles && tile.panel_numbers(0) <= room;
  };
  // The tree takes too many registers for more than one block, and doubles for more than two.
  if (sums_in_tree(step) || product_of(step).dtype == float64) {
    const MatmulTile tall = fitted({16, 16}, {2, 1});
    return !sums_in_tree(step) && suits(tall) ? tall : fitted({16, 16}, {1, 1});
  }
  // Larger tiles than these are slower, since fewer share a core and hide each other's waits.
  const MatmulTile wide = fitted({8, 16}, {2, 2});
  if (suits(wide) && wide.blocks[1] == 2 && step.count(Role::inner) >= 2 * least_span) return wide;
  const MatmulTile square = fitted({8, 8}, {2, 2});
  return suits(square) ? square : fitted({8, 8}, {1, 1});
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

Launch launch_small(Step step, const Geometry& geometry) {
  step.generalise();
  constexpr int64_t threads = 64;
  KernelWriter writer = start_product(step, geometry, 1);
  writer.code(arithmetic(step));
  writer.count("threads", threads);
  return std::move(writer).finish({"matmul_small"}, ceil_div(step.outer_count(), threads));
}

}  // namespace

int64_t matmul_span(const Step& step) {
  const int64_t inner = step.count(Role::inner);
  const int64_t results = step.outer_count();
  if (inner < 2 * least_span || step.is_small_product) return longest_span;
  // Long parts cost little more, and even out the last tiles among the cores.
  if (results >= enough_results) {
    return power_of_two_for(inner / ceil_div(8 * enough_results, results), 8 * least_span,
                            longest_span);
  }
  return power_of_two_for(inner / (4 * enough_results / results), least_span, longest_span);
}

Launch launch_matmul(const Step& step, const Geometry& geometry) {
  if (step.is_small_product) return launch_small(step, geometry);
  if (suits_matrices(step, geometry)) return launch_in_matrices(step, geometry);
  const int64_t room = geometry.shared_bytes / std::max(itemsize(product_of(step).dtype), 4);
  const MatmulTile tile = choose_tile(step, room);
  const int64_t padding = tile.panel_numbers(2) <= room ? 2 : 0;

  KernelWriter writer = start_tiled_product(step, geometry, tile.tiling());
  writer.code(arithmetic(step));
  writer.count("padding", padding);
  for (const int side : {0, 1}) {
    writer.count(text("lanes_{}", side), tile.lanes[side]);
    writer.count(text("blocks_{}", side), tile.blocks[side]);
  }
  return std::move(writer).finish(
      {"matmul", "matmul_tiling", sums_in_tree(step) ? "matmul_tree" : "matmul_running"},
      tile.tiles(step));
}

}  // namespace wgt::kernels
