#include "plan/build_step.hpp"

namespace wgt::plan {
namespace {

using graph::Node;
using graph::NodeKind;
using graph::Op;

/// A product with no more results than this for each batch would leave a tile mostly empty.
constexpr int64_t max_untiled_results = 64;

// A small product has one thread for each result. Its terms cost little, since caches hold them.
constexpr int64_t max_small_inner = 128;
constexpr int64_t terms_per_element = 32;

/// Copies move bits, so that NaN payloads and subnormals survive and dtypes share pipelines.
void move_as_bits(Step& step) {
  if (step.values.size() != 1 || step.values[0].kind == ValueKind::constant) return;
  if (step.inputs[0].slot == no_slot) return;
  const Dtype dtype = step.output.dtype;
  const Dtype bits = find_dtype(Kind::unsigned_integer, itemsize(dtype)).value_or(dtype);
  step.values[0].dtype = step.inputs[0].dtype = step.output.dtype = bits;
}

class StepBuilder {
 public:
  StepBuilder(const graph::Graph& graph, const Group& group, const Budget& budget)
      : graph_(graph), group_(group), budget_(budget), value_of_use_(group.uses.size()) {
    step_.shape = group.shape;
    step_.roles.assign(group.shape.size(), Role::batch);
    for (const int64_t axis : group.inner_axes) step_.roles[axis] = Role::inner;
    const Node& target = graph.node(group.target);
    step_.output = target.kind == NodeKind::scatter ? table(group.target, target.places[0])
                                                    : operand(group.target, group.place);
  }

  Step build() {
    Dims order;
    for (int64_t index = 0; index < std::ssize(group_.uses); ++index) order.push_back(index);
    for (const int64_t index :
         sorted_by(order, [&](int64_t use) { return group_.uses[use].entry; })) {
      value_of_use_[index] = append(group_.uses[index]);
    }
    step_.keep_only(value_of_use_[0]);
    move_as_bits(step_);

    const bool reads_more_than_it_writes =
        step_.count(Role::inner) > 1 && step_.count(Role::row) == 1 && !step_.is_resident();
    step_.simplify(reads_more_than_it_writes ? step_.largest_input() : step_.output);
    return std::move(step_);
  }

 private:
  Operand operand(int entry, const Layout& map) const {
    const Node& node = graph_.node(entry);
    return {.slot = entry,
            .dtype = node.dtype,
            .strides = padded_strides(map, group_.shape.size()),
            .offset = map.offset,
            .size = node.size,
            .is_padded = !node.is_foreign};
  }

  Operand table(int entry, const Layout& range) const {
    Operand result = operand(entry, {.offset = range.offset});
    result.table_length = range.shape[0];
    return result;
  }

  int append_constant(int entry) {
    return step_.append(
        {.kind = ValueKind::constant, .dtype = graph_.node(entry).dtype, .source = entry});
  }

  int append(const Use& use) {
    const Node& node = graph_.node(use.entry);
    // A constant's uses are merged whatever their maps, so it is never read from memory.
    if (node.kind == NodeKind::constant) return append_constant(use.entry);
    if (!use.is_inlined || node.kind == NodeKind::iota) {
      Operand input = operand(use.entry, use.map);
      if (use.is_inlined) input.slot = no_slot;
      return step_.append_load(input);
    }
    std::vector<int> arguments;
    for (const int argument : use.arguments) arguments.push_back(value_of_use_[argument]);
    return append_operation(use.entry, arguments);
  }

