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
                .grid = geometry.grid_for(routine.workgroups),
                .work = describe(step, routine.family.empty() ? "user" : routine.family.back())};
  launch.parameters = {launch.grid[0], static_cast<uint32_t>(routine.workgroups)};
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
  launches.push_back(std::move(launch));
  return launches;
}

}  // namespace wgt::kernels
