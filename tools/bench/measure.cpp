#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <wgtensor/wgtensor.hpp>

#include "programs.hpp"

namespace wgt::bench {
namespace {

// Every library's runner has the same.
constexpr int batches = 5;
constexpr double batch_milliseconds = 20;
constexpr double warm_up_milliseconds = 300;  // An idle GPU takes this long to raise its clocks.

constexpr int64_t sample_count = 32;

/// A hash of each position, which every library's runner computes alike.
Array make_input(const Input& input, int64_t index, Device device) {
  const Array positions = arange(count_of(input.shape), int64, device);
  // The numbers must not repeat where an address could wrap.
  Array bits = (astype(positions + (positions >> 32), uint32) + 1009 * index) * 2654435761U;
  bits = ((bits ^ (bits >> 15)) * 2246822519U) >> 8;
  const Array numbers = kind_of(input.dtype) >= Kind::floating ? astype(bits, float32) * 0x1p-23 - 1
                                                               : bits % input.limit;
  Array result = astype(numbers, input.dtype);
  eval(result);
  return reshape(result, input.shape);
}

/// A few indices of each free axis of the array at `place` among the inputs and the result.
Array sample_of(const Array& x, const std::vector<FreeAxis>& free_axes, int place) {
  std::vector<Index> indices(x.ndim(), Slice{});
  for (const FreeAxis& axis : free_axes) {
    if (axis[place] == nowhere) continue;
    indices[axis[place]] = Slice{.step = -(x.shape()[axis[place]] / 3 + 1)};
  }
  return x.at(indices).to_device(Device::host());
}

bool matches_host(const Case& one, const Arrays& inputs, const Array& result) {
  const Program& program = program_of(one);
  const auto free_axes =
      program.free_axes != nullptr ? program.free_axes(one) : std::vector<FreeAxis>{};
  Arrays samples;
  for (int i = 0; i < std::ssize(inputs); ++i) {
    samples.push_back(sample_of(inputs[i], free_axes, i));
  }
  const Array expected = program.run(samples, one.parameters);
  const Array found = sample_of(result, free_axes, static_cast<int>(inputs.size()));
  if (found.shape() != expected.shape()) return false;
  if (one.exact || kind_of(found.dtype()) < Kind::floating) {
    return all(found == expected).item<bool>();
  }
  // The host's running sum of a long vector is the less accurate one.
  const double tolerance = found.dtype() == bfloat16         ? 1e-2
                           : found.dtype() == float16        ? 2e-3
                           : one.program == "cumulative_sum" ? 1e-4
                                                             : 2e-5;
  const Array wide = astype(expected, float32);
  return (max(abs(found - wide)) <= max(abs(wide)) * tolerance).item<bool>();
}

/// The median over batches that queue many calls and wait once.
double time_calls(Device device, bool runs_once, const std::function<void()>& call) {
  using Clock = std::chrono::steady_clock;
  const auto time_batch = [&](int64_t calls) {
    const auto start = Clock::now();
    for (int64_t i = 0; i < calls; ++i) call();
    device.synchronize();
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  };
  if (const double first = time_batch(1); runs_once) return first;
  int64_t calls = 1;
  for (double spent = 0; spent < warm_up_milliseconds;) {
    const double time = time_batch(calls);
    spent += time;
    calls = std::llround(std::ceil(static_cast<double>(calls) * batch_milliseconds / time));
  }
  std::array<double, batches> times{};
  for (double& time : times) time = time_batch(calls) / static_cast<double>(calls);
  std::ranges::sort(times);
  return times[batches / 2];
}

/// Returns what arrived.
Array time_transfer(const Case& one, const Array& x, bool runs_once, Timing& timing) {
  std::vector<float> elements = x.to_vector<float>();
  const auto send = [&] { return asarray(elements, x.shape(), Order::row_major, x.device()); };
  timing.bytes = static_cast<double>(x.nbytes());
  timing.milliseconds = time_calls(x.device(), runs_once, [&] {
    if (one.program == "upload") {
      send();
    } else {
      x.download(std::as_writable_bytes(std::span(elements)));
    }
  });
  return send();
}

Array time_program(const Case& one, const Arrays& inputs, bool runs_once, Timing& timing) {
  const Program& program = program_of(one);
  const Device device = inputs[0].device();
  const auto call = [&] {
    Array result = program.run(inputs, one.parameters);
    eval(result);
    return result;
  };
  device.release_caches();
  {
    const Array result = call();
    timing.scratch_bytes = device.counters().peak_bytes - device.counters().live_bytes;
    timing.flops = program.flops != nullptr ? program.flops(one, result) : 0;
    timing.bytes = static_cast<double>(result.nbytes());
  }
  for (const Array& input : inputs) {
    const bool is_partial = program.first_bytes != nullptr && &input == inputs.data();
    timing.bytes += is_partial ? program.first_bytes(one) : static_cast<double>(input.nbytes());
  }
  timing.milliseconds = time_calls(device, runs_once, call);
  if (std::ranges::count(device.info().features, "timestamp-query") > 0) {
    const Profiler profiler(device);
    call();
    timing.profile = profiler.profile();
  }
  return call();
}

void take_samples(const Array& result, Timing& timing) {
  for (int64_t i = 0; i < sample_count; ++i) {
    timing.positions.push_back((result.size() - 1 + i * 2654435761) % result.size());
  }
  const Array positions =
      asarray(timing.positions, sample_count, Order::row_major, result.device());
  timing.samples = astype(take(result, positions), float64).to_vector<double>();
}

}  // namespace

Timing measure(const Case& one, Device device, bool runs_once) {
  Timing timing;
  try {
    device.release_caches();
    Arrays inputs;
    for (const Input& input : one.inputs) {
      inputs.push_back(make_input(input, std::ssize(inputs), device));
    }
    const Array result = [&] {
      const ExactScope mode(one.exact);
      Array found = one.program.ends_with("load") ? time_transfer(one, inputs[0], runs_once, timing)
                                                  : time_program(one, inputs, runs_once, timing);
      if (!matches_host(one, inputs, found)) timing.failure = "the result differs from the host's";
      return found;
    }();
    take_samples(result, timing);
  } catch (const Error& error) {
    timing.failure = error.what();
  }
  return timing;
}

}  // namespace wgt::bench
