#pragma once

#include "graph/node.hpp"

namespace wgt::device {

/// Sets a new node's backlog from those of its inputs. Returns true if it should be evaluated now,
/// so that a loop that never reads stays bounded in depth and in memory.
bool track_backlog(const graph::NodePtr& node);

}  // namespace wgt::device
