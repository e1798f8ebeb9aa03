#include "kernels/families.hpp"
#include "kernels/kernel_writer.hpp"

namespace wgt::kernels {

Launch launch_sort(const Step& step, const Geometry& geometry, int64_t sorted_run) {
  constexpr int64_t each = sorted_tile / usual_threads;
  const int64_t length = step.count(Role::inner);
  const int64_t pitch = power_of_two_for(length, each, sorted_tile);
  const int64_t row_tiles = ceil_div(length, sorted_tile);

  KernelWriter writer(step, geometry, {{Role::batch, 1}});
  writer.flag("merges", sorted_run > 1);
  writer.count("threads", usual_threads);
  writer.count("each", each);
  writer.count("pairs", each / 2);
  writer.parameter("length", length);
  writer.parameter("pitch", pitch);
  writer.parameter("row_tiles", row_tiles);
  writer.parameter("run", sorted_run);
  return std::move(writer).finish(
      {"sort"}, ceil_div(step.count(Role::batch), sorted_tile / pitch) * row_tiles);
}

}  // namespace wgt::kernels
