#include "port.hpp"

#include <algorithm>

using wgt::webgpu::BindGroup;
using wgt::webgpu::Buffer;
using wgt::webgpu::BufferRange;
using wgt::webgpu::Dispatch;
using wgt::webgpu::Pipeline;
using wgt::webgpu::Port;
using wgt::webgpu::Source;

// Sizes cross as doubles, which unlike 64-bit integers are plain numbers to JavaScript.
WGT_IMPORT("createBuffer") void web_create_buffer(Buffer* buffer, double bytes);
WGT_IMPORT("createPipeline")
void web_create_pipeline(Pipeline* pipeline, const char* wgsl, size_t length, int outputs,
                         int inputs);
WGT_IMPORT("createBindGroup")
void web_create_bind_group(BindGroup* group, const double* ranges, size_t count);
WGT_IMPORT("destroyBuffer") void web_destroy_buffer(Buffer* buffer);
WGT_IMPORT("destroyPipeline") void web_destroy_pipeline(Pipeline* pipeline);
WGT_IMPORT("destroyBindGroup") void web_destroy_bind_group(BindGroup* group);
WGT_IMPORT("submit")
void web_submit(const Dispatch* dispatches, size_t count, const std::byte* parameters, size_t bytes,
                Buffer* times);
WGT_IMPORT("write")
void web_write(Buffer* buffer, double offset, const std::byte* source, size_t bytes);
WGT_IMPORT("read")
void web_read(Buffer* buffer, double offset, std::byte* destination, size_t bytes,
              Port::Completion* done);

WGT_EXPORT("finishRead") void finish_read(Port::Completion* done, bool succeeded) noexcept {
  const std::unique_ptr<Port::Completion> owned(done);
  (*owned)(succeeded ? nullptr : std::make_exception_ptr(wgt::js::FailedRead()));
}

namespace wgt {
namespace {

static_assert(sizeof(Dispatch) == 6 * sizeof(uint32_t), "dispatches.ts reads six words");

struct Adapter {
  std::vector<DeviceInfo> list;
  std::string why_none;
} adapter;

// Nothing can wait here, and nothing needs to: the executor keeps all calls in order.
class WebPort final : public Port {
 public:
  const DeviceInfo& info() const override { return adapter.list[0]; }

  Buffer* create_buffer(int64_t bytes) override {
    auto* buffer = js::new_handle<Buffer>();
    web_create_buffer(buffer, static_cast<double>(bytes));
    return buffer;
  }

  Pipeline* create_pipeline(const Source& source) override {
    auto* pipeline = js::new_handle<Pipeline>();
    web_create_pipeline(pipeline, source.wgsl.data(), source.wgsl.size(), source.outputs,
                        source.inputs);
    return pipeline;
  }

  BindGroup* create_bind_group(std::span<const BufferRange> ranges) override {
    std::vector<double> numbers;
    for (const auto& [buffer, offset, bytes] : ranges) {
      numbers.insert(numbers.end(), {static_cast<double>(reinterpret_cast<uintptr_t>(buffer)),
                                     static_cast<double>(offset), static_cast<double>(bytes)});
    }
    auto* group = js::new_handle<BindGroup>();
    web_create_bind_group(group, numbers.data(), ranges.size());
    return group;
  }

  void destroy(Buffer* buffer) override { web_destroy_buffer(buffer); }
  void destroy(Pipeline* pipeline) override { web_destroy_pipeline(pipeline); }
  void destroy(BindGroup* group) override { web_destroy_bind_group(group); }

  void submit(std::span<const Dispatch> dispatches, std::span<const std::byte> parameters,
              Buffer* times) override {
    web_submit(dispatches.data(), dispatches.size(), parameters.data(), parameters.size(), times);
  }

  double tick_seconds() const override {
    return std::ranges::count(info().features, "timestamp-query") > 0 ? 1e-9 : 0;
  }

  void write(Buffer* buffer, int64_t offset, std::span<const std::byte> bytes) override {
    web_write(buffer, static_cast<double>(offset), bytes.data(), bytes.size());
  }

  void read(Buffer* buffer, int64_t offset, std::span<std::byte> destination,
            Completion done) override {
    web_read(buffer, static_cast<double>(offset), destination.data(), destination.size(),
             new Completion(std::move(done)));
  }

  void poll(bool /*wait*/) override {}
  std::function<bool()> fence() override {
    return [] { return true; };
  }
  bool is_backed_up() const override { return false; }
  void release_caches() override {}

  // JavaScript ends the whole module instead.
  void close() override {}
  bool is_lost() override { return false; }
};

}  // namespace

void js::set_adapter(std::optional<DeviceInfo> info, std::string why_none) {
  if (info) adapter.list = {std::move(*info)};
  adapter.why_none = std::move(why_none);
}

const std::vector<DeviceInfo>& webgpu::adapters() { return adapter.list; }
std::string webgpu::why_no_adapter() { return adapter.why_none; }

std::unique_ptr<Port> webgpu::open_port(size_t /*adapter*/, bool /*default_limits*/) {
  return std::make_unique<WebPort>();
}

}  // namespace wgt
