#pragma once

#include <exception>
#include <functional>

#include "graph/graph.hpp"
#include "wgtensor/device_info.hpp"
#include "wgtensor/error.hpp"

namespace wgt {
struct Profile;
}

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

  /// Storage with any contents.
  virtual std::unique_ptr<Storage> allocate(int64_t bytes) = 0;

  /// Fills new storage in order, from multiples of four.
  virtual void write(Storage& storage, int64_t offset, std::span<const std::byte> bytes) = 0;

  /// Stores the wanted nodes. If it throws, every node still has its value or its recipe.
  virtual void evaluate(const Graph& graph) = 0;

  /// Evaluates a graph as often as it is called. It is given a node for each entry: for a stored
  /// one, any of that size and dtype, and for a wanted one, an empty node that it stores. It may
  /// take the memory of those that are not held. If it throws, no stored node has changed.
  using Executable = std::function<void(std::span<const NodePtr> nodes)>;

  /// The graph must outlive the result.
  virtual Executable prepare(const Graph& graph) = 0;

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

  /// After a loss, and after this, all work and all reads throw `DeviceError`.
  virtual void close() = 0;

  /// May be called on any thread.
  virtual bool is_lost() = 0;

  /// Adds the kernels that run from now on, for as long as the profile lasts. `poll` advances it.
  virtual void profile_into(const std::shared_ptr<Profile>& profile) = 0;

  /// The most live bytes. Past them, whatever needs memory throws `MemoryError`.
  virtual void set_budget(int64_t bytes) = 0;

  // For a caller that reaches memory by itself: by its address, or through the port's buffer.

  /// The address or the buffer, once all work on it is submitted.
  virtual void* expose(Storage& storage) = 0;

  /// Storage in the caller's memory.
  virtual std::unique_ptr<Storage> adopt(void* memory) = 0;

  /// Leaves the memory to the caller, so that it is never used for anything else.
  virtual void give_up(Storage& storage) = 0;
};

/// Freeing arrays would help, which it would not with one that is too large for the device.
struct NoRoom : MemoryError {
  using MemoryError::MemoryError;
};

/// Throws `NoRoom` if `bytes` more would pass the budget.
void check_budget(int64_t bytes, int64_t live_bytes, int64_t budget);

}  // namespace wgt::graph
