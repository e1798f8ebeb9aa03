#pragma once

#include <exception>
#include <functional>

#include "graph/graph.hpp"
#include "wgtensor/device_info.hpp"

namespace wgt::graph {

/// What evaluates graphs. Its caller makes one call at a time; storage may die on any thread.
class Backend {
 public:
  using Completion = std::function<void(std::exception_ptr)>;

  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  virtual const DeviceInfo& info() const = 0;
  virtual Counters counters() const = 0;

  virtual std::unique_ptr<Storage> upload(std::span<const std::byte> bytes) = 0;

  /// Stores the wanted nodes. If it throws, every node still has its value or its recipe.
  virtual void evaluate(const Graph& graph) = 0;

  /// Fills `destination` from a byte `offset` of a stored node and calls `done`, now or in a later
  /// `poll`. The node is held until then, so nothing can write over it.
  virtual void download(NodePtr node, int64_t offset, std::span<std::byte> destination,
                        Completion done) = 0;

  /// Advances downloads. With `wait`, until all submitted work is done.
  virtual void poll(bool wait) = 0;

  /// Submits queued work, and returns a test of whether it is done. `poll` advances it.
  virtual std::function<bool()> fence() = 0;

  /// Whether so much work is under way that submitting more would block. `poll` advances it.
  virtual bool is_backed_up() const = 0;

  virtual void release_caches() = 0;
};

}  // namespace wgt::graph
