#include "kernels/products.hpp"

#include <cstdlib>

#include "core/text.hpp"
#include "kernels/formula.hpp"

namespace wgt::kernels {

bool is_inner_fast(const Step& step, int side) {
  Step factor = step;
  factor.keep_only(product_of(step).arguments[side]);
  const Strides& strides = factor.largest_input().strides;
  const Dims inner = step.axes(Role::inner);
  return !inner.empty() &&
         std::abs(strides[inner.back()]) < std::abs(strides[step.axes(side_roles[side]).back()]);
}

KernelWriter start_product(const Step& step, const Geometry& geometry, int width,
                           const std::map<Role, int64_t>& spreads) {
  KernelWriter writer(
      step, geometry,
      {{Role::batch, 1}, {Role::row, width}, {Role::column, width}, {Role::inner, width}}, spreads);
  for (const int side : {0, 1}) {
    const int factor = product_of(step).arguments[side];
    writer.code(value_function(text("factor_{}", side), step, factor));
    writer.write_fetch(text("fetch_{}", side), side_roles[side], Role::inner, factor, false);
  }
  writer.write_fetch("fetch", Role::row, Role::column, step.result(), false);
  writer.write_store(Role::row, Role::column);
  return writer;
}

KernelWriter start_tiled_product(const Step& step, const Geometry& geometry, const Tiling& tiling) {
  const int64_t inner = step.count(Role::inner);
  const auto spread = [&](int side) { return std::min<int64_t>(tiling.quads[side], 16); };
  KernelWriter writer = start_product(step, geometry, vector_width,
                                      {{Role::row, spread(0)}, {Role::column, spread(1)}});
  writer.flag("is_ragged", inner % tiling.depth != 0);
  writer.count("threads", tiling.threads);
  writer.count("depth", tiling.depth);
  writer.parameter("row_tiles", tiling.tiles(step, 0));
  writer.parameter("column_tiles", tiling.tiles(step, 1));
  writer.parameter("parts", step.parts());
  writer.parameter("part_length", step.part_length > 0 ? step.part_length : inner);
  writer.parameter("part_stride", step.part_stride);
  for (const int side : {0, 1}) {
    const int64_t blocks = tiling.quads[side] * tiling.depth / vector_width;
    writer.count(text("quads_{}", side), tiling.quads[side]);
    writer.count(text("loads_{}", side), ceil_div(blocks, tiling.threads));
    writer.flag(text("moves_evenly_{}", side), blocks % tiling.threads == 0);
    writer.flag(text("is_inner_fast_{}", side), is_inner_fast(step, side));
  }
  return writer;
}

}  // namespace wgt::kernels
