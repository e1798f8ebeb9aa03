#include "device/context.hpp"

#include <algorithm>

#include "core/backoff.hpp"
#include "device/backlog.hpp"
#include "device/process.hpp"
#include "device/replay.hpp"
#include "device/tape.hpp"
#include "device/trace.hpp"
#include "wgtensor/error.hpp"

namespace wgt::device {
namespace {

using graph::Edge;
using graph::Node;
using graph::NodeKind;
using graph::NodePtr;

/// Whether only this write needs the value, and each element reads just the one that it replaces.
bool updates_in_place(const Edge& value, const Array& view) {
  return value.node.use_count() == 1 && value.node->kind == NodeKind::elementwise &&
         std::ranges::all_of(value.node->inputs, [&](const Edge& input) {
           return input.node != view.cell()->node() || input.layout == view.layout();
         });
}

NodePtr write_node(const Array& view, Edge value, std::optional<Edge> positions) {
  NodePtr base = view.cell()->node();
  auto node = std::make_shared<Node>(positions ? NodeKind::scatter : NodeKind::update, base->dtype,
                                     base->shape);
  node->places = {view.layout()};
  node->inputs.push_back({std::move(base), dense_layout(node->shape)});
  node->inputs.push_back(std::move(value));
  if (positions) node->inputs.push_back(std::move(*positions));
  return node;
}

/// For a write that cannot wait for its checks: has the device skip it if one fails.
void skip_on_failure(Conditions conditions, const Array& view, Node& write) {
  if (const std::exception_ptr failure = report_failure(conditions)) {
    std::rethrow_exception(failure);
  }
  Edge& guarded = write.inputs.back();
  guarded = unless_failed(conditions, std::move(guarded),
                          write.kind == NodeKind::scatter
                              ? Edge{graph::constant_node({}, UINT32_MAX, uint32)}
                              : edge_of(view));
  for (graph::Condition& condition : conditions) condition.only_skips = true;
  append_conditions(write.conditions, conditions);
}

}  // namespace

NodePtr copy_of(Edge edge) {
  auto node = std::make_shared<Node>(NodeKind::elementwise, edge.node->dtype, edge.layout.shape);
  node->inputs.push_back(std::move(edge));
  return node;
}

std::unique_lock<std::mutex> Context::lock() {
  if (info().type != DeviceType::host) claim_webgpu();
  return acquire(mutex_);
}

Array Context::record(NodePtr node, Layout layout) {
  auto locked = lock();
  for (const Edge& edge : node->inputs) append_conditions(node->conditions, edge.node->conditions);
  bool is_due = false;
  if (Trace* trace = Trace::current()) {
    node = trace->deduplicate(std::move(node));
  } else {
    small_results_.note(node);
    open_checks_.shorten(*node);
    is_due = track_backlog(node);
  }
  locked.unlock();
  Tape::note(node, *this);
  if (is_due) evaluate({&node, 1});
  return array_of({std::move(node), std::move(layout)}, *this);
}

NodePtr Context::store(Dtype dtype, const Shape& shape, const MakeStorage& make) {
  auto node = std::make_shared<Node>(NodeKind::stored, dtype, shape);
  const MayBlock copying;
  wait_for_room();
  const auto locked = lock();
  small_results_.store_if_memory_grew(*backend_);
  node->store(make(*backend_));
  return node;
}

void Context::evaluate(std::span<const NodePtr> nodes) {
  if (Trace::current() != nullptr) return;
  const MayBlock compiling;
  wait_for_room();
  const auto locked = lock();
  evaluate_locked(nodes);
}

void Context::evaluate_locked(std::span<const NodePtr> nodes) {
  if (std::ranges::all_of(nodes, &Node::is_stored)) return;
  backend_->evaluate(graph::Graph(nodes));
  small_results_.store_if_memory_grew(*backend_);
}

// Whatever still needs the old values would force a copy of them all.
void Context::store_small_readers(const Array& view, const NodePtr& base, Edge& value) {
  if (value.node == base) {
    value = {copy_of(value), dense_layout(value.layout.shape)};
    evaluate_locked({&value.node, 1});
  }
  const bool is_exempt = updates_in_place(value, view);
  // The cell and the write hold it too.
  const auto known_users =
      2 + (is_exempt ? std::ranges::count(value.node->inputs, base, &Edge::node) : 0);
  if (base.use_count() == known_users) return;
  small_results_.store_below(base->bytes(), is_exempt ? value.node.get() : nullptr, *backend_);
}

void Context::write(const Array& view, Edge value, std::optional<Edge> positions) {
  const MayBlock compiling;
  // A value that cannot be read would make all of the array unreadable.
  Conditions conditions = value.node->conditions;
  if (positions) append_conditions(conditions, positions->node->conditions);
  const bool is_traced = Trace::current() != nullptr;
  if ((Replay::current() == nullptr && !is_traced) || are_known(conditions)) {
    await(std::exchange(conditions, {}));
  }
  wait_for_room();
  const auto locked = lock();
  Cell& cell = *view.cell();
  const NodePtr update = write_node(view, std::move(value), std::move(positions));
  Tape::note(update, *this);
  if (is_traced) append_conditions(conditions, Trace::current()->guard_for(cell));
  const bool is_partial = update->kind == NodeKind::scatter || view.size() < update->size;
  if (is_partial || !conditions.empty()) {
    append_conditions(update->conditions, update->inputs[0].node->conditions);
  }
  if (is_partial && !is_traced) {
    store_small_readers(view, update->inputs[0].node, update->inputs[1]);
  }
  if (!conditions.empty()) skip_on_failure(conditions, view, *update);
  if (is_traced) {
    cell.replace(update);
    return;
  }
  open_checks_.shorten(*update);
  // The cell lets go of the old node first, so that the write can be in place.
  cell.replace(update);
  try {
    evaluate_locked({&update, 1});
  } catch (...) {
    if (!update->is_stored()) cell.replace(update->inputs[0].node);
    throw;
  }
}

void Context::add_check(const Array& x, const Array& offender, std::string complaint) {
  const MayBlock compiling;
  const auto locked = lock();
  const NodePtr node = x.cell()->node();
  NodePtr found = offender.cell()->node();
  if (Trace::current() == nullptr) {
    open_checks_.bound(*backend_);
    open_checks_.add(*node, std::move(found), std::move(complaint), false);
  } else if (std::ranges::none_of(node->conditions,
                                  [&](const auto& one) { return one.check->offender == found; })) {
    node->conditions.push_back(
        {std::make_shared<graph::Check>(graph::Check{std::move(found), std::move(complaint)})});
  }
}

void Context::await(const Conditions& conditions) {
  if (conditions.empty()) return;
  auto locked = lock();
  request_outcomes(conditions, *backend_);
  if (Replay::current() != nullptr && !are_known(conditions)) Replay::stop();
  locked.unlock();
  wait_until([&] { return are_known(conditions); });
  locked.lock();
  if (const std::exception_ptr failure = report_failure(conditions)) {
    std::rethrow_exception(failure);
  }
}

void Context::wait_until(const std::function<bool()>& is_done) {
  for (const Backoff backoff;;) {
    {
      const auto locked = lock();
      backend_->poll(false);
      if (is_done()) return;
    }
    if (backoff.pause()) check_for_interrupt();
  }
}

void Context::wait_for_room() {
  auto locked = lock();
  if (!backend_->is_backed_up()) return;
  locked.unlock();
  wait_until([&] { return !backend_->is_backed_up(); });
}

void Context::wait_for_submitted_work() {
  wait_for_room();
  auto locked = lock();
  const std::function<bool()> is_passed = backend_->fence();
  locked.unlock();
  wait_until(is_passed);
}

// Of a pending node, only the elements in view are computed.
Edge Context::stored_in_order(const Array& x) {
  Trace::forbid_reading();
  const auto locked = lock();
  Edge edge = edge_of(x);
  if (x.size() == 0) return {};
  // Only a kernel is sure to be allowed to read a foreign buffer.
  if (!is_row_major(edge.layout) || edge.node->is_foreign ||
      (!edge.node->is_stored() && x.size() < edge.node->size)) {
    edge = {copy_of(std::move(edge)), {}};
  }
  evaluate_locked({&edge.node, 1});
  return edge;
}

void Context::start_download(const Array& x, Edge stored, std::span<std::byte> destination,
                             graph::Backend::Completion done) {
  if (destination.empty()) {
    done(nullptr);
    return;
  }
  const Conditions conditions = x.cell()->node()->conditions;
  request_outcomes(conditions, *backend_);
  backend_->download(std::move(stored.node), stored.layout.offset * itemsize(x.dtype()),
                     destination,
                     [conditions, done = std::move(done)](const std::exception_ptr& error) {
                       done(error ? error : report_failure(conditions));
                     });
}

// Only the wait can be interrupted, since the copy writes to the caller's memory.
void Context::download(const Array& x, std::span<std::byte> destination) {
  Trace::forbid_reading();
  if (Replay* replay = Replay::current()) {
    replay->read(x, destination);
    return;
  }
  const MayBlock waiting;
  wait_for_room();
  Edge stored = stored_in_order(x);
  wait_for_submitted_work();
  const auto locked = lock();
  std::exception_ptr failure;
  start_download(x, std::move(stored), destination,
                 [&](const std::exception_ptr& error) { failure = error; });
  backend_->poll(true);
  if (failure) std::rethrow_exception(failure);
}

void Context::download_async(const Array& x, Array::DownloadCallback done) {
  if (!done) throw ValueError("download_async: the callback is empty");
  const auto bytes = std::make_shared<std::vector<std::byte>>(x.nbytes());
  Edge stored = stored_in_order(x);
  const auto locked = lock();
  start_download(x, std::move(stored), *bytes,
                 [this, bytes, done = std::move(done)](const std::exception_ptr& error) {
                   if (error) bytes->clear();
                   finished_downloads_.emplace_back([=] { done(std::move(*bytes), error); });
                 });
  backend_->poll(false);
}

void Context::poll(bool wait) {
  std::exception_ptr failure;
  try {
    const MayBlock waiting;
    if (wait) wait_for_submitted_work();
    const auto locked = lock();
    backend_->fence();
    backend_->poll(wait);
  } catch (const Error&) {
    failure = std::current_exception();
  }
  auto locked = lock();
  // The failure may have come before the downloads had their turn.
  try {
    if (failure && backend_->is_lost()) backend_->poll(true);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report.
  }
  // One at a time and unlocked, since a callback may throw or use the device.
  while (!finished_downloads_.empty()) {
    const std::function<void()> callback = std::move(finished_downloads_.front());
    finished_downloads_.pop_front();
    locked.unlock();
    callback();
    locked.lock();
  }
  if (failure) std::rethrow_exception(failure);
}

void Context::close() {
  const MayBlock waiting;
  const auto locked = lock();
  backend_->close();
}

void Context::release_caches() {
  const MayBlock waiting;
  wait_for_submitted_work();
  const auto locked = lock();
  backend_->release_caches();
}

}  // namespace wgt::device
