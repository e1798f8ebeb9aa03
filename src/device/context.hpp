#pragma once

#include <deque>
#include <mutex>
#include <utility>

#include "graph/backend.hpp"
#include "wgtensor/array.hpp"

namespace wgt::device {

/// What the views of one array share. A write puts a new node in it.
struct Cell {
  graph::NodePtr node;
  Dtype dtype;
  Context* context;
};

/// An open device: it decides when recorded work runs, and lets one thread in at a time.
class Context {
 public:
  explicit Context(std::unique_ptr<graph::Backend> backend) : backend_(std::move(backend)) {}

  const DeviceInfo& info() const { return backend_->info(); }
  Counters counters();

  /// An array for a new node, which is evaluated at once if too much waits behind it.
  Array record(graph::NodePtr node, Layout layout);

  /// A stored node of `bytes`, which are not empty.
  graph::NodePtr upload(std::span<const std::byte> bytes, Dtype dtype, const Shape& shape);

  void evaluate(std::span<const graph::NodePtr> nodes);

  /// Stores `value`, which has the view's shape and dtype, in the elements of a view.
  void write(const Array& view, graph::Edge value);

  void download(const Array& x, std::span<std::byte> destination);
  void download_async(const Array& x, Array::DownloadCallback done);

  /// Advances the device, and then runs the callbacks of finished downloads.
  void poll(bool wait);

  /// Waits for the device without running callbacks.
  void finish_work();

  void release_caches();

  /// Runs `prove` if it has not yet returned on this device.
  template <class Prove>
  void prove_exact_once(Prove prove) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(is_exact_proven_, true)) return;
    try {
      prove();
    } catch (...) {
      is_exact_proven_ = false;
      throw;
    }
  }

 private:
  void store_small_readers(const Array& view, graph::Edge& value);
  void start_download(const Array& x, std::span<std::byte> destination,
                      graph::Backend::Completion done);

  std::unique_ptr<graph::Backend> backend_;
  std::recursive_mutex mutex_;
  std::deque<std::function<void()>> finished_downloads_;
  bool is_exact_proven_ = false;
};

inline graph::Edge edge_of(const Array& x) { return {x.cell()->node, x.layout()}; }

/// A node that holds the elements of an edge in row-major order.
graph::NodePtr copy_of(graph::Edge edge);

}  // namespace wgt::device
