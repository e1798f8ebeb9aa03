#include "kernels/geometry.hpp"

#include "kernels/families.hpp"

namespace wgt::kernels {

// One binding is the output's, and Metal takes another for buffer lengths.
// Addresses are u32, and 2 GiB of bytes leave them room to overshoot.
// Every real grid gives the same small work. The tests' tiny one leaves none, and so reaches all
// tiles. It also has most launches cut up.
Geometry::Geometry(const Limits& limits, const MatrixShape& matrix_shape)
    : inputs(static_cast<int>(std::min<int64_t>(limits.max_storage_buffers - 2, 14))),
      buffer_bytes(limits.max_buffer_bytes / binding_alignment * binding_alignment),
      binding_bytes(std::min(limits.max_binding_bytes, int64_t{1} << 31) / binding_alignment *
                    binding_alignment),
      shared_bytes(limits.max_workgroup_bytes),
      threads(std::min<int64_t>(limits.max_workgroup_threads, 1024)),
      grid_width(limits.max_workgroups_per_dimension),
      small_work(std::min<int64_t>(2 * (grid_width + 1), 1 << 17)),
      launch_cost(std::min((grid_width + 1) << 20, most_cost)),
      matrix(matrix_shape) {}

plan::Budget Geometry::budget() const {
  return {.inputs = inputs,
          .buffer_bytes = buffer_bytes,
          .binding_bytes = binding_bytes,
          .resident_row = longest_resident_row(*this),
          .resident_column = longest_resident_column(*this),
          .small_work = small_work};
}

std::array<uint32_t, 2> Geometry::grid_for(int64_t workgroups) const {
  const int64_t height = ceil_div(workgroups, grid_width);
  return {static_cast<uint32_t>(ceil_div(workgroups, height)), static_cast<uint32_t>(height)};
}

}  // namespace wgt::kernels