  int append_operation(int entry, const std::vector<int>& arguments) {
    const Node& node = graph_.node(entry);
    const auto append_as = [&](ValueKind kind, const std::vector<int>& given) {
      return step_.append({kind, node.dtype, node.op, node.exact, 0, given});
    };
    const int first = graph_.inputs(entry)[0];
    switch (node.kind) {
      case NodeKind::matmul: return append_product(node, arguments);
      case NodeKind::reduce: return append_as(ValueKind::reduce, arguments);
      case NodeKind::sort: return append_as(ValueKind::sort, arguments);
      case NodeKind::scatter: return append_as(ValueKind::scatter, arguments);
      case NodeKind::scan:
        return append_as(ValueKind::apply,
                         {arguments[1], append_as(ValueKind::scan, {arguments[0]})});
      case NodeKind::gather:
        if (graph_.node(first).kind == NodeKind::constant) return append_constant(first);
        return step_.append_gather(table(first, node.inputs[0].layout), arguments[0]);
      default:
        if (node.op == Op::cast) return step_.append_cast(arguments[0], node.dtype, node.exact);
        return append_as(ValueKind::apply, arguments);
    }
  }

  int append_product(const Node& node, std::vector<int> factors) {
    const bool is_wide = itemsize(node.dtype) == 8;
    // Wrapping sums and products have the same low bits whatever the sign and the width.
    const Dtype dtype =
        is_floating(node.dtype) || is_wide ? graph::accumulator_of(node.dtype, node.exact) : uint32;
    for (int& factor : factors) factor = step_.append_cast(factor, dtype, false);

    step_.has_half_factors = node.dtype == float16 && !node.exact;

    Value total{ValueKind::product, dtype, Op::add, node.exact, 0, factors};
    if ((is_wide && dtype != float64) || !assign_tile_roles(node.exact)) {
      total.kind = ValueKind::reduce;
      total.arguments = {
          step_.append({ValueKind::apply, dtype, Op::multiply, node.exact, 0, factors})};
    }
    return step_.append_cast(step_.append(total), node.dtype, node.exact);
  }

  /// An axis that only the left factor varies along is a row, even if it was a batch.
  /// Returns false, and changes nothing, if the product is too thin to tile.
  bool assign_tile_roles(bool exact) {
    const std::vector<Role> untiled = step_.roles;
    const Strides left = padded_strides(group_.factor_maps[0], step_.shape.size());
    const Strides right = padded_strides(group_.factor_maps[1], step_.shape.size());
    for (const int64_t axis : step_.axes(Role::batch)) {
      if (left[axis] != 0 && right[axis] == 0) step_.roles[axis] = Role::row;
      if (left[axis] == 0 && right[axis] != 0) step_.roles[axis] = Role::column;
    }
    const int64_t rows = step_.count(Role::row);
    const int64_t columns = step_.count(Role::column);
    const bool is_tiled = rows > 1 && columns > 1 && rows * columns > max_untiled_results;
    // A small one may be thin as well, so that a batch of one has the kernel of any other.
    step_.is_small_product = rows * columns > 1 && !exact &&
                             step_.count(Role::inner) <= max_small_inner &&
                             element_count(step_.shape) <= terms_per_element * budget_.small_work;
    if (is_tiled || step_.is_small_product) return true;
    step_.roles = untiled;
    return false;
  }

  const graph::Graph& graph_;
  const Group& group_;
  const Budget& budget_;
  std::vector<int> value_of_use_;
  Step step_;
};

Step routine_step(const graph::Graph& graph, int entry) {
  const auto whole = [&](int index) {
    return Operand{.slot = index, .dtype = graph.node(index).dtype, .size = graph.node(index).size};
  };
  Step step{.output = whole(entry),
            .routine = graph.node(entry).routine,
            .places = graph.node(entry).places};
  for (const int input : graph.inputs(entry)) step.inputs.push_back(whole(input));
  return step;
}

}  // namespace

Step build_step(const graph::Graph& graph, const Group& group, const Budget& budget) {
  if (group.uses.empty()) return routine_step(graph, group.target);
  return StepBuilder(graph, group, budget).build();
}

Step copy_step(const graph::Graph& graph, int from, int to) {
  const Node& node = graph.node(from);
  Step step{
      .shape = node.size, .roles = {Role::batch}, .output = {to, node.dtype, 1, 0, node.size}};
  step.append_load({from, node.dtype, 1, 0, node.size, 0, !node.is_foreign});
  move_as_bits(step);
  return step;
}

}  // namespace wgt::plan
