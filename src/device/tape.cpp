#include "device/tape.hpp"

#include <algorithm>
#include <utility>

#include "device/context.hpp"

namespace wgt::device {
namespace {

thread_local Tape::Scope* innermost = nullptr;

}  // namespace

Tape::Scope::Scope(Tape* tape) : tape_(tape), outer_(std::exchange(innermost, this)) {}
Tape::Scope::~Scope() { innermost = outer_; }

bool Tape::is_recording() { return innermost != nullptr && innermost->tape_ != nullptr; }

void Tape::note(const graph::NodePtr& node, Context& context) {
  if (!is_recording() || node->inputs.empty() || kind_of(node->dtype) < Kind::floating) return;
  Step step{.results = {array_of({node, dense_layout(node->shape)}, context)},
            .kind = node->kind,
            .op = node->op,
            .places = node->places};
  for (const graph::Edge& edge : node->inputs) step.inputs.push_back(array_of(edge, context));
  note(step);
}

void Tape::note(const Step& step) {
  for (Scope* scope = innermost; scope != nullptr && scope->tape_ != nullptr;
       scope = scope->outer_) {
    Tape& tape = *scope->tape_;
    if (std::ranges::none_of(step.inputs, [&](const Array& x) { return tape.follows(x); })) {
      continue;
    }
    for (const Array& result : step.results) tape.follow(result);
    tape.steps_.push_back(step);
  }
}

void Tape::follow(const Array& x) {
  if (kind_of(x.dtype()) >= Kind::floating && x.size() > 0) followed_.insert(x.cell()->node());
}

bool Tape::follows(const Array& x) const {
  return x.size() > 0 && followed_.contains(x.cell()->node());
}

}  // namespace wgt::device
