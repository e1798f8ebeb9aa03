#pragma once

#include <atomic>

#include "device/context.hpp"
#include "device/trace.hpp"

namespace wgt::device {

/// A function's graph for one signature, planned once and run with no more recording.
class TracedFunction {
 public:
  /// Only the shapes, dtypes and devices of `arguments` matter.
  TracedFunction(const Function& function, const Arrays& arguments);

  /// The arguments that share written data with another input. `run` would take them to be apart.
  std::vector<size_t> entangled(const Arrays& arguments) const;

  /// Each argument is a whole cell in row-major order. Writes go to them, and to captured arrays.
  Arrays run(const Arrays& arguments);

  /// The arguments have the first indices.
  bool writes(size_t index) const { return inputs_[index].latest != inputs_[index].stand_in; }

 private:
  void trace(const Function& function, const Arrays& arguments);
  void plan(graph::Backend& backend);
  std::vector<Cell*> cells_for(const Arrays& arguments) const;
  void refuse_own_state();
  void settle(const std::vector<Cell*>& cells);
  std::vector<graph::NodePtr> execute(const std::vector<Cell*>& cells, graph::Backend& backend);
  graph::NodePtr offender_among(Conditions inherited, graph::Backend& backend);
  void pass_on_conditions(const Conditions& inherited, const std::vector<graph::NodePtr>& inputs);

  Context* context_ = nullptr;
  std::vector<Trace::Capture> inputs_;  ///< The arguments, which have no cell, then the captures
  std::vector<graph::Edge> outputs_;
  std::vector<std::weak_ptr<Cell>> own_writes_;
  std::atomic<bool> has_run_ = false;
  std::shared_ptr<graph::Check> guard_;  ///< See `Trace`
  graph::NodePtr no_offender_ = graph::constant_node({}, INT64_MIN, int64);

  /// The outputs, the latest nodes of what is written, and the offenders of their checks.
  std::vector<graph::NodePtr> wanted_;
  size_t result_count_ = 0;  ///< Those before the offenders
  std::optional<graph::Graph> graph_;
  std::map<const graph::Node*, int> entry_of_;  ///< For wanted nodes, and stand-ins that are read
  std::vector<graph::NodePtr> nodes_;           ///< By entry. A run lends it its own.
  graph::Backend::Executable executable_;
};

}  // namespace wgt::device
