#pragma once

#include "plan/fusion.hpp"
#include "plan/step.hpp"

namespace wgt::plan {

/// The step that computes a group. Its slots are graph entries.
Step build_step(const graph::Graph& graph, const Group& group, const Budget& budget);

/// The step that copies all elements of one entry to another.
Step copy_step(const graph::Graph& graph, int from, int to);

}  // namespace wgt::plan
