#include "device/traced_function.hpp"

#include <algorithm>

#include "device/process.hpp"
#include "device/replay.hpp"
#include "wgtensor/error.hpp"

namespace wgt::device {
namespace {

using graph::Node;
using graph::NodeKind;
using graph::NodePtr;

/// A node for a run's result. Kernels take a constant from the node in its entry.
NodePtr stored_like(const Node& model) {
  auto node = std::make_shared<Node>(NodeKind::stored, model.dtype, model.shape);
  node->constant = model.constant;
  return node;
}

NodePtr stored_copy(const NodePtr& node, graph::Backend& backend) {
  NodePtr copy = copy_of({node, dense_layout(node->shape)});
  copy->conditions = node->conditions;
  backend.evaluate(graph::Graph({&copy, 1}));
  return copy;
}

}  // namespace

TracedFunction::TracedFunction(const Function& function, const Arrays& arguments) {
  trace(function, arguments);
  const MayBlock compiling;
  context_->with_backend([&](graph::Backend& backend) { plan(backend); });
}

void TracedFunction::trace(const Function& function, const Arrays& arguments) {
  const auto meet = [&](Context* context) {
    if (context_ != nullptr && context_ != context) {
      throw DeviceError("compile: the function uses two devices");
    }
    context_ = context;
  };
  Trace trace;
  if (Replay::current() != nullptr) {
    trace.guard = guard_ = std::make_shared<graph::Check>(
        graph::Check{std::make_shared<Node>(NodeKind::stored, int64, Shape{})});
  }
  Arrays stand_ins;
  for (const Array& x : arguments) {
    meet(x.cell()->context);
    const NodePtr node = std::make_shared<Node>(
        x.size() > 0 ? NodeKind::stored : NodeKind::constant, x.dtype(), x.shape());
    stand_ins.push_back(array_of({node, dense_layout(x.shape())}, *context_));
    inputs_.push_back({nullptr, node, node});
    trace.arguments.push_back(stand_ins.back().cell().get());
  }
  for (const Array& output : function(stand_ins)) {
    meet(output.cell()->context);
    graph::Edge edge = edge_of(output);
    // A view that leaves elements out would keep them all.
    if (output.size() > 0 && output.size() < edge.node->size) {
      const Conditions conditions = edge.node->conditions;
      edge = {copy_of(std::move(edge)), dense_layout(output.shape())};
      edge.node->conditions = conditions;
    }
    outputs_.push_back(std::move(edge));
  }
  for (size_t i = 0; i < stand_ins.size(); ++i) inputs_[i].latest = stand_ins[i].cell()->node();
  for (const Trace::Capture& capture : trace.captures()) {
    meet(capture.cell->context);
    inputs_.push_back(capture);
  }
  own_writes_ = std::move(trace.own_writes);
  if (context_ == nullptr) context_ = &default_device().context();
}

void TracedFunction::plan(graph::Backend& backend) {
  const auto want = [&](const NodePtr& node) {
    if (entry_of_.emplace(node.get(), 0).second) wanted_.push_back(node);
  };
  for (graph::Edge& output : outputs_) {
    if (element_count(output.layout.shape) > 0) {
      want(output.node);
    } else {
      output = {graph::constant_node(0, 0, output.node->dtype), dense_layout(output.layout.shape)};
    }
  }
  std::vector<NodePtr> spent;
  for (const Trace::Capture& input : inputs_) {
    if (input.latest == input.stand_in) continue;
    want(input.latest);
    spent.push_back(input.stand_in);
  }
  result_count_ = wanted_.size();
  for (const NodePtr& result : std::vector(wanted_)) {
    for (const graph::Condition& condition : result->conditions) want(condition.check->offender);
  }

  const graph::Graph& graph = graph_.emplace(wanted_, spent);
  nodes_.resize(graph.size());
  for (const NodePtr& node : wanted_) nodes_[entry_of_[node.get()] = graph.find(*node)] = node;
  for (const Trace::Capture& input : inputs_) {
    if (const int entry = graph.find(*input.stand_in); entry >= 0) {
      entry_of_[input.stand_in.get()] = entry;
    }
  }
  for (int entry = 0; entry < graph.size(); ++entry) {
    for (size_t i = 0; i < graph.inputs(entry).size(); ++i) {
      nodes_[graph.inputs(entry)[i]] = graph.node(entry).inputs[i].node;
    }
  }
  executable_ = backend.prepare(graph);
}

std::vector<Cell*> TracedFunction::cells_for(const Arrays& arguments) const {
  std::vector<Cell*> cells;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    cells.push_back((i < arguments.size() ? arguments[i].cell() : inputs_[i].cell).get());
  }
  return cells;
}

std::vector<size_t> TracedFunction::entangled(const Arrays& arguments) const {
  const std::vector<Cell*> cells = cells_for(arguments);
  std::vector<size_t> found;
  for (size_t i = 0; i < arguments.size(); ++i) {
    bool is_shared = false;
    bool is_written = false;
    for (size_t j = 0; j < cells.size(); ++j) {
      is_shared |= cells[i] == cells[j] && i != j;
      is_written |= cells[i] == cells[j] && writes(j);
    }
    if (is_shared && is_written) found.push_back(i);
  }
  return found;
}

