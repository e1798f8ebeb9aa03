#include "plan/step.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace wgt::plan {

Dims Step::axes(Role role) const {
  Dims result;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (roles[axis] == role) result.push_back(axis);
  }
  return result;
}

int64_t Step::count(Role role) const {
  int64_t result = 1;
  for (const int64_t axis : axes(role)) result *= shape[axis];
  return result;
}

bool Step::varies(const Operand& operand, Role role) const {
  return std::ranges::any_of(
      axes(role), [&](int64_t axis) { return shape[axis] > 1 && operand.strides[axis] != 0; });
}

bool Step::renews_output() const {
  return !routine && output.table_length == 0 && reach(output) == output.size &&
         std::ranges::count(inputs, output.slot, &Operand::slot) == 0;
}

int64_t Step::reach(const Operand& operand) const {
  int64_t result = 1;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (operand.strides[axis] != 0) result *= shape[axis];
  }
  return result;
}

const Operand& Step::largest_input() const {
  const Operand* largest = nullptr;
  for (const Operand& input : inputs) {
    if (input.slot == no_slot) continue;
    if (largest == nullptr || reach(input) > reach(*largest)) largest = &input;
  }
  return largest != nullptr ? *largest : output;
}

std::vector<int> Step::totals() const {
  std::vector<int> result;
  for (int index = 0; index < std::ssize(values); ++index) {
    if (values[index].is_total()) result.push_back(index);
  }
  return result;
}

std::vector<bool> Step::needs(int value, bool through_totals) const {
  std::vector<bool> needed(value + 1);
  needed[value] = true;
  for (int index = value; index >= 0; --index) {
    if (!needed[index] || (values[index].is_total() && !through_totals)) continue;
    for (const int argument : values[index].arguments) needed[argument] = true;
  }
  return needed;
}

int Step::append(Value value) {
  values.push_back(std::move(value));
  return static_cast<int>(values.size()) - 1;
}

int Step::append_load(const Operand& operand) {
  inputs.push_back(operand);
  const int source = static_cast<int>(inputs.size()) - 1;
  return append({.kind = ValueKind::load, .dtype = operand.dtype, .source = source});
}

int Step::append_gather(const Operand& table, int position) {
  const auto source = static_cast<int>(std::ranges::find(inputs, table) - inputs.begin());
  if (source == std::ssize(inputs)) inputs.push_back(table);
  return append(
      {.kind = ValueKind::gather, .dtype = table.dtype, .source = source, .arguments = {position}});
}

int Step::append_cast(int value, Dtype dtype, bool exact) {
  if (values[value].dtype == dtype) return value;
  return append({.kind = ValueKind::apply, .dtype = dtype, .exact = exact, .arguments = {value}});
}

void Step::keep_only(int value) {
  const std::vector<bool> needed = needs(value, true);
  const std::vector<Value> old_values = std::exchange(values, {});
  const std::vector<Operand> old_inputs = std::exchange(inputs, {});
  std::vector<int> renumbered(needed.size());
  for (int index = 0; index <= value; ++index) {
    if (!needed[index]) continue;
    Value kept = old_values[index];
    for (int& argument : kept.arguments) argument = renumbered[argument];
    renumbered[index] = kept.kind == ValueKind::load ? append_load(old_inputs[kept.source])
                        : kept.kind == ValueKind::gather
                            ? append_gather(old_inputs[kept.source], kept.arguments[0])
                            : append(kept);
  }
}

void Step::select(const Dims& kept) {
  for_each_operand([&](Operand& operand) {
    operand.strides = select_axes({shape, operand.strides}, kept).strides;
  });
  shape = select_axes({shape, shape}, kept).shape;
  const std::vector<Role> old_roles = std::exchange(roles, {});
  for (const int64_t axis : kept) roles.push_back(old_roles[axis]);
}

void Step::simplify(const Operand& lead) {
  Dims order;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) order.push_back(axis);
  }
  order = sorted_by(order, [&](int64_t axis) {
    const int64_t stride = std::abs(lead.strides[axis]);
    return roles[axis] == Role::inner ? 0 : stride == 0 ? INT64_MIN : -stride;
  });
  select(sorted_by(order, [&](int64_t axis) { return static_cast<int64_t>(roles[axis]); }));
  Dims kept;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const int next = axis + 1;
    bool merges = next < shape.size() && roles[next] == roles[axis];
    for_each_operand([&](const Operand& operand) {
      merges = merges && operand.strides[axis] == operand.strides[next] * shape[next];
    });
    if (merges) {
      shape[next] *= shape[axis];
    } else {
      kept.push_back(axis);
    }
  }
  select(kept);
}

void Step::generalise() {
  is_general = true;
  for (const Role role : all_roles) {
    if (!axes(role).empty()) continue;
    shape.push_back(1);
    roles.push_back(role);
    for_each_operand([](Operand& operand) { operand.strides.push_back(0); });
  }
}

}  // namespace wgt::plan
