#include "device/checks.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "device/replay.hpp"
#include "wgtensor/error.hpp"

namespace wgt::device {
namespace {

using graph::Check;
using graph::Condition;
using graph::Edge;
using graph::NodePtr;
using graph::Op;

constexpr size_t max_open_checks = 32;
constexpr size_t max_conditions = 48;

/// `op` of edges that broadcast to the first.
Edge apply(Op op, Dtype dtype, std::vector<Edge> arguments) {
  const Shape shape = arguments[0].layout.shape;
  auto node = std::make_shared<graph::Node>(graph::NodeKind::elementwise, dtype, shape);
  node->op = op;
  for (Edge& edge : arguments) edge.layout = stretch(edge.layout, shape);
  node->inputs = std::move(arguments);
  return {std::move(node), dense_layout(shape)};
}

void store_offenders(const Conditions& conditions, graph::Backend& backend) {
  for (const Condition& condition : conditions) {
    const NodePtr& offender = condition.check->offender;
    if (offender && !offender->is_stored()) backend.evaluate(graph::Graph({&offender, 1}));
  }
}

}  // namespace

void OpenChecks::shorten(graph::Node& node) {
  if (node.conditions.size() <= max_conditions) return;
  merge(node, false);
  merge(node, true);
}

void OpenChecks::merge(graph::Node& node, bool only_skips) {
  Conditions merged;
  std::erase_if(node.conditions, [&](const Condition& condition) {
    const bool merges = condition.only_skips == only_skips && !condition.check->is_known();
    if (merges) merged.push_back(condition);
    return merges;
  });
  if (merged.empty()) return;
  std::string complaint = merged[0].check->complaint;
  for (const Condition& condition : merged) {
    if (condition.check->complaint != complaint) {
      complaint = "index {} is out of range in one of many lookups";
    }
  }
  add(node, any_offender(merged), std::move(complaint), only_skips);
}

void OpenChecks::add(graph::Node& node, NodePtr offender, std::string complaint, bool only_skips) {
  open_.push_back(
      {std::make_shared<Check>(Check{std::move(offender), std::move(complaint)}), only_skips});
  node.conditions.push_back(open_.back());
}

void OpenChecks::bound(graph::Backend& backend) {
  std::erase_if(open_, [](const Condition& condition) {
    const NodePtr& offender = condition.check->offender;
    return condition.check.use_count() == 1 || !offender || offender->is_stored();
  });
  if (open_.size() < max_open_checks) return;
  store_offenders(open_, backend);
  if (Replay::current() != nullptr) return;
  request_outcomes(open_, backend);
  backend.poll(false);
}

void append_conditions(Conditions& to, const Conditions& from) {
  const auto earlier = std::ssize(to);
  for (const Condition& condition : from) {
    const bool has_passed = condition.check->is_known() && !condition.has_failed();
    if (has_passed || std::count(to.begin(), to.begin() + earlier, condition) > 0) continue;
    // One failure of each sort is enough, and keeps the list short.
    const auto is_alike = [&](const Condition& other) {
      return other.has_failed() && other.only_skips == condition.only_skips;
    };
    if (!condition.has_failed() || std::ranges::none_of(to, is_alike)) to.push_back(condition);
  }
}

void request_outcomes(const Conditions& conditions, graph::Backend& backend) {
  store_offenders(conditions, backend);
  for (const Condition& condition : conditions) {
    const std::shared_ptr<Check>& check = condition.check;
    if (check->is_requested) continue;
    const auto index = std::make_shared<int64_t>();
    backend.download(check->offender, 0, std::as_writable_bytes(std::span(index.get(), 1)),
                     [check, index](const std::exception_ptr& error) {
                       check->offender.reset();
                       check->failure = error || *index == INT64_MIN
                                            ? error
                                            : std::make_exception_ptr(
                                                  IndexError(text(check->complaint, *index)));
                     });
    check->is_requested = true;
  }
}

bool are_known(const Conditions& conditions) {
  return std::ranges::all_of(conditions,
                             [](const Condition& one) { return one.check->is_known(); });
}

std::exception_ptr report_failure(const Conditions& conditions) {
  std::exception_ptr first;
  for (const Condition& condition : conditions) {
    if (!condition.has_failed()) continue;
    if (!first) first = condition.check->failure;
    condition.check->is_reported = true;
  }
  return first;
}

NodePtr any_offender(const Conditions& conditions) {
  NodePtr found;
  for (const Condition& condition : conditions) {
    const NodePtr& offender = condition.check->offender;
    if (offender) found = found ? apply(Op::maximum, int64, {{found}, {offender}}).node : offender;
  }
  return found;
}

Edge unless_failed(const Conditions& conditions, Edge value, Edge fallback) {
  const Edge passes = apply(
      Op::equal, bool_, {{any_offender(conditions)}, {graph::constant_node({}, INT64_MIN, int64)}});
  const Dtype dtype = value.node->dtype;
  return apply(Op::select, dtype, {std::move(value), std::move(fallback), passes});
}

}  // namespace wgt::device
