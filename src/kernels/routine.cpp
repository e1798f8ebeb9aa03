#include "kernels/description.hpp"
#include "kernels/families.hpp"

namespace wgt::kernels {
namespace {

/// So that a user's kernel gives the same bits in every run, whatever it leaves out.
Launch clear(const Binding& output, const Geometry& geometry) {
  const std::array grid = geometry.grid_for(ceil_div(output.bytes / 4, usual_threads));
  return {.shader = {.family = {"clear"}},
          .bindings = {output},
          .parameters = {grid[0]},
          .grid = grid,
          .work = {.kernel = "clear", .shape = output.bytes / 4, .bytes = output.bytes}};
}

}  // namespace

std::vector<Launch> launch_routine(const Step& step, const Geometry& geometry) {
  const graph::Routine& routine = *step.routine;
  Launch launch{.shader = {.family = routine.family,
                           .generated = routine.source,
                           .outputs = static_cast<int>(step.places.size()),
                           .inputs = static_cast<int>(step.inputs.size())},
                .work = describe(step, routine.family.empty() ? "user" : routine.family.back())};
  launch.parameters = {0, 0};
  launch.parameters.insert(launch.parameters.end(), routine.parameters.begin(),
                           routine.parameters.end());

  std::vector<Launch> launches;
  const int item = itemsize(step.output.dtype);
  for (const Layout& place : step.places) {
    launch.bindings.push_back({step.output.slot, place.offset * item, place.shape[0] * item});
    if (launch.shader.is_from_user()) launches.push_back(clear(launch.bindings.back(), geometry));
  }
  for (const Operand& input : step.inputs) {
    launch.bindings.push_back({input.slot, 0, round_up(input.size * itemsize(input.dtype), 4)});
  }
  const int64_t cost = routine.cost.value_or(0);
  const int64_t pieces = std::max<int64_t>(ceil_div(cost, geometry.launch_cost), 1);
  const int64_t each = ceil_div(routine.workgroups, pieces);
  launch.cost = cost / pieces;
  launch.work.bytes /= pieces;
  for (int64_t first = 0; first < routine.workgroups; first += each) {
    const int64_t end = std::min(first + each, routine.workgroups);
    launch.grid = geometry.grid_for(end - first);
    launch.parameters[0] = launch.grid[0];
    launch.parameters[1] = static_cast<uint32_t>(end);
    if (routine.cost) launch.parameters.back() = static_cast<uint32_t>(first);
    launches.push_back(launch);
  }
  return launches;
}

}  // namespace wgt::kernels
