#include "device/small_results.hpp"

#include <algorithm>

#include "wgtensor/error.hpp"

namespace wgt::device {
namespace {

using graph::Node;
using graph::NodePtr;

constexpr int64_t max_growth = int64_t{256} << 20;

NodePtr if_pending(const std::weak_ptr<Node>& noted) {
  NodePtr node = noted.lock();
  return node && !node->is_stored() ? node : nullptr;
}

}  // namespace

void SmallResults::note(const NodePtr& node) {
  const auto is_larger = [&](const graph::Edge& edge) { return edge.node->size > node->size; };
  if (std::ranges::none_of(node->inputs, is_larger)) return;
  if (nodes_.size() == nodes_.capacity()) {
    std::erase_if(nodes_, std::not_fn(if_pending));
    nodes_.reserve(2 * nodes_.size());
  }
  nodes_.push_back(node);
}

void SmallResults::store_below(int64_t bytes, const Node* exempt, graph::Backend& backend) {
  std::vector<NodePtr> chosen;
  std::erase_if(nodes_, [&](const std::weak_ptr<Node>& noted) {
    NodePtr node = if_pending(noted);
    if (node && (node.get() == exempt || node->bytes() >= bytes)) return false;
    if (node) chosen.push_back(std::move(node));
    return true;
  });
  try {
    if (!chosen.empty()) backend.evaluate(graph::Graph(chosen));
  } catch (const MemoryError&) {  // NOLINT(bugprone-empty-catch): whoever reads them will be told.
  }
}

void SmallResults::store_if_memory_grew(graph::Backend& backend) {
  const int64_t live = backend.counters().live_bytes;
  least_live_bytes_ = std::min(least_live_bytes_, live);
  if (live - least_live_bytes_ <= max_growth) return;
  store_below(max_growth / 16, nullptr, backend);
  least_live_bytes_ = backend.counters().live_bytes;
}

}  // namespace wgt::device
