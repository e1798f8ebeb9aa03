#include "device/backlog.hpp"

#include <algorithm>

#include "graph/graph.hpp"

namespace wgt::device {
namespace {

constexpr int64_t max_depth = 384;
constexpr int64_t max_bytes = int64_t{256} << 20;

/// How many times further a node may go if storing it would take more memory than it frees.
constexpr int64_t grace = 4;

}  // namespace

bool track_backlog(const graph::NodePtr& node) {
  graph::Backlog& backlog = node->backlog;
  for (const graph::Edge& edge : node->inputs) {
    backlog.depth = std::max(backlog.depth, edge.node->backlog.depth + 1);
    backlog.bytes = std::min(backlog.bytes + edge.node->backlog.bytes, max_elements);
  }
  if (node->inputs.empty() || (backlog.depth < max_depth && backlog.bytes <= max_bytes)) {
    return false;
  }

  const bool is_small = node->bytes() <= max_bytes / grace;
  if (is_small && backlog.depth >= max_depth) return true;

  // The estimate says only that it is time to count.
  const graph::Graph graph({&node, 1});
  int64_t freed = 0;
  int64_t largest = 0;
  for (int entry = 0; entry < graph.size(); ++entry) {
    if (!graph.node(entry).is_stored()) continue;
    largest = std::max(largest, graph.node(entry).bytes());
    if (!graph[entry].held) freed += graph.node(entry).bytes();
  }
  backlog.bytes = std::max<int64_t>(freed - largest, 0);
  // A large broadcast is probably about to be reduced.
  const int64_t patience = !is_small && node->bytes() > largest ? grace : 1;
  return backlog.depth >= max_depth * patience ||
         (backlog.bytes > max_bytes && node->bytes() <= freed);
}

}  // namespace wgt::device
