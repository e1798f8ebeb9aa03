#include "webgpu/native_port.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "webgpu/dawn.hpp"
#include "webgpu/matrices.hpp"
#include "webgpu/timestamps.hpp"
#include "webgpu/transfers.hpp"
#include "wgtensor/error.hpp"

namespace wgt::webgpu {
namespace {

WGPUBuffer handle_of(Buffer* buffer) { return reinterpret_cast<WGPUBuffer>(buffer); }
WGPUBindGroup handle_of(BindGroup* group) { return reinterpret_cast<WGPUBindGroup>(group); }
WGPUComputePipeline handle_of(Pipeline* pipeline) {
  return reinterpret_cast<WGPUComputePipeline>(pipeline);
}

void encode_pass(WGPUCommandEncoder encoder, std::span<const Dispatch> dispatches,
                 const WGPUPassTimestampWrites* writes) {
  const WGPUComputePassDescriptor descriptor{.timestampWrites = writes};
  const Owned<WGPUComputePassEncoder> pass(
      api().CommandEncoderBeginComputePass(encoder, &descriptor), api().ComputePassEncoderRelease);
  const Pipeline* current = nullptr;
  for (const Dispatch& dispatch : dispatches) {
    if (std::exchange(current, dispatch.pipeline) != dispatch.pipeline) {
      api().ComputePassEncoderSetPipeline(pass.get(), handle_of(dispatch.pipeline));
    }
    api().ComputePassEncoderSetBindGroup(pass.get(), 0, handle_of(dispatch.bind_group), 1,
                                         &dispatch.parameter_offset);
    api().ComputePassEncoderDispatchWorkgroups(pass.get(), dispatch.grid[0], dispatch.grid[1], 1);
  }
  api().ComputePassEncoderEnd(pass.get());
}

class NativePort final : public Port {
 public:
  NativePort(WGPUAdapter adapter, const WGPULimits* limits,
             std::span<const WGPUFeatureName> features, DeviceInfo info)
      : info_(std::move(info)),
        connection_(adapter, limits, features),
        transfers_(connection_),
        parameters_(connection_.create_buffer(parameter_capacity + parameter_window,
                                              WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst)) {
    if (!parameters_) throw MemoryError("the device has no free memory");
    if (info_.matrix.rows > 0 && !compiles(matrix_probe)) info_.matrix = {};
  }

  const DeviceInfo& info() const override { return info_; }

  Buffer* create_buffer(int64_t bytes) override {
    const WGPUBufferUsage usage =
        WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;
    return reinterpret_cast<Buffer*>(connection_.create_buffer(bytes, usage).release());
  }

  Pipeline* create_pipeline(const Source& given) override {
    if (!given.is_trusted && api().is_dawn && !dawn::checks_bounds()) {
      throw DeviceError(
          "on Dawn, a kernel of your own needs bounds checks; set WGTENSOR_DAWN_KERNELS=1");
    }
    connection_.check();
    const Owned<WGPUShaderModule> module = create_module(given.wgsl, given.is_trusted);
    const std::array groups{layout_for(given.outputs, given.inputs)};
    const WGPUPipelineLayoutDescriptor layout_descriptor{.bindGroupLayoutCount = groups.size(),
                                                         .bindGroupLayouts = groups.data()};
    const Owned<WGPUPipelineLayout> layout(
        api().DeviceCreatePipelineLayout(device(), &layout_descriptor),
        api().PipelineLayoutRelease);
    const WGPUComputePipelineDescriptor descriptor{
        .layout = layout.get(), .compute = {.module = module.get(), .entryPoint = view_of("main")}};
    Owned<WGPUComputePipeline> pipeline(api().DeviceCreateComputePipeline(device(), &descriptor),
                                        api().ComputePipelineRelease);
    connection_.check();
    return reinterpret_cast<Pipeline*>(pipeline.release());
  }

  BindGroup* create_bind_group(std::span<const BufferRange> ranges) override {
    connection_.check();
    std::vector<WGPUBindGroupEntry> entries{
        {.buffer = parameters_.get(), .size = parameter_window}};
    for (const BufferRange& range : ranges) {
      entries.push_back({.binding = static_cast<uint32_t>(entries.size()),
                         .buffer = handle_of(range.buffer),
                         .offset = static_cast<uint64_t>(range.offset),
                         .size = static_cast<uint64_t>(range.bytes)});
    }
    const auto outputs =
        static_cast<int>(std::ranges::count(ranges, ranges[0].buffer, &BufferRange::buffer));
    const WGPUBindGroupDescriptor descriptor{
        .layout = layout_for(outputs, static_cast<int>(ranges.size()) - outputs),
        .entryCount = entries.size(),
        .entries = entries.data()};
    Owned<WGPUBindGroup> group(api().DeviceCreateBindGroup(device(), &descriptor),
                               api().BindGroupRelease);
    connection_.check();
    return reinterpret_cast<BindGroup*>(group.release());
  }

  void destroy(Buffer* buffer) override { api().BufferRelease(handle_of(buffer)); }
  void destroy(Pipeline* pipeline) override { api().ComputePipelineRelease(handle_of(pipeline)); }
  void destroy(BindGroup* group) override { api().BindGroupRelease(handle_of(group)); }

