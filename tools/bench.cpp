#include "bench.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <wgtensor/wgtensor.hpp>

namespace wgt::tools {
namespace {

constexpr int batches = 7;
constexpr double batch_milliseconds = 25;

std::string describe(const std::vector<Shape>& shapes) {
  std::string description;
  for (size_t i = 0; i < shapes.size(); ++i) {
    const Shape& shape = shapes[i];
    if (i > 0 && shape == shapes[i - 1]) continue;
    if (i > 0) description += ", ";
    if (shape.size() > 6) return std::to_string(shape[0]) + "^" + std::to_string(shape.size());
    for (int axis = 0; axis < shape.size(); ++axis) {
      description += (axis > 0 ? "x" : "") + std::to_string(shape[axis]);
    }
  }
  return description;
}

Inputs make_inputs(const BenchCase& bench_case, Device device) {
  random::Generator generator(1, device);
  Inputs inputs;
  for (const Shape& shape : bench_case.shapes) {
    inputs.push_back(astype(generator.uniform(shape) * 2 - 1, bench_case.dtype));
  }
  eval(inputs);
  return inputs;
}

bool matches_host(const BenchCase& bench_case, const Inputs& inputs, const Array& result) {
  Inputs samples;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Indices part =
        i < bench_case.sampled_inputs.size() ? bench_case.sampled_inputs[i] : Indices{};
    samples.push_back(inputs[i].at(part).to_device(Device::host()));
  }
  const Array expected = astype(bench_case.run(samples), float32);
  const Array found =
      astype(result.at(bench_case.sampled_result).to_device(Device::host()), float32);
  const double tolerance = bench_case.exact ? 0 : bench_case.dtype == float16 ? 2e-3 : 2e-5;
  return found.shape() == expected.shape() &&
         all(abs(found - expected) <= max(abs(expected)) * tolerance).item<bool>();
}

using Clock = std::chrono::steady_clock;

/// The median over batches that queue many calls and wait once.
double time_calls(Device device, Clock::time_point idle_since, const std::function<void()>& call) {
  const auto time_batch = [&](int calls) {
    const auto start = Clock::now();
    for (int i = 0; i < calls; ++i) call();
    device.synchronize();
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count() / calls;
  };
  // A GPU lowers its clocks while the host checks a result, and takes about as long to raise them.
  const auto warm_at =
      Clock::now() + std::min<Clock::duration>(Clock::now() - idle_since, std::chrono::seconds(2));
  int calls = 1;
  time_batch(calls);
  while (time_batch(calls) * calls < batch_milliseconds) calls *= 2;
  while (Clock::now() < warm_at) time_batch(calls);
  std::array<double, batches> times{};
  for (double& time : times) time = time_batch(calls);
  std::ranges::sort(times);
  return times[batches / 2];
}

void measure_transfer(Work work, const Array& x, Timing& timing) {
  std::vector<float> elements = x.to_vector<float>();
  const auto send = [&] { return asarray(elements, x.shape(), Order::row_major, x.device()); };
  if (!all(send() == x)) timing.failure = "the data changed on its way";
  timing.bytes = static_cast<double>(x.nbytes());
  timing.milliseconds = time_calls(x.device(), Clock::now(), [&] {
    if (work == Work::upload) {
      send();
    } else {
      x.download(std::as_writable_bytes(std::span(elements)));
    }
  });
}

void measure_compute(const BenchCase& bench_case, const Inputs& inputs, Timing& timing) {
  const ExactScope mode(bench_case.exact);
  const Array result = bench_case.run(inputs);
  eval(result);
  const auto idle_since = Clock::now();
  if (!matches_host(bench_case, inputs, result)) {
    timing.failure = "the result differs from the host's";
  }
  timing.bytes = static_cast<double>(result.nbytes());
  for (const Array& input : inputs) timing.bytes += static_cast<double>(input.nbytes());
  if (bench_case.is_product) {
    timing.flops = 2 * static_cast<double>(result.size() * inputs[0].shape().back());
  }
  timing.milliseconds =
      time_calls(inputs[0].device(), idle_since, [&] { eval(bench_case.run(inputs)); });
}

}  // namespace

Timing measure(const BenchCase& bench_case, Device device) {
  Timing timing{.name = bench_case.name, .shape = describe(bench_case.shapes)};
  try {
    const Inputs inputs = make_inputs(bench_case, device);
    if (bench_case.work == Work::compute) {
      measure_compute(bench_case, inputs, timing);
    } else {
      measure_transfer(bench_case.work, inputs[0], timing);
    }
  } catch (const Error& error) {
    timing.failure = error.what();
  }
  return timing;
}

}  // namespace wgt::tools
