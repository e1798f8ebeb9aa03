#include "plan/plan.hpp"

#include <algorithm>

#include "plan/ancestry.hpp"
#include "plan/build_step.hpp"

namespace wgt::plan {
namespace {

using graph::Node;

/// Whether a step could read an element of `entry` that another thread has already replaced.
bool reads_elsewhere(const Step& step, int entry) {
  return std::ranges::any_of(step.inputs, [&](const Operand& input) {
    return input.slot == entry &&
           (input.strides != step.output.strides || input.offset != step.output.offset ||
            input.table_length + step.output.table_length > 0 || !step.totals().empty());
  });
}

class Planner {
 public:
  Planner(const graph::Graph& graph, const Budget& budget)
      : graph_(graph),
        budget_(budget),
        groups_(fuse(graph, budget)),
        survives_(graph.size()),
        slot_of_(graph.size(), no_slot),
        last_reader_(graph.size(), no_entry) {}

  Plan run() {
    find_survivors();
    std::vector<Step> steps;
    for (const Group& group : groups_) {
      steps.push_back(build_step(graph_, group, budget_));
      for (const Operand& input : steps.back().inputs) {
        if (input.slot != no_slot) last_reader_[input.slot] = group.target;
      }
      const Node& target = graph_.node(group.target);
      if (target.is_write() && !replaces_all(target)) {
        last_reader_[graph_.inputs(group.target)[0]] = group.target;
      }
    }
    for (size_t i = 0; i < steps.size(); ++i) {
      if (graph_.node(groups_[i].target).is_write()) prepare_update(groups_[i].target, steps[i]);
      append(std::move(steps[i]));
    }
    return std::move(plan_);
  }

 private:
  /// A node outlives the evaluation if a handle holds it, or a node that stays pending.
  void find_survivors() {
    std::vector<bool> is_written(graph_.size());
    for (const Group& group : groups_) is_written[group.target] = true;
    for (int entry = graph_.size() - 1; entry >= 0; --entry) {
      if (graph_[entry].held) survives_[entry] = true;
      if (!survives_[entry] || is_written[entry]) continue;
      if (!graph_.inputs(entry).empty()) plan_.fused.push_back(entry);
      for (const int input : graph_.inputs(entry)) survives_[input] = true;
    }
  }

  /// It takes over the memory of the old values, if nothing else needs them.
  void prepare_update(int update, const Step& step) {
    const Node& node = graph_.node(update);
    const int base = graph_.inputs(update)[0];
    const bool has_memory = graph_.node(base).is_stored() || slot_of_[base] != no_slot;
    if (has_memory && !survives_[base] && last_reader_[base] <= update &&
        !reads_elsewhere(step, base)) {
      slot_of_[update] = slot(base);
      plan_.slots[slot_of_[update]].keeper = survives_[update] ? update : no_entry;
      last_reader_[base] = graph_.size();
    } else if (!replaces_all(node)) {
      append(copy_step(graph_, base, update));
    }
  }

  void append(Step step) {
    step.for_each_operand([&](Operand& operand) {
      if (operand.slot != no_slot) operand.slot = slot(operand.slot);
    });
    plan_.steps.push_back(std::move(step));
  }

  int slot(int entry) {
    if (slot_of_[entry] == no_slot) {
      const Node& node = graph_.node(entry);
      slot_of_[entry] = static_cast<int>(plan_.slots.size());
      plan_.slots.push_back({.bytes = node.bytes(),
                             .source = node.is_stored() ? entry : no_entry,
                             .keeper = !node.is_stored() && survives_[entry] ? entry : no_entry});
    }
    return slot_of_[entry];
  }

  const graph::Graph& graph_;
  const Budget& budget_;
  std::vector<Group> groups_;
  std::vector<bool> survives_;
  std::vector<int> slot_of_;
  std::vector<int> last_reader_;  ///< Steps run in the order of their entries
  Plan plan_;
};

}  // namespace

Plan make_plan(const graph::Graph& graph, const Budget& budget) {
  return Planner(graph, budget).run();
}

}  // namespace wgt::plan
