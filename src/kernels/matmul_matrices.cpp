#include "core/text.hpp"
#include "kernels/element.hpp"
#include "kernels/products.hpp"

namespace wgt::kernels {
namespace {

constexpr int64_t depth = 32;
constexpr std::array<int64_t, 2> most_teams{2, 2};

/// The constants of matmul_matrices.wgsl. Each team has `matrices[0]` by `matrices[1]` of sums.
struct MatrixTile {
  std::array<int64_t, 2> teams;
  std::array<int64_t, 2> matrices;

  int64_t length(const MatrixShape& matrix, int side) const {
    return teams[side] * matrices[side] * (side == 0 ? matrix.rows : matrix.columns);
  }
  Tiling tiling(const MatrixShape& matrix) const {
    return {teams[0] * teams[1] * matrix.subgroup_size,
            {length(matrix, 0) / vector_width, length(matrix, 1) / vector_width},
            depth};
  }
  int64_t panel_bytes(const Step& step, const MatrixShape& matrix) const {
    int64_t halves = 0;
    for (const int side : {0, 1}) {
      halves += length(matrix, side) * depth +
                8 * (is_inner_fast(step, side) ? length(matrix, side) : depth);
    }
    return 2 * halves;
  }
  int64_t strip_bytes(const MatrixShape& matrix) const {
    return teams[0] * teams[1] * matrix.rows * (matrices[1] * matrix.columns + 4) * 4;
  }
};

/// Halves each side for as long as it still covers the product.
MatrixTile fitted(MatrixTile tile, const Step& step, const MatrixShape& matrix) {
  for (const int side : {0, 1}) {
    for (int64_t* count : {&tile.teams[side], &tile.matrices[side]}) {
      while (*count > 1 && tile.length(matrix, side) >= 2 * step.count(side_roles[side])) {
        *count /= 2;
      }
    }
  }
  return tile;
}

/// The larger if it fits and leaves enough of them. One larger still would have a core to itself,
/// and leave it idle at each barrier.
MatrixTile choose_tile(const Step& step, const Geometry& geometry) {
  const MatrixShape& matrix = geometry.matrix;
  const MatrixTile large = fitted({most_teams, {4, 4}}, step, matrix);
  const int64_t bytes = std::max(large.panel_bytes(step, matrix), large.strip_bytes(matrix));
  return large.tiling(matrix).tiles(step) >= enough_tiles && bytes <= geometry.shared_bytes
             ? large
             : fitted({most_teams, {2, 2}}, step, matrix);
}

/// `fn half_N`, the bits of a factor. One that is only loaded is never unpacked.
std::string half_function(const Step& step, int side) {
  const plan::Value& widening = step.values[product_of(step).arguments[side]];
  const plan::Value& factor = step.values[widening.arguments[0]];
  return text("fn half_{}(known: Known) -> u32 {\n  return {};\n}\n\n", side,
              factor.kind == plan::ValueKind::load
                  ? text("known.input{}", factor.source)
                  : encode(float16, text("factor_{}(known)", side)));
}

}  // namespace

bool suits_matrices(const Step& step, const Geometry& geometry) {
  const MatrixShape& matrix = geometry.matrix;
  return step.has_half_factors && matrix.rows > 0 &&
         most_teams[0] * most_teams[1] * matrix.subgroup_size <= geometry.threads;
}

Launch launch_in_matrices(const Step& step, const Geometry& geometry) {
  const MatrixShape& matrix = geometry.matrix;
  const MatrixTile tile = choose_tile(step, geometry);
  KernelWriter writer = start_tiled_product(step, geometry, tile.tiling(matrix));
  writer.count("matrix_0", matrix.rows);
  writer.count("matrix_1", matrix.columns);
  writer.count("matrix_depth", matrix.inner);
  writer.count("matrix_steps", depth / matrix.inner);
  for (const int side : {0, 1}) {
    writer.count(text("teams_{}", side), tile.teams[side]);
    writer.count(text("matrices_{}", side), tile.matrices[side]);
    writer.code(half_function(step, side));
  }
  return std::move(writer).finish({"matmul_matrices", "matmul_tiling", "matrices"},
                                  tile.tiling(matrix).tiles(step));
}

}  // namespace wgt::kernels
