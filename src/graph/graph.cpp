#include "graph/graph.hpp"

#include <cstring>

namespace wgt::graph {
namespace {

void append_shape(std::vector<int64_t>& words, const Shape& shape) {
  words.push_back(shape.size());
  for (const int64_t size : shape) words.push_back(size);
}

void append_layout(std::vector<int64_t>& words, const Layout& layout) {
  append_shape(words, layout.shape);
  for (const int64_t stride : layout.strides) words.push_back(stride);
  words.push_back(layout.offset);
}

void append_bytes(std::vector<int64_t>& words, std::span<const std::byte> bytes) {
  words.push_back(std::ssize(bytes));
  const size_t start = words.size();
  words.resize(start + ceil_div(std::ssize(bytes), sizeof(int64_t)));
  if (!bytes.empty()) std::memcpy(&words[start], bytes.data(), bytes.size());
}

/// All but the node's constant and which nodes its inputs are.
void append_structure(std::vector<int64_t>& words, const Node& node) {
  auto header = static_cast<int64_t>(node.inputs.size());
  for (const auto field : {static_cast<uint8_t>(node.kind), static_cast<uint8_t>(node.op),
                           static_cast<uint8_t>(node.dtype), static_cast<uint8_t>(node.exact)}) {
    header = header << 8 | field;
  }
  words.push_back(header);
  append_shape(words, node.shape);
  for (const Edge& edge : node.inputs) append_layout(words, edge.layout);
  for (const Layout& place : node.places) append_layout(words, place);
  if (!node.routine) return;
  append_bytes(words, std::as_bytes(std::span(node.routine->source)));
  for (const std::string_view file : node.routine->family) {
    append_bytes(words, std::as_bytes(std::span(file)));
  }
  append_bytes(words, std::as_bytes(std::span(node.routine->parameters)));
  words.push_back(node.routine->workgroups);
}

}  // namespace

// A mark left by an earlier traversal does not point back at its node, so none need clearing.
int Graph::find(const Node& node) const {
  return node.visit >= 0 && node.visit < size() && entries_[node.visit].node == &node ? node.visit
                                                                                      : -1;
}

Graph::Graph(std::span<const NodePtr> wanted, std::span<const NodePtr> spent) : Graph(wanted) {
  for (Entry& entry : entries_) entry.held = entry.wanted || entry.node->is_stored();
  for (const NodePtr& node : spent) {
    if (const int index = find(*node); index >= 0) entries_[index].held = entries_[index].wanted;
  }
}

Graph::Graph(std::span<const NodePtr> wanted) {
  const auto is_listed = [&](const Node& node) { return find(node) >= 0; };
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
    append_structure(words, node);
    int64_t flags = 0;
    for (const bool flag : {node.is_foreign, node.was_fused, entry.wanted, entry.held}) {
      flags = flags << 1 | static_cast<int64_t>(flag);
    }
    words.push_back(flags);
    for (const int input : inputs(index)) words.push_back(input);
  }
  return words;
}

std::vector<int64_t> recipe_of(const Node& node) {
  std::vector<int64_t> words;
  append_structure(words, node);
  append_bytes(words, node.constant);
  for (const Edge& edge : node.inputs) {
    // Each use of a plain number has a node of its own.
    words.push_back(edge.node->is_plain_number ? static_cast<int64_t>(edge.node->dtype)
                                               : reinterpret_cast<intptr_t>(edge.node.get()));
    append_bytes(words, edge.node->constant);
  }
  return words;
}

}  // namespace wgt::graph
