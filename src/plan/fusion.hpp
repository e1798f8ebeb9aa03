#pragma once

#include "graph/graph.hpp"
#include "plan/budget.hpp"

namespace wgt::plan {

/// A graph entry as one group needs it.
struct Use {
  int entry;
  Layout map;  ///< From the group's indices to the entry's positions; it may omit the last axes
  bool is_inlined = false;
  std::vector<int> arguments;  ///< Indices of uses, if it is inlined
};

/// The nodes that one kernel computes. Its first use is what it stores. A routine has none.
struct Group {
  int target;    ///< The entry that it writes
  Layout place;  ///< Where in the target
  Shape shape;   ///< The place's shape, then any axes that a reduction or product added
  Dims inner_axes;
  std::vector<Layout> factor_maps;  ///< Those of a matrix product's two inputs
  std::vector<Use> uses;
};

/// Splits the pending nodes of a graph into groups, in the order in which they must run.
std::vector<Group> fuse(const graph::Graph& graph, const Budget& budget);

/// A layout's strides over `rank` axes, with 0 for the axes that it omits or that have size 1.
Strides padded_strides(const Layout& layout, int rank);

}  // namespace wgt::plan
