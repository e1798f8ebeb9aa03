#include "graph/graph.hpp"

namespace wgt::graph {
namespace {

void append_dims(std::vector<int64_t>& words, const Dims& dims) {
  words.push_back(dims.size());
  for (const int64_t item : dims) words.push_back(item);
}

void append_layout(std::vector<int64_t>& words, const Layout& layout) {
  append_dims(words, layout.shape);
  append_dims(words, layout.strides);
  words.push_back(layout.offset);
}

}  // namespace

Graph::Graph(std::span<const NodePtr> wanted) {
  // A mark left by an earlier traversal does not point back at its node, so none need clearing.
  const auto is_listed = [&](const Node& node) {
    return node.visit >= 0 && node.visit < size() && entries_[node.visit].node == &node;
  };
  std::vector<std::pair<Node*, size_t>> path;
  for (const NodePtr& root : wanted) {
    if (!is_listed(*root)) path.emplace_back(root.get(), 0);
    while (!path.empty()) {
      auto& [node, next_input] = path.back();
      if (next_input == node->inputs.size()) {
        append(*node);
        path.pop_back();
      } else if (Node& input = *node->inputs[next_input++].node; !is_listed(input)) {
        path.emplace_back(&input, 0);
      }
    }
    entries_[root->visit].wanted = true;
    entries_[root->visit].held = true;
  }

  std::vector<int> references(entries_.size());
  for (const int input : inputs_) ++references[input];
  for (const Entry& entry : entries_) {
    for (const Edge& edge : entry.node->inputs) {
      const int input = edge.node->visit;
      if (edge.node.use_count() > references[input]) entries_[input].held = true;
    }
  }
}

void Graph::append(Node& node) {
  node.visit = size();
  entries_.push_back(
      {.node = &node, .first_input = static_cast<int>(inputs_.size()), .held = node.is_foreign});
  for (const Edge& edge : node.inputs) inputs_.push_back(edge.node->visit);
}

std::vector<int64_t> Graph::signature() const {
  std::vector<int64_t> words;
  words.reserve(entries_.size() * 16);
  for (int index = 0; index < size(); ++index) {
    const Entry& entry = entries_[index];
    const Node& node = *entry.node;
    auto header = static_cast<int64_t>(node.inputs.size());
    for (const auto field : {static_cast<uint8_t>(node.kind), static_cast<uint8_t>(node.op),
                             static_cast<uint8_t>(node.dtype)}) {
      header = header << 8 | field;
    }
    for (const bool flag :
         {node.exact, node.is_foreign, node.was_fused, entry.wanted, entry.held}) {
      header = header << 1 | static_cast<int64_t>(flag);
    }
    words.push_back(header);
    append_dims(words, node.shape);
    for (const int input : inputs(index)) words.push_back(input);
    for (const Edge& edge : node.inputs) append_layout(words, edge.layout);
    for (const Layout& place : node.places) append_layout(words, place);
  }
  return words;
}

}  // namespace wgt::graph
