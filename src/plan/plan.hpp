#pragma once

#include "graph/graph.hpp"
#include "plan/budget.hpp"
#include "plan/step.hpp"

namespace wgt::plan {

inline constexpr int no_entry = -1;

/// A buffer. With both entries set, an update takes over the memory of the array that it replaces.
struct Slot {
  int64_t bytes;
  int source = no_entry;  ///< The stored entry whose memory it is; otherwise it is new
  int keeper = no_entry;  ///< The entry that keeps it afterwards
};

struct Plan {
  std::vector<Slot> slots;
  std::vector<Step> steps;
  std::vector<int> fused;  ///< Entries that are computed, not stored, and may be needed again
};

/// Decides what to store and how. It depends on nothing outside the graph's signature.
Plan make_plan(const graph::Graph& graph, const Budget& budget);

}  // namespace wgt::plan
