#pragma once

#include <map>

#include "device/context.hpp"
#include "forwarding_port.hpp"
#include "gpu/backend.hpp"
#include "wgtensor/error.hpp"

namespace wgt::test {

/// The real port, with limits and faults that a test chooses.
class AlteredPort final : public ForwardingPort {
 public:
  explicit AlteredPort(const Limits& limits = {})
      : ForwardingPort(webgpu::open_port(0, limits.max_buffer_bytes <= Limits().max_buffer_bytes)),
        info_(ForwardingPort::info()) {
    info_.limits = limits;
  }

  /// Takes over the port. Like any device, it lasts until the process ends.
  static Device open(AlteredPort* port) {
    static auto* const contexts = new std::deque<device::Context>;
    return Device(contexts->emplace_back(gpu::make_backend(std::unique_ptr<Port>(port))));
  }

  int64_t free_bytes = INT64_MAX;
  std::function<std::string(std::string)> rewrite_shader = std::identity();

  const DeviceInfo& info() const override { return info_; }

  webgpu::Buffer* create_buffer(int64_t bytes) override {
    if (bytes > info_.limits.max_buffer_bytes) throw DeviceError("a buffer passes the limit");
    if (bytes > free_bytes) return nullptr;
    free_bytes -= bytes;
    return sizes_.emplace(ForwardingPort::create_buffer(bytes), bytes).first->first;
  }

  webgpu::Pipeline* create_pipeline(const webgpu::Source& given) override {
    webgpu::Source source = given;
    source.wgsl = rewrite_shader(given.wgsl);
    return ForwardingPort::create_pipeline(source);
  }

  webgpu::BindGroup* create_bind_group(std::span<const webgpu::BufferRange> ranges) override {
    for (const webgpu::BufferRange& range : ranges) {
      if (range.bytes > info_.limits.max_binding_bytes) {
        throw DeviceError("a binding passes the limit");
      }
    }
    return ForwardingPort::create_bind_group(ranges);
  }

  using ForwardingPort::destroy;
  void destroy(webgpu::Buffer* buffer) override {
    free_bytes += sizes_.extract(buffer).mapped();
    ForwardingPort::destroy(buffer);
  }

  void submit(std::span<const webgpu::Dispatch> dispatches, std::span<const std::byte> parameters,
              webgpu::Buffer* times) override {
    for (const webgpu::Dispatch& dispatch : dispatches) {
      if (std::cmp_greater(dispatch.grid[0], info_.limits.max_workgroups_per_dimension)) {
        throw DeviceError("a grid is too wide");
      }
    }
    ForwardingPort::submit(dispatches, parameters, times);
  }

 private:
  DeviceInfo info_;
  std::map<webgpu::Buffer*, int64_t> sizes_;
};

}  // namespace wgt::test
