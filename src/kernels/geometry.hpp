#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "plan/budget.hpp"
#include "wgtensor/device_info.hpp"

namespace wgt::kernels {

/// Every adapter allows workgroups of this size.
inline constexpr int64_t usual_threads = 256;

/// The part of a device's limits that kernels use.
struct Geometry {
  explicit Geometry(const Limits& limits, const MatrixShape& matrix_shape = {});

  /// What the planner may put into one kernel.
  plan::Budget budget() const;

  /// At least this many workgroups, folded past the limit of one dimension.
  std::array<uint32_t, 2> grid_for(int64_t workgroups) const;

  int inputs;
  int64_t buffer_bytes;
  int64_t binding_bytes;
  int64_t shared_bytes;
  int64_t threads;
  int64_t grid_width;
  int64_t small_work;   ///< See `plan::Budget`
  int64_t launch_cost;  ///< See `most_cost`
  MatrixShape matrix;
};

/// The least power of two that is at least `count`, kept between two others.
inline int64_t power_of_two_for(int64_t count, int64_t least, int64_t most) {
  return std::clamp(static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(count))), least, most);
}

}  // namespace wgt::kernels
