#include "gpu/backend.hpp"

#include <cstring>

#include "gpu/pool.hpp"
#include "gpu/programs.hpp"

namespace wgt::gpu {
namespace {

using graph::Graph;
using graph::Node;

PooledBuffer& buffer_of(graph::Storage& storage) {
  return static_cast<Allocation&>(storage).buffer;
}

class GpuBackend final : public graph::Backend {
 public:
  explicit GpuBackend(std::unique_ptr<webgpu::Port> port)
      : port_(std::move(port)), batch_(*port_), pool_(*port_, batch_), programs_(*port_) {}

  const DeviceInfo& info() const override { return port_->info(); }

  Counters counters() const override {
    Counters counters = pool_.counters();
    counters.dispatches = batch_.dispatches();
    counters.submits = batch_.submits();
    counters.compiles = programs_.compiles();
    counters.plans = programs_.plans();
    return counters;
  }

  void write(graph::Storage& storage, int64_t offset, std::span<const std::byte> bytes) override {
    port_->write(static_cast<webgpu::Buffer*>(expose(storage)), offset, bytes);
  }

  std::unique_ptr<graph::Storage> allocate(int64_t bytes) override { return pool_.allocate(bytes); }

  // Otherwise a write would overtake gathered dispatches, which may still read the last contents.
  void* expose(graph::Storage& storage) override {
    if (buffer_of(storage).last_batch == batch_.number()) batch_.submit();
    return buffer_of(storage).handle;
  }

  std::unique_ptr<graph::Storage> adopt(void* memory) override {
    return std::make_unique<Allocation>(
        pool_, PooledBuffer{.handle = static_cast<webgpu::Buffer*>(memory), .is_foreign = true});
  }

  void give_up(graph::Storage& storage) override { buffer_of(storage).is_foreign = true; }
  void set_budget(int64_t bytes) override { pool_.set_budget(bytes); }

  void profile_into(const std::shared_ptr<Profile>& profile) override {
    batch_.profile_into(profile);
  }

  // A write in place is the last step of its plan, so everything that can run out comes before it.
  void evaluate(const Graph& graph) override {
    run(*programs_.program_for(graph), [&](int entry) -> Node& { return *graph[entry].node; });
  }

  Executable prepare(const Graph& graph) override {
    return [this, program = programs_.program_for(graph)](std::span<const graph::NodePtr> nodes) {
      rehearse(*program);
      run(*program, [&](int entry) -> Node& { return *nodes[entry]; });
    };
  }

  void download(graph::NodePtr node, int64_t offset, std::span<std::byte> destination,
                Completion done) override {
    batch_.submit();
    webgpu::Buffer* buffer = buffer_of(*node->result).handle;
    port_->read(buffer, offset, destination,
                [node = std::move(node), done = std::move(done)](const std::exception_ptr& error) {
                  done(error);
                });
  }

  void poll(bool wait) override { port_->poll(wait); }
  bool is_lost() override { return batch_.has_failed() || port_->is_lost(); }

  void close() override {
    port_->close();
    batch_.discard();
    pool_.release();
    programs_.clear();
  }

  bool is_backed_up() const override { return port_->is_backed_up(); }

  std::function<bool()> fence() override {
    batch_.submit();
    return port_->fence();
  }

  void release_caches() override {
    pool_.release();
    programs_.clear();
    port_->poll(true);
    port_->release_caches();
  }

 private:
  using NodeAt = std::function<Node&(int entry)>;
  using Storages = std::vector<std::unique_ptr<graph::Storage>>;

  /// Takes and returns the buffers that a run will, so that none is missing after its first write.
  void rehearse(const Program& program) {
    Storages fresh(program.slots.size());
    for (const Instruction& instruction : program.instructions) {
      for (const kernels::Binding& binding : instruction.launch.bindings) {
        const auto [bytes, source, keeper] = program.slots[binding.slot];
        if (source == plan::no_entry && !fresh[binding.slot]) {
          fresh[binding.slot] = pool_.allocate(bytes);
        }
      }
      for (const int slot : instruction.last_uses) fresh[slot].reset();
    }
  }

  void run(const Program& program, const NodeAt& node_at) {
    Storages fresh(program.slots.size());
    for (const Instruction& instruction : program.instructions) {
      dispatch(instruction, program, node_at, fresh);
      // The GPU can start on a long program while the rest is encoded.
      batch_.submit_if_full();
      for (const int slot : instruction.last_uses) fresh[slot].reset();
    }

    for (const int entry : program.fused) node_at(entry).was_fused = true;
    for (const auto& [entry, slot] : program.kept) {
      const int source = program.slots[slot].source;
      if (source != plan::no_entry) fresh[slot] = std::move(node_at(source).result);
    }
    // Storing a node frees its ancestors. In the graph's order, their turn has come by then.
    for (const auto& [entry, slot] : program.kept) node_at(entry).store(std::move(fresh[slot]));
  }

  void dispatch(const Instruction& instruction, const Program& program, const NodeAt& node_at,
                Storages& fresh) {
    const kernels::Launch& launch = instruction.launch;
    const auto buffer_in = [&](int slot) -> PooledBuffer& {
      const auto [bytes, source, keeper] = program.slots[slot];
      if (source != plan::no_entry) return buffer_of(*node_at(source).result);
      if (!fresh[slot]) fresh[slot] = pool_.allocate(bytes);
      return buffer_of(*fresh[slot]);
    };
    const int output = launch.bindings[0].slot;
    const bool renews_output =
        launch.renews_output || (program.slots[output].source == plan::no_entry && !fresh[output]);
    ranges_.clear();
    for (const auto& [slot, offset, bytes] : launch.bindings) {
      ranges_.push_back({buffer_in(slot).handle, offset, bytes});
    }
    const std::span<std::byte> parameters =
        batch_.add(instruction.pipeline, ranges_, launch, renews_output);
    for (const auto& [entry, word] : launch.patches) {
      const Node& node = node_at(entry);
      std::memcpy(&parameters[word * sizeof(uint32_t)], node.constant.data(), itemsize(node.dtype));
    }
    for (const kernels::Binding& binding : launch.bindings) {
      buffer_in(binding.slot).last_batch = batch_.number();
    }
  }

  std::unique_ptr<webgpu::Port> port_;
  Batch batch_;
  Pool pool_;
  Programs programs_;
  std::vector<webgpu::BufferRange> ranges_;
};

}  // namespace

std::unique_ptr<graph::Backend> make_backend(std::unique_ptr<webgpu::Port> port) {
  return std::make_unique<GpuBackend>(std::move(port));
}

}  // namespace wgt::gpu
