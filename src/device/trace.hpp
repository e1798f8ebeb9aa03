#pragma once

#include <deque>
#include <functional>
#include <map>

#include "device/cell.hpp"
#include "device/checks.hpp"

namespace wgt::device {

/// While one is alive, this thread records a graph to be run later, and evaluates nothing.
class Trace {
 public:
  /// An array from outside.
  struct Capture {
    std::shared_ptr<Cell> cell;
    graph::NodePtr stand_in;  ///< For its values at the start: stored, but in no memory
    graph::NodePtr latest;
  };

  Trace();
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  /// Null if none is open.
  static Trace* current();

  /// 0 if none is open. No two have the same.
  static uint64_t current_id();

  /// Throws `ValueError` if one is open.
  static void forbid_reading();

  /// Runs `work` as if none were open.
  static void suspend(const std::function<void()>& work);

  /// Where the cell's latest node is kept.
  graph::NodePtr& capture(std::shared_ptr<Cell> cell);

  const std::deque<Capture>& captures() const { return captures_; }

  /// What must hold for a write to this cell: `guard`, if the cell outlives the call.
  Conditions guard_for(const Cell& cell) const;

  /// An earlier node with the same result, or else this one. Layers repeat their indices and their
  /// checks. Floats are left alone: whoever computes them twice may mean to save memory.
  graph::NodePtr deduplicate(graph::NodePtr node);

  /// The cells that were both made and written under it.
  std::vector<std::weak_ptr<Cell>> own_writes;

  std::vector<const Cell*> arguments;

  /// For a call that cannot wait for the checks behind its inputs: it stands for them all.
  std::shared_ptr<graph::Check> guard;

 private:
  uint64_t id_;
  std::deque<Capture> captures_;
  std::map<const Cell*, Capture*> capture_of_;
  std::map<std::vector<int64_t>, graph::NodePtr> by_recipe_;
};

}  // namespace wgt::device
