#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <utility>

#include "device/cell.hpp"
#include "device/checks.hpp"
#include "device/small_results.hpp"
#include "wgtensor/array.hpp"

namespace wgt::device {

/// An open device: it decides when recorded work runs, and lets one thread in at a time.
class Context {
 public:
  explicit Context(std::unique_ptr<graph::Backend> backend) : backend_(std::move(backend)) {}

  const DeviceInfo& info() const { return backend_->info(); }

  /// Calls `use` with the backend, which no other thread uses meanwhile.
  template <class Use>
  auto with_backend(Use use) {
    const auto locked = lock();
    return use(*backend_);
  }

  /// An array for a new node, which is evaluated at once if too much waits behind it.
  Array record(graph::NodePtr node, Layout layout);

  /// A stored node, which is not empty, in the storage that `make` gives.
  using MakeStorage = std::function<std::unique_ptr<graph::Storage>(graph::Backend&)>;
  graph::NodePtr store(Dtype dtype, const Shape& shape, const MakeStorage& make);

  void evaluate(std::span<const graph::NodePtr> nodes);

  /// Stores `value`, which has the view's dtype, in the elements of a view of its shape. With
  /// `positions`, it goes to those elements of a dense vector: see `NodeKind::scatter`.
  void write(const Array& view, graph::Edge value, std::optional<graph::Edge> positions = {});

  /// The elements of `x`, stored one after another from the edge's offset. Null if there are none.
  graph::Edge stored_in_order(const Array& x);

  void download(const Array& x, std::span<std::byte> destination);
  void download_async(const Array& x, Array::DownloadCallback done);

  /// Advances the device, and then runs the callbacks of finished downloads.
  void poll(bool wait);

  void release_caches();
  void close();

  /// It takes no lock, so it does not wait for another thread's compile.
  bool is_lost() const { return backend_->is_lost(); }

  /// Makes reads of `x`, which nothing reads yet, and of its descendants fail if `offender` is an
  /// index: see `graph::Check`.
  void add_check(const Array& x, const Array& offender, std::string complaint);

  /// Waits for the outcomes, and throws if one is a failure.
  void await(const Conditions& conditions);

  /// Only for use inside `with_backend`.
  OpenChecks& open_checks() { return open_checks_; }

  /// Only for holding across a fork.
  std::mutex& mutex() { return mutex_; }

  std::atomic<bool> is_exact_proven = false;

 private:
  std::unique_lock<std::mutex> lock();
  void evaluate_locked(std::span<const graph::NodePtr> nodes);
  void store_small_readers(const Array& view, const graph::NodePtr& base, graph::Edge& value);
  void start_download(const Array& x, graph::Edge stored, std::span<std::byte> destination,
                      graph::Backend::Completion done);

  /// Other threads can use the device meanwhile, and an interrupt can end the wait.
  void wait_until(const std::function<bool()>& is_done);
  void wait_for_room();
  void wait_for_submitted_work();

  std::unique_ptr<graph::Backend> backend_;
  std::mutex mutex_;
  std::deque<std::function<void()>> finished_downloads_;
  SmallResults small_results_;
  OpenChecks open_checks_;
};

inline graph::Edge edge_of(const Array& x) { return {x.cell()->node(), x.layout()}; }

/// An array that no write to any other reaches.
inline Array array_of(graph::Edge edge, Context& context) {
  return {std::make_shared<Cell>(std::move(edge.node), context), std::move(edge.layout)};
}

/// The view as it is now, whatever is written later.
inline Array snapshot_of(const Array& x) { return array_of(edge_of(x), *x.cell()->context); }

/// A node that holds the elements of an edge in row-major order.
graph::NodePtr copy_of(graph::Edge edge);

}  // namespace wgt::device
