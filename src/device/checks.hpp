#pragma once

#include "graph/backend.hpp"

namespace wgt::device {

using Checks = std::vector<std::shared_ptr<graph::Check>>;

/// Adds to a node's checks those of an input that have not passed.
void inherit_checks(graph::Node& node, const graph::Node& input);

/// Starts to read the outcomes that nobody has asked for. They arrive before any later download.
void request_outcomes(const Checks& checks, graph::Backend& backend);

/// The error of the first check that failed, or null.
std::exception_ptr first_failure(const Checks& checks);

}  // namespace wgt::device
