#include "device/cell.hpp"

#include "device/trace.hpp"
#include "wgtensor/error.hpp"

namespace wgt::device {

Cell::Cell(graph::NodePtr node, Context& owner)
    : dtype(node->dtype),
      size(node->size),
      context(&owner),
      birth_trace_(Trace::current_id()),
      node_(std::move(node)) {}

graph::NodePtr& Cell::slot() {
  if (birth_trace_ == Trace::current_id() || size == 0) return node_;
  if (birth_trace_ == 0) return Trace::current()->capture(shared_from_this());
  throw ValueError(
      "this array was made while compile traced a function, and has no values; return it from "
      "that function, or write it to an array from outside");
}

graph::NodePtr Cell::node() {
  const std::scoped_lock lock(mutex_);
  return slot();
}

void Cell::replace(graph::NodePtr node) {
  const std::scoped_lock lock(mutex_);
  slot().swap(node);
  if (birth_trace_ != 0) Trace::current()->own_writes.push_back(weak_from_this());
}

}  // namespace wgt::device
