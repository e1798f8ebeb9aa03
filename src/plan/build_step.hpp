#pragma once

#include "plan/fusion.hpp"
#include "plan/step.hpp"

namespace wgt::plan {

/// The step that computes a group. Its slots are graph entries.
Step build_step(const graph::Graph& graph, const Group& group);

/// The step that copies all `size` elements of one slot to another.
Step copy_step(int from, int to, Dtype dtype, int64_t size);

}  // namespace wgt::plan
