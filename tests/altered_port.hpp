#pragma once

#include <map>

#include "device/context.hpp"
#include "gpu/backend.hpp"
#include "wgtensor/error.hpp"

namespace wgt::test {

/// The real port, with limits and faults that a test chooses.
class AlteredPort final : public webgpu::Port {
 public:
  explicit AlteredPort(const Limits& limits = {})
      : port_(webgpu::open_port(0, true)), info_(port_->info()) {
    info_.limits = limits;
  }

  /// Takes over the port. Like any device, it lasts until the process ends.
  static Device open(AlteredPort* port) {
    static auto* const contexts = new std::deque<device::Context>;
    return Device(contexts->emplace_back(gpu::make_backend(std::unique_ptr<Port>(port))));
  }

  int64_t free_bytes = INT64_MAX;
  bool fails_to_submit = false;
  std::function<std::string(std::string)> rewrite_shader = std::identity();

  const DeviceInfo& info() const override { return info_; }

  webgpu::Buffer* create_buffer(int64_t bytes) override {
    if (bytes > info_.limits.max_buffer_bytes) throw DeviceError("a buffer passes the limit");
    if (bytes > free_bytes) return nullptr;
    free_bytes -= bytes;
    return sizes_.emplace(port_->create_buffer(bytes), bytes).first->first;
  }

  webgpu::Pipeline* create_pipeline(const webgpu::Source& given) override {
    webgpu::Source source = given;
    source.wgsl = rewrite_shader(given.wgsl);
    return port_->create_pipeline(source);
  }

  webgpu::BindGroup* create_bind_group(std::span<const webgpu::BufferRange> ranges) override {
    for (const webgpu::BufferRange& range : ranges) {
      if (range.bytes > info_.limits.max_binding_bytes) {
        throw DeviceError("a binding passes the limit");
      }
    }
    return port_->create_bind_group(ranges);
  }

  void destroy(webgpu::Buffer* buffer) override {
    free_bytes += sizes_.extract(buffer).mapped();
    port_->destroy(buffer);
  }

  void destroy(webgpu::Pipeline* pipeline) override { port_->destroy(pipeline); }
  void destroy(webgpu::BindGroup* group) override { port_->destroy(group); }

  void submit(std::span<const webgpu::Dispatch> dispatches, std::span<const std::byte> parameters,
              webgpu::Buffer* times) override {
    if (fails_to_submit) throw DeviceError("the device was lost");
    for (const webgpu::Dispatch& dispatch : dispatches) {
      if (std::cmp_greater(dispatch.grid[0], info_.limits.max_workgroups_per_dimension)) {
        throw DeviceError("a grid is too wide");
      }
    }
    port_->submit(dispatches, parameters, times);
  }

  double tick_seconds() const override { return port_->tick_seconds(); }

  void write(webgpu::Buffer* buffer, std::span<const std::byte> bytes) override {
    port_->write(buffer, bytes);
  }

  void read(webgpu::Buffer* buffer, int64_t offset, std::span<std::byte> destination,
            Completion done) override {
    port_->read(buffer, offset, destination, std::move(done));
  }

  void poll(bool wait) override { port_->poll(wait); }
  std::function<bool()> fence() override { return port_->fence(); }
  bool is_backed_up() const override { return port_->is_backed_up(); }
  void release_caches() override { port_->release_caches(); }

 private:
  std::unique_ptr<Port> port_;
  DeviceInfo info_;
  std::map<webgpu::Buffer*, int64_t> sizes_;
};

}  // namespace wgt::test
