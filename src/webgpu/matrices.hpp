#pragma once

#include <string_view>

#include "wgtensor/device_info.hpp"

// What both ports need to offer subgroup matrices.
namespace wgt::webgpu {

/// Subgroup matrices are a draft, whose syntax has changed. They are used only where this compiles.
inline constexpr std::string_view matrix_probe = R"(enable f16;
enable chromium_experimental_subgroup_matrix;
requires subgroup_id;
var<workgroup> words: array<vec2u, 64>;
fn load() -> subgroup_matrix_left<f16, 8, 8> {
  return subgroupMatrixLoad<subgroup_matrix_left<f16, 8, 8>, row_major>(&words, 0, 2);
}
)";

/// The larger, if `offered` has sizes that the kernels' tiles are made of.
inline MatrixShape better_of(const MatrixShape& best, const MatrixShape& offered) {
  for (const int64_t size : {offered.rows, offered.columns, offered.inner}) {
    if (size != 8 && size != 16) return best;
  }
  const auto volume = [](const MatrixShape& one) { return one.rows * one.columns * one.inner; };
  return volume(offered) > volume(best) ? offered : best;
}

}  // namespace wgt::webgpu
