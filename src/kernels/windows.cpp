#include "kernels/windows.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "core/text.hpp"
#include "kernels/description.hpp"
#include "wgtensor/error.hpp"

namespace wgt::kernels {
namespace {

/// Kernels count in u32, with room to overshoot.
constexpr int64_t max_count = int64_t{1} << 31;

/// The inner positions in one index of an inner axis.
int64_t inner_positions(const Step& step, int axis) {
  int64_t count = 1;
  for (const int64_t later : step.axes(Role::inner)) {
    if (later > axis) count *= step.shape[later];
  }
  return count;
}

/// An axis can be cut at multiples of this. A row can be cut only between two of its parts.
int64_t granule(const Step& step, int axis) {
  const int64_t size = step.shape[axis];
  if (step.roles[axis] != Role::inner) return size >= 256 ? 64 : 1;
  const int64_t positions = inner_positions(step, axis);
  if (step.part_length == 0 || positions * size != step.count(Role::inner)) return size;
  return step.part_length / std::gcd(step.part_length, positions);
}

bool fits(const Step& step, const Operand& operand, int64_t binding_bytes) {
  if (operand.slot == plan::no_slot) {
    return extent_of(step.shape, operand.strides, operand.offset).count() <= max_count;
  }
  const Binding binding = &operand == &step.output
                              ? output_binding(step, binding_bytes)
                              : binding_for(step.shape, operand, binding_bytes);
  return binding.bytes <= binding_bytes;
}

Step least_window(Step step) {
  for (int axis = 0; axis < step.shape.size(); ++axis) {
    const bool is_inner = step.roles[axis] == Role::inner;
    step.shape[axis] = is_inner ? std::min(step.shape[axis], granule(step, axis)) : 1;
  }
  return step;
}

std::optional<int> longest_axis_to_cut(const Step& step) {
  std::optional<int> found;
  for (int axis = 0; axis < step.shape.size(); ++axis) {
    if (step.shape[axis] <= granule(step, axis)) continue;
    if (!found || step.shape[axis] > step.shape[*found]) found = axis;
  }
  return found;
}

/// How far each axis carries the first thing that does not fit, or nothing if all fits.
std::optional<Dims> excess_by_axis(const Step& step, int64_t binding_bytes) {
  const Operand* misfit = fits(step, step.output, binding_bytes) ? nullptr : &step.output;
  for (const Operand& input : step.inputs) {
    if (misfit == nullptr && !fits(step, input, binding_bytes)) misfit = &input;
  }
  if (misfit == nullptr && step.count(Role::inner) <= max_count) return std::nullopt;
  Dims excess = step.shape;
  for (int axis = 0; axis < step.shape.size(); ++axis) {
    const bool is_inner = step.roles[axis] == Role::inner;
    if (misfit == nullptr) {
      excess[axis] = is_inner ? 1 : 0;
    } else if (misfit == &step.output && is_inner) {
      excess[axis] = step.part_stride * (step.parts() - 1);
    } else {
      excess[axis] = std::abs(misfit->strides[axis]) * (step.shape[axis] - 1);
    }
  }
  return excess;
}

}  // namespace

Step cut(Step& step, int axis) {
  const int64_t unit = granule(step, axis);
  const int64_t kept = ceil_div(step.shape[axis], unit) / 2 * unit;
  Step rest = step;
  rest.shape[axis] -= kept;
  rest.for_each_operand([&](Operand& operand) { operand.offset += kept * operand.strides[axis]; });
  if (step.roles[axis] == Role::inner) {
    rest.output.offset += kept * inner_positions(step, axis) / step.part_length * step.part_stride;
  }
  step.shape[axis] = kept;
  return rest;
}

// Half a binding is left for the other axes, so that windows stay few.
bool can_window(const Step& step, const Operand& operand, int64_t binding_bytes) {
  return fits(step, operand, binding_bytes) || fits(least_window(step), operand, binding_bytes / 2);
}

bool can_window(const Step& step, int64_t binding_bytes) {
  return std::ranges::all_of(
             step.inputs,
             [&](const Operand& input) { return can_window(step, input, binding_bytes); }) &&
         (step.count(Role::inner) <= max_count ||
          least_window(step).count(Role::inner) <= max_count);
}

std::vector<Step> cut_into_windows(const Step& step, const Geometry& geometry) {
  const int64_t binding_bytes = geometry.binding_bytes;
  std::vector<Step> windows{step};
  for (size_t i = 0; i < windows.size(); ++i) {
    while (auto excess = excess_by_axis(windows[i], binding_bytes)) {
      for (int axis = 0; axis < excess->size(); ++axis) {
        if (windows[i].shape[axis] <= granule(windows[i], axis)) (*excess)[axis] = -1;
      }
      const auto axis = static_cast<int>(std::ranges::max_element(*excess) - excess->begin());
      if ((*excess)[axis] < 0 || windows.size() > max_windows) {
        throw MemoryError(
            text("eval: work of shape {} cannot be cut to fit the device's largest binding, {} "
                 "bytes; work in pieces",
                 step.shape, binding_bytes));
      }
      windows.push_back(cut(windows[i], axis));
    }
  }
  const int64_t cost =
      std::max(geometry.launch_cost, cost_of(step) / static_cast<int64_t>(max_windows));
  for (size_t i = 0; i < windows.size(); ++i) {
    while (cost_of(windows[i]) > cost) {
      const std::optional<int> axis = longest_axis_to_cut(windows[i]);
      if (!axis) break;
      windows.push_back(cut(windows[i], *axis));
    }
  }
  return windows;
}

}  // namespace wgt::kernels
