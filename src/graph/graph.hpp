#pragma once

#include <span>

#include "graph/node.hpp"

namespace wgt::graph {

struct Entry {
  Node* node;
  int first_input = 0;
  bool wanted = false;  ///< The caller asked for its result
  bool held = false;    ///< Something outside the graph refers to it
};

/// The pending ancestors of some nodes, and the stored nodes that they read. Inputs come first.
class Graph {
 public:
  explicit Graph(std::span<const NodePtr> wanted);

  /// For a graph that is run many times, whatever holds its nodes now: only the wanted nodes last,
  /// and the stored ones that are not `spent`.
  Graph(std::span<const NodePtr> wanted, std::span<const NodePtr> spent);

  /// The entry of a node, or -1. Ask before any other graph is built.
  int find(const Node& node) const;

  int size() const { return static_cast<int>(entries_.size()); }
  const Entry& operator[](int index) const { return entries_[index]; }
  const Node& node(int index) const { return *entries_[index].node; }

  /// The entries that an entry's edges lead to.
  std::span<const int> inputs(int index) const {
    return std::span(inputs_).subspan(entries_[index].first_input, node(index).inputs.size());
  }

  /// Equal for graphs that differ only in their data and their constants.
  std::vector<int64_t> signature() const;

 private:
  void append(Node& node);

  std::vector<Entry> entries_;
  std::vector<int> inputs_;
};

/// Equal for elementwise, reducing or generated nodes that are sure to have the same result.
std::vector<int64_t> recipe_of(const Node& node);

}  // namespace wgt::graph
