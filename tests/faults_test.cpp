// A workload meets a failure of its n-th allocation, compile, submit or map, for every n.

#include <map>

#include "device/context.hpp"
#include "forwarding_port.hpp"
#include "gpu/backend.hpp"
#include "support.hpp"

namespace wgt::test {
namespace {

enum class Call : uint8_t { allocation, compile, submit, map };

struct Ledger {
  Call failing;
  int calls_left;
  int64_t open_objects = 0;

  /// The pool tries twice, so an allocation fails twice.
  bool fails(Call call) {
    if (call != failing) return false;
    --calls_left;
    return calls_left == -1 || (call == Call::allocation && calls_left == -2);
  }
};

/// All runs share one real device and its pipelines, since compiling would take most of the time.
class FaultyPort final : public ForwardingPort {
 public:
  explicit FaultyPort(Ledger& ledger) : ForwardingPort(shared().port), ledger_(ledger) {}

  webgpu::Buffer* create_buffer(int64_t bytes) override {
    return ledger_.fails(Call::allocation) ? nullptr : opened(ForwardingPort::create_buffer(bytes));
  }

  webgpu::Pipeline* create_pipeline(const webgpu::Source& source) override {
    if (ledger_.fails(Call::compile)) throw DeviceError("injected");
    webgpu::Pipeline*& pipeline = shared().pipelines[source.wgsl];
    if (pipeline == nullptr) pipeline = ForwardingPort::create_pipeline(source);
    return opened(pipeline);
  }

  webgpu::BindGroup* create_bind_group(std::span<const webgpu::BufferRange> ranges) override {
    return opened(ForwardingPort::create_bind_group(ranges));
  }

  void destroy(webgpu::Buffer* buffer) override { ForwardingPort::destroy(closed(buffer)); }
  void destroy(webgpu::Pipeline* pipeline) override { closed(pipeline); }
  void destroy(webgpu::BindGroup* group) override { ForwardingPort::destroy(closed(group)); }

  void submit(std::span<const webgpu::Dispatch> dispatches, std::span<const std::byte> parameters,
              webgpu::Buffer* times) override {
    if (ledger_.fails(Call::submit)) throw DeviceError("injected");
    ForwardingPort::submit(dispatches, parameters, times);
  }

  void read(webgpu::Buffer* buffer, int64_t offset, std::span<std::byte> destination,
            Completion done) override {
    if (ledger_.fails(Call::map)) {
      done = [real = std::move(done)](const std::exception_ptr&) {
        real(std::make_exception_ptr(DeviceError("injected")));
      };
    }
    ForwardingPort::read(buffer, offset, destination, std::move(done));
  }

 private:
  struct Shared {
    std::shared_ptr<Port> port = webgpu::open_port(0, true);
    std::map<std::string, webgpu::Pipeline*> pipelines;
  };

  static Shared& shared() {
    static auto* const instance = new Shared;
    return *instance;
  }

  template <class Object>
  Object* opened(Object* object) {
    ++ledger_.open_objects;
    return object;
  }

  template <class Object>
  Object* closed(Object* object) {
    --ledger_.open_objects;
    return object;
  }

  Ledger& ledger_;
};

/// A step that fails is tried again, so the answer is right only if the failure changed nothing.
std::vector<float> run_workload(Device device, int& failures) {
  Arrays x;
  std::vector<float> answer;
  const auto keep = [&](const Array& result) {
    for (const float number : result.to_vector<float>()) answer.push_back(number);
  };
  const auto whole = [&](const Shape& shape) {
    return astype(noise(shape, int8, 1, device), float32);
  };
  const Function update = compile([](const Arrays& given) {
    given[0] += 1;
    given[1][0] = sum(matmul(given[0], given[1]), 0);
    return Arrays{max(given[1], 1)};
  });
  const std::vector<std::function<void()>> steps{
      [&] { x = {whole({30, 40}), whole({40, 70}), noise(9000, int32, 2, device)}; },
      [&] { eval(x); },
      [&] { x.push_back(x[0] * 2); },
      [&] { x[0][Slice{3, 9}] += 5; },
      [&] { keep(astype(sort(cumulative_sum(x[2], 0, int32))[Slice{0, 50}], float32)); },
      [&] { scatter_add(x[1], {asarray({1, 7, 1}, int32, device)}, 3); },
      [&] { x.push_back(update({x[0], x[1]})[0]); },
      [&] { x.push_back(update({x[0], x[1]})[0]); },
      [&] {
        keep(grad([&](const Arrays& w) { return sum(relu(matmul(x[0], w[0]))); })({x[1]})[0]);
      },
      [&] { keep(gather(x[3], {x[3] > 50})); },
      [&] { keep(concat({reshape(x[0], -1), reshape(x[1], -1), x[4], x[5]})); },
  };
  for (const auto& step : steps) {
    try {
      step();
    } catch (const Error&) {
      ++failures;
      step();
    }
  }
  return answer;
}

using Faults = testing::TestWithParam<Call>;
INSTANTIATE_TEST_SUITE_P(, Faults,
                         testing::Values(Call::allocation, Call::compile, Call::submit, Call::map));

TEST_P(Faults, EndInTheRightAnswerOrATypedErrorAndLeakNothing) {
  int failures = 0;
  const std::vector<float> expected = run_workload(Device::host(), failures);
  int spared = 0;
  for (bool has_struck = true; has_struck; ++spared) {
    SCOPED_TRACE(spared);
    Ledger ledger{GetParam(), spared};
    {
      device::Context context(gpu::make_backend(std::make_unique<FaultyPort>(ledger)));
      const Device device(context);
      try {
        EXPECT_EQ(run_workload(device, failures), expected);
        EXPECT_FALSE(device.is_lost());
        device.synchronize();
        EXPECT_EQ(device.counters().live_bytes, 0);
      } catch (const DeviceError& error) {
        EXPECT_TRUE(GetParam() == Call::submit && device.is_lost()) << error.what();
        EXPECT_ERROR(DeviceError, device.synchronize(), "injected");
      }
    }
    EXPECT_EQ(ledger.open_objects, 0);
    has_struck = ledger.calls_left < 0;
  }
  EXPECT_GE(spared, 5);
  EXPECT_EQ(failures, spared - 1) << "each fault is reported once";
}

}  // namespace
}  // namespace wgt::test
