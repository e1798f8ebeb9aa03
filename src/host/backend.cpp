#include "host/backend.hpp"

#include <unistd.h>

#include <atomic>
#include <cstring>
#include <new>
#include <tuple>

#include "core/text.hpp"
#include "host/compute.hpp"
#include "wgtensor/error.hpp"

namespace wgt::host {
namespace {

using graph::Node;
using graph::NodeKind;

class HostStorage final : public graph::Storage {
 public:
  HostStorage(int64_t bytes, int64_t memory, std::atomic<int64_t>& live_bytes)
      : bytes_(bytes), live_bytes_(&live_bytes) {
    // A system may promise more than it has, and end the process when that is touched.
    if (live_bytes + bytes <= memory) {
      data_ = ::operator new(static_cast<size_t>(bytes), std::nothrow);
    }
    if (data_ == nullptr) {
      throw graph::NoRoom(text("the host has no room for an array of {} bytes; {} bytes are live",
                               bytes, live_bytes.load()));
    }
    live_bytes += bytes;
  }

  ~HostStorage() override {
    ::operator delete(data_);
    *live_bytes_ -= bytes_;
  }

  std::byte* data() const { return static_cast<std::byte*>(data_); }

 private:
  void* data_ = nullptr;
  int64_t bytes_;
  std::atomic<int64_t>* live_bytes_;
};

std::byte* data_of(const graph::Storage& storage) {
  return static_cast<const HostStorage&>(storage).data();
}

View view_of(const graph::Edge& edge) {
  const Node& node = *edge.node;
  if (node.is_stored()) return {data_of(*node.result), node.dtype, edge.layout};
  const Shape& shape = edge.layout.shape;
  return {node.constant.data(), node.dtype, {shape, Strides::filled(shape.size(), 0)}};
}

[[noreturn]] void refuse_sharing() { throw DeviceError("the host device has no buffers to share"); }

class HostBackend final : public graph::Backend {
 public:
  const DeviceInfo& info() const override { return info_; }

  Counters counters() const override {
    return {.live_bytes = live_bytes_, .peak_bytes = peak_bytes_};
  }

  void write(graph::Storage& storage, int64_t offset, std::span<const std::byte> bytes) override {
    std::memcpy(data_of(storage) + offset, bytes.data(), bytes.size());
  }

  void evaluate(const graph::Graph& graph) override {
    for (int index = 0; index < graph.size(); ++index) {
      Node& node = *graph[index].node;
      const bool is_read_in_place = node.kind == NodeKind::constant && !graph[index].wanted;
      if (!node.is_stored() && !is_read_in_place) store(node);
    }
  }

  // It evaluates a copy of the recipes, since storing a node uses up its own.
  Executable prepare(const graph::Graph& graph) override {
    return [this, &graph](std::span<const graph::NodePtr> nodes) {
      std::vector<graph::NodePtr> copies(nodes.begin(), nodes.end());
      std::vector<graph::NodePtr> wanted;
      for (int index = 0; index < graph.size(); ++index) {
        const Node& recipe = graph.node(index);
        if (recipe.is_stored()) continue;
        if (!graph[index].wanted) {
          copies[index] = std::make_shared<Node>(recipe.kind, recipe.dtype, recipe.shape);
        }
        Node& node = *copies[index];
        std::tie(node.kind, node.op, node.exact, node.inputs, node.places, node.constant) =
            std::tie(recipe.kind, recipe.op, recipe.exact, recipe.inputs, recipe.places,
                     recipe.constant);
        for (size_t i = 0; i < node.inputs.size(); ++i) {
          node.inputs[i].node = copies[graph.inputs(index)[i]];
        }
        if (graph[index].wanted) wanted.push_back(copies[index]);
      }
      copies.clear();
      evaluate(graph::Graph(wanted));
    };
  }

  void download(graph::NodePtr node, int64_t offset, std::span<std::byte> destination,
                Completion done) override {
    std::memcpy(destination.data(), data_of(*node->result) + offset, destination.size());
    done(nullptr);
  }

  void poll(bool /*wait*/) override {}
  std::function<bool()> fence() override {
    return [] { return true; };
  }
  bool is_backed_up() const override { return false; }
  void release_caches() override { peak_bytes_ = live_bytes_; }
  void close() override { throw DeviceError("close: the host device cannot be closed"); }
  bool is_lost() override { return false; }
  void set_budget(int64_t bytes) override { budget_ = bytes; }

  void profile_into(const std::shared_ptr<Profile>& /*profile*/) override {
    throw DeviceError("profile: the host device runs no kernels");
  }

  void* expose(graph::Storage& storage) override { return data_of(storage); }
  std::unique_ptr<graph::Storage> adopt(void* /*memory*/) override { refuse_sharing(); }
  void give_up(graph::Storage& /*storage*/) override { refuse_sharing(); }

  std::unique_ptr<graph::Storage> allocate(int64_t bytes) override {
    graph::check_budget(bytes, live_bytes_, budget_);
    auto storage = std::make_unique<HostStorage>(bytes, info_.limits.max_buffer_bytes, live_bytes_);
    peak_bytes_ = std::max(peak_bytes_, live_bytes_.load());
    return storage;
  }

 private:
  /// The memory for an update, holding the old values: their own, if nothing else reads them.
  std::unique_ptr<graph::Storage> take_or_copy(const graph::NodePtr& base) {
    if (base->is_stored() && base.use_count() == 1) return std::move(base->result);
    auto storage = allocate(base->bytes());
    if (base->is_stored()) {
      write(*storage, 0, {data_of(*base->result), static_cast<size_t>(base->bytes())});
    } else {
      compute(*base, {}, data_of(*storage));
    }
    return storage;
  }

  void store(Node& node) {
    std::vector<View> inputs;
    inputs.reserve(node.inputs.size());
    for (const graph::Edge& edge : node.inputs) inputs.push_back(view_of(edge));
    auto storage = node.is_write() ? take_or_copy(node.inputs[0].node) : allocate(node.bytes());
    compute(node, inputs, data_of(*storage));
    node.store(std::move(storage));
  }

  DeviceInfo info_ = device_info();
  std::atomic<int64_t> live_bytes_ = 0;
  int64_t peak_bytes_ = 0;
  int64_t budget_ = INT64_MAX;
};

}  // namespace

DeviceInfo device_info() {
#ifdef __wasm32__
  const int64_t memory = PTRDIFF_MAX;
#else
  const int64_t memory = int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
#endif
  return {.name = "host",
          .backend = "host",
          .type = DeviceType::host,
          .has_float64 = true,
          .limits = {.max_buffer_bytes = memory, .max_binding_bytes = memory}};
}

std::unique_ptr<graph::Backend> make_backend() { return std::make_unique<HostBackend>(); }

}  // namespace wgt::host
