#include "device/checks.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "wgtensor/error.hpp"

namespace wgt::device {

void inherit_checks(graph::Node& node, const graph::Node& input) {
  for (const std::shared_ptr<graph::Check>& check : input.checks) {
    // One failure is enough, and keeps the list short.
    const bool matters = !check->is_known || (check->failure && !first_failure(node.checks));
    if (matters && std::ranges::count(node.checks, check) == 0) node.checks.push_back(check);
  }
}

void request_outcomes(const Checks& checks, graph::Backend& backend) {
  for (const std::shared_ptr<graph::Check>& check : checks) {
    if (!check->offender) continue;
    if (!check->offender->is_stored()) backend.evaluate(graph::Graph({&check->offender, 1}));
    const auto index = std::make_shared<int64_t>();
    backend.download(check->offender, 0, std::as_writable_bytes(std::span(index.get(), 1)),
                     [check, index](const std::exception_ptr& error) {
                       check->is_known = true;
                       check->failure = error || *index == INT64_MIN
                                            ? error
                                            : std::make_exception_ptr(
                                                  IndexError(text(check->complaint, *index)));
                     });
    check->offender.reset();
  }
}

std::exception_ptr first_failure(const Checks& checks) {
  for (const std::shared_ptr<graph::Check>& check : checks) {
    if (check->failure) return check->failure;
  }
  return nullptr;
}

}  // namespace wgt::device
