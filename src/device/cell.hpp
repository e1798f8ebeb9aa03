#pragma once

#include <mutex>

#include "graph/node.hpp"

namespace wgt::device {

class Context;

/// What the views of one array share. A write puts a new node in it.
class Cell {
 public:
  Cell(graph::NodePtr node, Context& owner)
      : dtype(node->dtype), size(node->size), context(&owner), node_(std::move(node)) {}

  graph::NodePtr node() const {
    const std::scoped_lock lock(mutex_);
    return node_;
  }

  void replace(graph::NodePtr node) {
    const std::scoped_lock lock(mutex_);
    node_.swap(node);
  }

  const Dtype dtype;
  const int64_t size;
  Context* const context;

 private:
  mutable std::mutex mutex_;
  graph::NodePtr node_;
};

}  // namespace wgt::device
