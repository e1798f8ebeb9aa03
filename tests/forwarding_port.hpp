#pragma once

#include "webgpu/port.hpp"

namespace wgt::test {

/// Passes every call to a real port. A test overrides some.
class ForwardingPort : public webgpu::Port {
 public:
  explicit ForwardingPort(std::shared_ptr<Port> real) : real_(std::move(real)) {}

  const DeviceInfo& info() const override { return real_->info(); }
  webgpu::Buffer* create_buffer(int64_t bytes) override { return real_->create_buffer(bytes); }

  webgpu::Pipeline* create_pipeline(const webgpu::Source& source) override {
    return real_->create_pipeline(source);
  }

  webgpu::BindGroup* create_bind_group(std::span<const webgpu::BufferRange> ranges) override {
    return real_->create_bind_group(ranges);
  }

  void destroy(webgpu::Buffer* buffer) override { real_->destroy(buffer); }
  void destroy(webgpu::Pipeline* pipeline) override { real_->destroy(pipeline); }
  void destroy(webgpu::BindGroup* group) override { real_->destroy(group); }

  void submit(std::span<const webgpu::Dispatch> dispatches, std::span<const std::byte> parameters,
              webgpu::Buffer* times) override {
    real_->submit(dispatches, parameters, times);
  }

  void write(webgpu::Buffer* buffer, int64_t offset, std::span<const std::byte> bytes) override {
    real_->write(buffer, offset, bytes);
  }

  void read(webgpu::Buffer* buffer, int64_t offset, std::span<std::byte> destination,
            Completion done) override {
    real_->read(buffer, offset, destination, std::move(done));
  }

  double tick_seconds() const override { return real_->tick_seconds(); }
  void poll(bool wait) override { real_->poll(wait); }
  std::function<bool()> fence() override { return real_->fence(); }
  bool is_backed_up() const override { return real_->is_backed_up(); }
  void release_caches() override { real_->release_caches(); }
  void close() override { real_->close(); }
  bool is_lost() override { return real_->is_lost(); }

 private:
  std::shared_ptr<Port> real_;
};

}  // namespace wgt::test
