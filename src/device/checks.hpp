#pragma once

#include "graph/backend.hpp"

namespace wgt::device {

using Conditions = std::vector<graph::Condition>;

/// The checks of a device that are still to be computed.
class OpenChecks {
 public:
  /// Merges a new node's conditions if they are many. Where nothing can wait, a long loop learns
  /// no outcome.
  void shorten(graph::Node& node);

  void add(graph::Node& node, graph::NodePtr offender, std::string complaint, bool only_skips);

  /// Computes them if they are many, as in a loop that never reads.
  void bound(graph::Backend& backend);

 private:
  void merge(graph::Node& node, bool only_skips);

  Conditions open_;
};

/// Adds the conditions that have not passed.
void append_conditions(Conditions& to, const Conditions& from);

/// Starts to read the outcomes that nobody has asked for. They arrive before any later download.
void request_outcomes(const Conditions& conditions, graph::Backend& backend);

bool are_known(const Conditions& conditions);

/// The error of the first condition that failed, or null. It then counts as reported.
std::exception_ptr report_failure(const Conditions& conditions);

/// An offender of any check that is not yet known. Null if all are.
graph::NodePtr any_offender(const Conditions& conditions);

/// `value`, or `fallback` if a check that is not yet known fails. There must be such a check.
graph::Edge unless_failed(const Conditions& conditions, graph::Edge value, graph::Edge fallback);

}  // namespace wgt::device
