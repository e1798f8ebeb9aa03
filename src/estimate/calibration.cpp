#include "estimate/calibration.hpp"

#include <algorithm>

#include <cmath>
#include <map>
#include <mutex>

#include "core/shape.hpp"
#include "core/text.hpp"
#include "device/process.hpp"
#include "ops/catalog.hpp"
#include "wgtensor/wgtensor.hpp"

namespace wgt {
namespace estimation {
namespace {

/// A run that would take this much longer than the least one is not made.
constexpr double patience_seconds = 0.06;
constexpr int64_t largest_input_bytes = int64_t{64} << 20;

int64_t side_at(int level) { return int64_t{16} << 2 * level; }

double elements(const Shape& shape) { return static_cast<double>(element_count(shape)); }

double comparisons(const Shape& shape) {
  return elements(shape) * std::log2(shape.empty() ? 2.0 : static_cast<double>(shape.back()) + 1);
}

struct Operation {
  std::function<Array(const Array&, const Array&)> run;
  int inputs = 1;
  double (*work)(const Shape&) = elements;
};

Operation find_operation(std::string_view name) {
  using X = const Array&;
  for (const ops::UnaryFunction& row : ops::unary_functions) {
    if (name == row.name) return {[&row](X x, X) { return row.function(x); }};
  }
  for (const ops::BinaryFunction& row : ops::binary_functions) {
    if (name == row.name) return {row.function, 2};
  }
  if (name == "matmul") return {matmul, 2};
  if (name == "sum") return {[](X x, X) { return sum(x, -1); }};
  if (name == "max") return {[](X x, X) { return max(x, -1); }};
  if (name == "softmax") return {[](X x, X) { return softmax(x); }};
  if (name == "cumulative_sum") return {[](X x, X) { return cumulative_sum(x, -1); }};
  if (name == "transpose") return {[](X x, X) { return copy(x.T()); }};
  if (name == "sort") return {[](X x, X) { return sort(x); }, 1, comparisons};
  throw ValueError(text(R"(estimate: "{}" is not an elementwise function, matmul, sum, max, )"
                        "softmax, cumulative_sum, transpose or sort",
                        name));
}

Curve* remembered(Device device, std::string_view operation, Dtype dtype) {
  static auto* const curves = new std::map<std::pair<const void*, std::string>, Curve>;
  return &(*curves)[{&device.context(), text("{} {}", operation, dtype)}];
}

Array sample(int64_t side, Dtype dtype, Device device, uint64_t seed) {
  const ExactScope any_mode(false);
  const Array x = astype(random::Generator(seed, device).uniform({side, side}) * 8, dtype);
  eval(x);
  return x;
}

Stopwatch time_operation(const Operation& operation, int64_t side, Dtype dtype, Device device) {
  const Array x = sample(side, dtype, device, 0);
  const Array y = operation.inputs > 1 ? sample(side, dtype, device, 1) : x;
  return {[=] { eval(operation.run(x, y)); }, true};
}

Stopwatch time_upload(int64_t side, Device device) {
  return {[data = std::vector<float>(side * side, 1), device] { asarray(data, device); }, true};
}

Stopwatch time_download(int64_t side, Device device) {
  return {[x = sample(side, float32, device, 0)] { x.download_async([](const auto&...) {}); },
          false};
}

}  // namespace

Calibration::Calibration(std::string_view name, const Shape& shape, Dtype dtype, Device device) {
  check_shape("estimate", shape);
  if (device.info().type == DeviceType::host) {
    throw DeviceError("estimate: it compares a GPU with the host, but the device is the host");
  }
  const Operation operation = find_operation(name);
  const bool is_product = name == "matmul";
  if (is_product && shape.size() != 3) {
    throw ShapeError(text("estimate: matmul takes (rows, inner, columns), not {}", shape));
  }
  const Array x = zeros(is_product ? slice_of(shape, 0, 2) : shape, dtype, device);
  const Array y = zeros(is_product ? slice_of(shape, 1, 3) : shape, dtype, device);
  const auto read = static_cast<double>(operation.run(x, y).nbytes());
  const auto sent = static_cast<double>(x.nbytes() + (operation.inputs - 1) * y.nbytes());

  const auto work_of = [=](int64_t side) {
    return operation.work(Shape::filled(is_product ? 3 : 2, side));
  };
  // The device goes first, since it lowers its clocks while the host works.
  for (const Device place : {device, Device::host()}) {
    series_.push_back(
        {remembered(place, name, dtype), operation.work(shape), itemsize(dtype), work_of,
         [=](int64_t side) { return time_operation(operation, side, dtype, place); }});
  }
  const auto bytes_of = [](int64_t side) { return elements({side, side}) * sizeof(float); };
  series_.push_back({remembered(device, "upload", float32), sent, sizeof(float), bytes_of,
                     [=](int64_t side) { return time_upload(side, device); }});
  series_.push_back({remembered(device, "download", float32), read, sizeof(float), bytes_of,
                     [=](int64_t side) { return time_download(side, device); }});
}

bool Calibration::advance() {
  return std::ranges::any_of(series_, [&](const Series& series) { return extend(series); });
}

bool Calibration::extend(const Series& series) {
  Curve& curve = *series.curve;
  while (!curve.covers(series.wanted_work)) {
    const int64_t side = side_at(curve.size());
    const double work = series.work_of(side);
    // Two points tell the fixed cost from the rest.
    const bool is_slow =
        curve.size() > 1 && curve.seconds_for(work) - curve.seconds_for(0) > patience_seconds;
    if (is_slow || side * side * series.item_bytes > largest_input_bytes) break;
    if (!running_) running_ = series.prepare(side);
    if (running_->advance()) return true;
    curve.add(work, running_->seconds());
    running_.reset();
  }
  return false;
}

Estimate Calibration::result() const {
  const auto seconds = [&](size_t i) {
    return series_[i].curve->seconds_for(series_[i].wanted_work);
  };
  return {.host = seconds(1),
          .gpu = seconds(0),
          .gpu_with_transfers = seconds(0) + seconds(2) + seconds(3)};
}

}  // namespace estimation

Estimate estimate(std::string_view operation, const Shape& shape, Dtype dtype, Device device) {
  static std::mutex one_at_a_time;
  const device::MayBlock waiting;
  const std::scoped_lock lock(one_at_a_time);
  estimation::Calibration calibration(operation, shape, dtype, device);
  while (calibration.advance()) device.synchronize();
  return calibration.result();
}

}  // namespace wgt
