#pragma once

#include "kernels/kernel_writer.hpp"

// What the kernels of matrix products share. Side 0 is the left factor, and side 1 the right one.
namespace wgt::kernels {

inline constexpr std::array side_roles{Role::row, Role::column};

/// About what keeps a large GPU busy.
inline constexpr int64_t enough_tiles = 200;

/// The constants of matmul_tiling.wgsl.
struct Tiling {
  int64_t threads;
  std::array<int64_t, 2> quads;
  int64_t depth;

  int64_t tiles(const Step& step, int side) const {
    return ceil_div(step.count(side_roles[side]), quads[side] * vector_width);
  }
  int64_t tiles(const Step& step) const {
    return step.count(Role::batch) * step.parts() * tiles(step, 0) * tiles(step, 1);
  }
};

inline const plan::Value& product_of(const Step& step) { return step.values[step.totals()[0]]; }

/// Whether the memory behind a factor runs along the inner axes.
bool is_inner_fast(const Step& step, int side);

/// Starts a kernel with `fetch_N` and `factor_N` for each side, `fetch` and `store`.
KernelWriter start_product(const Step& step, const Geometry& geometry, int width,
                           const std::map<Role, int64_t>& spreads = {});

/// Starts one with those and all that matmul_tiling.wgsl needs.
KernelWriter start_tiled_product(const Step& step, const Geometry& geometry, const Tiling& tiling);

/// Whether it is a product of float16, on an adapter whose subgroup matrices the kernel can use.
bool suits_matrices(const Step& step, const Geometry& geometry);
Launch launch_in_matrices(const Step& step, const Geometry& geometry);

}  // namespace wgt::kernels
