#pragma once

#include "graph/backend.hpp"

namespace wgt::device {

/// The pending nodes that are smaller than something they read, such as sums and slices. While one
/// is pending, it keeps that larger array alive, and forces a write to it to copy.
class SmallResults {
 public:
  void note(const graph::NodePtr& node);

  /// Stores those of fewer than `bytes`, except `exempt`.
  void store_below(int64_t bytes, const graph::Node* exempt, graph::Backend& backend);

  /// Stores them all if the live bytes have grown by much, as in a loop that lists its losses.
  void store_if_memory_grew(graph::Backend& backend);

 private:
  std::vector<std::weak_ptr<graph::Node>> nodes_;
  int64_t least_live_bytes_ = 0;
};

}  // namespace wgt::device
