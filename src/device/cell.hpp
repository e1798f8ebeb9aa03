#pragma once

#include <mutex>

#include "graph/node.hpp"

namespace wgt::device {

class Context;

/// What the views of one array share. A write puts a new node in it.
///
/// Inside a `Trace`, a cell from outside it shows a stand-in, and keeps its own node.
class Cell : public std::enable_shared_from_this<Cell> {
 public:
  Cell(graph::NodePtr node, Context& owner);

  graph::NodePtr node();
  void replace(graph::NodePtr node);

  const Dtype dtype;
  const int64_t size;
  Context* const context;

 private:
  graph::NodePtr& slot();

  const uint64_t birth_trace_;
  std::mutex mutex_;
  graph::NodePtr node_;
};

}  // namespace wgt::device
