#include "device/trace.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "graph/graph.hpp"
#include "wgtensor/error.hpp"

namespace wgt::device {
namespace {

using graph::NodeKind;
using graph::NodePtr;

thread_local Trace* open_trace = nullptr;
std::atomic<uint64_t> last_id = 0;

}  // namespace

Trace::Trace() : id_(++last_id) { open_trace = this; }
Trace::~Trace() { open_trace = nullptr; }

Trace* Trace::current() { return open_trace; }
uint64_t Trace::current_id() { return open_trace != nullptr ? open_trace->id_ : 0; }

void Trace::forbid_reading() {
  if (open_trace == nullptr) return;
  throw ValueError(
      "compile: the function reads an array, or needs a shape that depends on one, but it is "
      "traced with no values; return the array, or use where, dynamic_slice or dynamic_update");
}

void Trace::suspend(const std::function<void()>& work) {
  const std::unique_ptr<Trace, void (*)(Trace*)> resume(std::exchange(open_trace, nullptr),
                                                        [](Trace* trace) { open_trace = trace; });
  work();
}

NodePtr& Trace::capture(std::shared_ptr<Cell> cell) {
  Capture*& known = capture_of_[cell.get()];
  if (known == nullptr) {
    const auto stand_in = std::make_shared<graph::Node>(NodeKind::stored, cell->dtype, cell->size);
    known = &captures_.emplace_back(Capture{std::move(cell), stand_in, stand_in});
  }
  return known->latest;
}

Conditions Trace::guard_for(const Cell& cell) const {
  if (!guard) return {};
  const bool is_input = capture_of_.contains(&cell) || std::ranges::count(arguments, &cell) > 0;
  return is_input ? Conditions{{guard}} : Conditions{};
}

NodePtr Trace::deduplicate(NodePtr node) {
  const bool is_plain =
      node->is_generated() || node->kind == NodeKind::elementwise || node->kind == NodeKind::reduce;
  if (!is_plain || kind_of(node->dtype) >= Kind::floating) return node;
  return by_recipe_.try_emplace(graph::recipe_of(*node), node).first->second;
}

}  // namespace wgt::device
