#pragma once

#include "graph/graph.hpp"
#include "plan/budget.hpp"

namespace wgt::plan {

/// What it would take to compute an entry inside another kernel.
struct Ancestry {
  bool must_store = false;
  int cost = 0;                  ///< Of the entry and its pending elementwise ancestors
  int full_reads = 0;            ///< Arrays of its own size that those read
  bool follows_total = false;    ///< It is a reduction or a product, or the epilogue of one
  int64_t resident_length = 0;   ///< That reduction's length, if a kernel can hold such a row
  std::optional<Layout> memory;  ///< How its first full read lies in memory, if that is known

  /// Whether computing it several times costs less than a trip through memory.
  /// A matrix product has the least arithmetic to spare.
  bool is_cheap(bool beside_product) const {
    return !follows_total && full_reads <= 1 && cost <= (beside_product ? 1 : 4);
  }
};

/// One for each entry.
std::vector<Ancestry> trace_ancestry(const graph::Graph& graph, const Budget& budget);

/// The size of a node's own code, where a few instructions count 1.
int cost_of(const graph::Node& node);

/// Whether a write leaves none of the old values.
bool replaces_all(const graph::Node& write);

}  // namespace wgt::plan