  void submit(std::span<const Dispatch> dispatches, std::span<const std::byte> parameters,
              Buffer* times) override {
    connection_.check();
    if (times != nullptr && !timestamps_) timestamps_.emplace(connection_);
    api().QueueWriteBuffer(connection_.queue(), parameters_.get(), 0, parameters.data(),
                           parameters.size());
    connection_.submit([&](WGPUCommandEncoder encoder) {
      if (times == nullptr || !timestamps_) {
        encode_pass(encoder, dispatches, nullptr);
        return;
      }
      // Only whole passes can be timed.
      for (uint32_t i = 0; i < dispatches.size(); ++i) {
        const WGPUPassTimestampWrites writes = timestamps_->around(i);
        encode_pass(encoder, dispatches.subspan(i, 1), &writes);
      }
      timestamps_->copy(encoder, dispatches.size(), handle_of(times));
    });
  }

  double tick_seconds() const override {
    if (std::ranges::count(info_.features, "timestamp-query") == 0) return 0;
    const auto period = api().QueueGetTimestampPeriod;
    return 1e-9 * (period != nullptr ? period(connection_.queue()) : 1);
  }

  void write(Buffer* buffer, int64_t offset, std::span<const std::byte> bytes) override {
    transfers_.write(handle_of(buffer), offset, bytes);
  }

  void read(Buffer* buffer, int64_t offset, std::span<std::byte> destination,
            Completion done) override {
    transfers_.read(handle_of(buffer), offset, destination, std::move(done));
  }

  void poll(bool wait) override {
    transfers_.poll(wait);
    if (wait) connection_.wait_until_idle();
  }

  std::function<bool()> fence() override {
    return [ticket = connection_.latest_batch()] { return !ticket || *ticket != Outcome::pending; };
  }

  // On lavapipe a submit blocks until the one before it is done.
  bool is_backed_up() const override {
    return connection_.unfinished_batches() >=
           (info_.type == DeviceType::software ? 1 : max_unfinished_batches / 2);
  }

  void release_caches() override { transfers_.release_caches(); }
  void close() override {
    // Any of these would keep the device, and the blocks of its allocator.
    transfers_.release_caches();
    parameters_.reset();
    timestamps_.reset();
    layouts_.clear();
    connection_.close();
  }

  bool is_lost() override { return connection_.is_lost(); }

 private:
  WGPUDevice device() const { return connection_.device(); }

  Owned<WGPUShaderModule> create_module(std::string_view wgsl, bool is_trusted) {
    WGPUShaderSourceWGSL source{.chain = {.sType = WGPUSType_ShaderSourceWGSL},
                                .code = view_of(wgsl)};
    const WGPUShaderModuleDescriptor described{.nextInChain = &source.chain};
    Owned<WGPUShaderModule> module(is_trusted && api().DeviceCreateShaderModuleTrusted != nullptr
                                       ? api().DeviceCreateShaderModuleTrusted(
                                             device(), &described, WGPUShaderRuntimeChecks_None)
                                       : api().DeviceCreateShaderModule(device(), &described),
                                   api().ShaderModuleRelease);
    connection_.check();
    return module;
  }

  bool compiles(std::string_view wgsl) try {
    create_module(wgsl, false);
    return true;
  } catch (const DeviceError&) {
    return false;
  }

  WGPUBindGroupLayout layout_for(int outputs, int inputs) {
    if (const auto known = layouts_.find({outputs, inputs}); known != layouts_.end()) {
      return known->second.get();
    }
    std::vector<WGPUBindGroupLayoutEntry> entries(1 + outputs + inputs);
    for (uint32_t binding = 0; binding < entries.size(); ++binding) {
      entries[binding] = {.binding = binding,
                          .visibility = WGPUShaderStage_Compute,
                          .buffer = {.type = WGPUBufferBindingType_ReadOnlyStorage}};
    }
    entries[0].buffer = {.type = WGPUBufferBindingType_Uniform, .hasDynamicOffset = 1};
    for (int i = 1; i <= outputs; ++i) entries[i].buffer = {.type = WGPUBufferBindingType_Storage};
    const WGPUBindGroupLayoutDescriptor descriptor{.entryCount = entries.size(),
                                                   .entries = entries.data()};
    Owned<WGPUBindGroupLayout> layout(api().DeviceCreateBindGroupLayout(device(), &descriptor),
                                      api().BindGroupLayoutRelease);
    connection_.check();
    return layouts_.emplace(std::pair(outputs, inputs), std::move(layout)).first->second.get();
  }

  DeviceInfo info_;
  Connection connection_;
  Transfers transfers_;
  Owned<WGPUBuffer> parameters_;
  std::optional<Timestamps> timestamps_;
  std::map<std::pair<int, int>, Owned<WGPUBindGroupLayout>> layouts_;
};

}  // namespace

std::unique_ptr<Port> make_native_port(WGPUAdapter adapter, const WGPULimits* limits,
                                       std::span<const WGPUFeatureName> features, DeviceInfo info) {
  return std::make_unique<NativePort>(adapter, limits, features, std::move(info));
}

}  // namespace wgt::webgpu
