#include "plan/ancestry.hpp"

#include <algorithm>
#include <cstdlib>

namespace wgt::plan {
namespace {

using graph::Node;
using graph::NodeKind;

/// Shared ancestors count once per path, so sums must saturate.
constexpr int many = 1000;

bool reads_first_from_memory(const Node& node) {
  if (node.kind == NodeKind::gather) return node.inputs[0].node->kind != NodeKind::constant;
  return node.kind == NodeKind::sort || (node.is_write() && !replaces_all(node));
}

void mark_stored(const graph::Graph& graph, const Budget& budget, std::vector<Ancestry>& ancestry) {
  for (int entry = 0; entry < graph.size(); ++entry) {
    const Node& node = graph.node(entry);
    ancestry[entry].must_store = graph[entry].wanted;
    if (reads_first_from_memory(node)) {
      ancestry[graph.inputs(entry)[0]].must_store = true;
    }
    for (const int input : graph.inputs(entry)) {
      ancestry[input].must_store |= node.routine != nullptr;
    }
    if (node.was_fused) continue;
    // New work needs what an earlier evaluation fused away, so it is worth keeping this time.
    for (const int input : graph.inputs(entry)) {
      const Node& source = graph.node(input);
      if (source.was_fused && source.bytes() <= budget.buffer_bytes) {
        ancestry[input].must_store = true;
      }
    }
  }
}

std::optional<Layout> memory_behind(const graph::Edge& edge, const Ancestry& input) {
  return input.memory ? compose(edge.layout, *input.memory) : std::nullopt;
}

int64_t resident_length(const Node& reduction, const Ancestry& terms, const Budget& budget) {
  const graph::Edge& edge = reduction.inputs[0];
  const Layout input = memory_behind(edge, terms).value_or(edge.layout);
  const Layout row = merge_axes(axis_range(input, reduction.shape.size(), input.shape.size()));
  const bool is_dense = row.shape.empty() || std::abs(row.strides.back()) == 1;
  const int64_t length = element_count(row.shape);
  const bool fits = length <= (is_dense ? budget.resident_row : budget.resident_column);
  return fits && itemsize(reduction.dtype) <= 4 ? length : 0;
}

void inherit(Ancestry& heir, const graph::Edge& edge, const Ancestry& input) {
  heir.cost = std::min(heir.cost + input.cost, many);
  if (is_broadcast(edge.layout)) return;
  if (!heir.memory) heir.memory = memory_behind(edge, input);
  heir.full_reads = std::min(heir.full_reads + input.full_reads, many);
  heir.follows_total |= input.follows_total;
  heir.resident_length = std::max(heir.resident_length, input.resident_length);
}

}  // namespace

std::vector<Ancestry> trace_ancestry(const graph::Graph& graph, const Budget& budget) {
  std::vector<Ancestry> ancestry(graph.size());
  mark_stored(graph, budget, ancestry);
  for (int entry = 0; entry < graph.size(); ++entry) {
    const Node& node = graph.node(entry);
    Ancestry& own = ancestry[entry];
    if (own.must_store || node.kind != NodeKind::elementwise) {
      if (node.is_generated() && !own.must_store) continue;
      own.full_reads = node.kind == NodeKind::gather && !own.must_store ? many : 1;
      own.memory = dense_layout(node.shape);
      if (own.must_store) continue;
      own.follows_total = node.kind == NodeKind::reduce || node.kind == NodeKind::matmul;
      if (node.kind == NodeKind::reduce) {
        own.resident_length = resident_length(node, ancestry[graph.inputs(entry)[0]], budget);
      }
      continue;
    }
    own.cost = cost_of(node);
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const graph::Edge& edge = node.inputs[i];
      const bool is_repeat =
          i > 0 && edge.node == node.inputs[0].node && edge.layout == node.inputs[0].layout;
      if (!is_repeat) inherit(own, edge, ancestry[graph.inputs(entry)[i]]);
    }
  }
  return ancestry;
}

int cost_of(const Node& node) { return graph::cost_of(node.op, node.dtype, node.exact); }

bool replaces_all(const Node& write) {
  return write.kind == NodeKind::update && element_count(write.places[0].shape) == write.size;
}

}  // namespace wgt::plan