/// Stores the inputs. A write must not take values that cannot be read.
void TracedFunction::settle(const std::vector<Cell*>& cells) {
  std::vector<NodePtr> pending;
  Conditions spoiling;
  bool writes_any = false;
  for (size_t i = 0; i < cells.size(); ++i) {
    writes_any |= writes(i);
    NodePtr node = cells[i]->node();
    append_conditions(spoiling, node->conditions);
    if (!node->is_stored() && node->size > 0) pending.push_back(std::move(node));
  }
  std::erase_if(spoiling,
                [](const graph::Condition& one) { return one.only_skips && !one.has_failed(); });
  if (Replay::current() != nullptr) {
    std::erase_if(spoiling, [](const graph::Condition& one) { return !one.check->is_known(); });
  }
  if (writes_any) context_->await(spoiling);
  context_->evaluate(pending);
}

/// An array that the function made, wrote and kept would start afresh in each run.
void TracedFunction::refuse_own_state() {
  // Until the first call ends, its caller's language may still hold the temporaries.
  const auto is_gone = [](const std::weak_ptr<Cell>& cell) { return cell.expired(); };
  if (!has_run_.exchange(true) || std::ranges::all_of(own_writes_, is_gone)) return;
  throw ValueError(
      "compile: the function keeps an array that it made and wrote, such as an optimizer's state; "
      "make that outside it");
}

Arrays TracedFunction::run(const Arrays& arguments) {
  refuse_own_state();
  const std::vector<Cell*> cells = cells_for(arguments);
  const MayBlock working;
  settle(cells);
  const std::vector<NodePtr> results =
      context_->with_backend([&](graph::Backend& backend) { return execute(cells, backend); });
  Arrays outputs;
  for (size_t i = 0; i < results.size(); ++i) {
    outputs.push_back(array_of({results[i], outputs_[i].layout}, *context_));
  }
  return outputs;
}

std::vector<NodePtr> TracedFunction::execute(const std::vector<Cell*>& cells,
                                             graph::Backend& backend) {
  const auto node_for = [&](const NodePtr& traced) -> NodePtr& {
    return nodes_[entry_of_.at(traced.get())];
  };
  const auto let_go = [](TracedFunction* self) {
    for (const auto& [traced, entry] : self->entry_of_) self->nodes_[entry].reset();
  };
  const std::unique_ptr<TracedFunction, decltype(let_go)> guard(this, let_go);
  for (const NodePtr& node : wanted_) {
    node_for(node) = node->is_stored() ? node : stored_like(*node);
  }

  context_->open_checks().bound(backend);
  std::vector<NodePtr> inputs;
  for (size_t i = 0; i < cells.size(); ++i) {
    NodePtr& node = inputs.emplace_back(cells[i]->node());
    if (!entry_of_.contains(inputs_[i].stand_in.get())) continue;
    // The plan may write in place, and read whole vectors. Only the cell and this list may hold it.
    if (node->is_foreign || !node->is_stored() || (writes(i) && node.use_count() > 2)) {
      node = stored_copy(node, backend);
    }
    node_for(inputs_[i].stand_in) = node;
  }
  Node inherited(NodeKind::stored, bool_, {});
  for (const NodePtr& input : inputs) append_conditions(inherited.conditions, input->conditions);
  context_->open_checks().shorten(inherited);
  if (guard_ && entry_of_.contains(guard_->offender.get())) {
    node_for(guard_->offender) = offender_among(inherited.conditions, backend);
  }
  executable_(nodes_);
  pass_on_conditions(inherited.conditions, inputs);

  for (size_t i = 0; i < cells.size(); ++i) {
    if (writes(i)) cells[i]->replace(node_for(inputs_[i].latest));
  }
  std::vector<NodePtr> results;
  for (const graph::Edge& output : outputs_) {
    results.push_back(output.node->size > 0 ? node_for(output.node) : output.node);
  }
  return results;
}

/// The guard's offender in one run.
NodePtr TracedFunction::offender_among(Conditions inherited, graph::Backend& backend) {
  std::erase_if(inherited, std::mem_fn(&graph::Condition::only_skips));
  NodePtr offender = any_offender(inherited);
  if (!offender) offender = no_offender_;
  if (!offender->is_stored()) backend.evaluate(graph::Graph({&offender, 1}));
  return offender;
}

/// Each result depends on all that the inputs do, and on this run's own checks.
void TracedFunction::pass_on_conditions(const Conditions& inherited,
                                        const std::vector<NodePtr>& inputs) {
  std::map<const graph::Check*, std::shared_ptr<graph::Check>> checks;
  for (const NodePtr& traced : std::span(wanted_).first(result_count_)) {
    if (traced->is_stored()) continue;
    Conditions& conditions = nodes_[entry_of_.at(traced.get())]->conditions;
    conditions = inherited;
    for (const auto& [model, only_skips] : traced->conditions) {
      if (model == guard_) continue;
      std::shared_ptr<graph::Check>& check = checks[model.get()];
      if (!check) {
        check = std::make_shared<graph::Check>(
            graph::Check{nodes_[entry_of_.at(model->offender.get())], model->complaint});
      }
      conditions.push_back({check, only_skips});
    }
  }
  // A guarded write is skipped if an inherited check fails, so only the old values' own can spoil
  // it.
  for (size_t i = 0; guard_ && i < inputs.size(); ++i) {
    if (!writes(i)) continue;
    Conditions& conditions = nodes_[entry_of_.at(inputs_[i].latest.get())]->conditions;
    for (graph::Condition& one : std::span(conditions).first(inherited.size())) {
      one.only_skips = true;
    }
    Conditions own = inputs[i]->conditions;
    std::erase_if(own, std::mem_fn(&graph::Condition::only_skips));
    append_conditions(conditions, own);
  }
}

}  // namespace wgt::device
