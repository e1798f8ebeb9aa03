#include "device/context.hpp"

#include <algorithm>

#include "device/backlog.hpp"
#include "wgtensor/error.hpp"

namespace wgt::device {
namespace {

using graph::Edge;
using graph::Node;
using graph::NodeKind;
using graph::NodePtr;

bool is_pending(const std::weak_ptr<Node>& node) {
  const NodePtr alive = node.lock();
  return alive && !alive->is_stored();
}

void note_small_reader(const NodePtr& reader) {
  for (const Edge& edge : reader->inputs) {
    if (reader->size >= edge.node->size) continue;
    std::vector<std::weak_ptr<Node>>& readers = edge.node->small_readers;
    if (readers.size() == readers.capacity()) {
      std::erase_if(readers, std::not_fn(is_pending));
      readers.reserve(2 * readers.size());
    }
    readers.push_back(reader);
  }
}

/// Whether only this write needs the value, and each of its elements reads just the one it
/// replaces.
bool updates_in_place(const Edge& value, const Array& view) {
  return value.node.use_count() == 1 && value.node->kind == NodeKind::elementwise &&
         std::ranges::all_of(value.node->inputs, [&](const Edge& input) {
           return input.node != view.cell()->node || input.layout == view.layout();
         });
}

}  // namespace

NodePtr copy_of(Edge edge) {
  auto node = std::make_shared<Node>(NodeKind::elementwise, edge.node->dtype, edge.layout.shape);
  node->inputs.push_back(std::move(edge));
  return node;
}

Counters Context::counters() {
  const std::scoped_lock lock(mutex_);
  return backend_->counters();
}

Array Context::record(NodePtr node, Layout layout) {
  const std::scoped_lock lock(mutex_);
  note_small_reader(node);
  if (track_backlog(node)) evaluate({&node, 1});
  const Dtype dtype = node->dtype;
  return {std::make_shared<Cell>(Cell{std::move(node), dtype, this}), std::move(layout)};
}

NodePtr Context::upload(std::span<const std::byte> bytes, Dtype dtype, const Shape& shape) {
  auto node = std::make_shared<Node>(NodeKind::stored, dtype, shape);
  const std::scoped_lock lock(mutex_);
  node->store(backend_->upload(bytes));
  return node;
}

void Context::evaluate(std::span<const NodePtr> nodes) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::all_of(nodes, &Node::is_stored)) return;
  backend_->evaluate(graph::Graph(nodes));
}

// Whatever still needs the old values would force a copy of them all.
void Context::store_small_readers(const Array& view, Edge& value) {
  const NodePtr& base = view.cell()->node;
  const Node* exempt = updates_in_place(value, view) ? value.node.get() : nullptr;
  std::vector<NodePtr> readers;
  if (value.node == base) {
    value = {copy_of(value), dense_layout(view.shape())};
    readers.push_back(value.node);
  }
  for (const std::weak_ptr<Node>& noted : base->small_readers) {
    NodePtr reader = noted.lock();
    if (reader && reader.get() != exempt && reader->bytes() < base->bytes()) {
      readers.push_back(std::move(reader));
    }
  }
  evaluate(readers);
}

void Context::write(const Array& view, Edge value) {
  const std::scoped_lock lock(mutex_);
  NodePtr& current = view.cell()->node;
  if (view.size() < current->size) store_small_readers(view, value);

  auto update = std::make_shared<Node>(NodeKind::update, current->dtype, current->shape);
  update->places = {view.layout()};
  update->inputs.push_back({std::move(current), dense_layout(update->shape)});
  update->inputs.push_back(std::move(value));
  try {
    evaluate({&update, 1});
  } catch (...) {
    current = update->is_stored() ? update : update->inputs[0].node;
    throw;
  }
  current = std::move(update);
}

void Context::start_download(const Array& x, std::span<std::byte> destination,
                             graph::Backend::Completion done) {
  if (destination.empty()) {
    done(nullptr);
    return;
  }
  // Of a pending node, only the elements in view are computed.
  Edge edge = edge_of(x);
  if (!is_row_major(edge.layout) || (!edge.node->is_stored() && x.size() < edge.node->size)) {
    edge = {copy_of(std::move(edge)), {}};
  }
  evaluate({&edge.node, 1});
  backend_->download(std::move(edge.node), edge.layout.offset * itemsize(x.dtype()), destination,
                     std::move(done));
}

void Context::download(const Array& x, std::span<std::byte> destination) {
  const std::scoped_lock lock(mutex_);
  // A failed read makes `poll` throw too.
  start_download(x, destination, [](const std::exception_ptr&) {});
  backend_->poll(true);
}

void Context::download_async(const Array& x, Array::DownloadCallback done) {
  const std::scoped_lock lock(mutex_);
  const auto bytes = std::make_shared<std::vector<std::byte>>(x.nbytes());
  start_download(x, *bytes, [this, bytes, done = std::move(done)](const std::exception_ptr& error) {
    if (error) bytes->clear();
    finished_downloads_.emplace_back([=] { done(std::move(*bytes), error); });
  });
  backend_->poll(false);
}

void Context::poll(bool wait) {
  std::unique_lock lock(mutex_);
  std::exception_ptr failure;
  try {
    backend_->poll(wait);
  } catch (const Error&) {
    failure = std::current_exception();
  }
  // One at a time and unlocked, since a callback may throw or use the device.
  while (!finished_downloads_.empty()) {
    const std::function<void()> callback = std::move(finished_downloads_.front());
    finished_downloads_.pop_front();
    lock.unlock();
    callback();
    lock.lock();
  }
  if (failure) std::rethrow_exception(failure);
}

void Context::finish_work() {
  const std::scoped_lock lock(mutex_);
  backend_->poll(true);
}

void Context::release_caches() {
  const std::scoped_lock lock(mutex_);
  backend_->release_caches();
}

}  // namespace wgt::device
