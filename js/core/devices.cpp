#include "estimate/calibration.hpp"
#include "functions.hpp"
#include "ops/exact_check.hpp"
#include "port.hpp"
#include "webgpu/matrices.hpp"
#include "wgtensor/profile.hpp"

namespace wgt::js {
namespace {

/// `limits` are in the order of `Limits`. `matrices` has the members of each `MatrixShape`.
void open_gpu(const std::string& name, const Dims& limits, bool has_timestamps,
              const Dims& matrices) {
  DeviceInfo info{.name = name,
                  .backend = "WebGPU",
                  .limits = {limits[0], limits[1], limits[2], limits[3], limits[4], limits[5]}};
  if (has_timestamps) info.features = {"timestamp-query"};
  for (int i = 0; i < matrices.size(); i += 4) {
    info.matrix = webgpu::better_of(
        info.matrix, {matrices[i], matrices[i + 1], matrices[i + 2], matrices[i + 3]});
  }
  set_adapter(std::move(info), {});
  set_default_device(Device::open("gpu", LimitsMode::adapter));
}

void open_host(const std::string& reason) {
  set_adapter({}, reason);
  set_default_device(Device::host());
}

void write_counters(Writer& result, Device device) {
  const Counters counters = device.counters();
  result.write_list(counters.live_bytes, counters.pooled_bytes, counters.peak_bytes,
                    counters.dispatches, counters.submits, counters.compiles, counters.plans);
}

std::optional<estimation::Calibration> calibration;

/// Gives nothing until the calibration is over.
void advance_estimate(Writer& result) {
  // NOLINTBEGIN(bugprone-unchecked-optional-access): JavaScript starts one before it advances it.
  if (calibration->advance()) {
    result.write(std::nullopt);
    return;
  }
  const Estimate times = std::exchange(calibration, {})->result();
  // NOLINTEND(bugprone-unchecked-optional-access)
  result.write_list(times.host, times.gpu, times.gpu_with_transfers);
}

std::optional<Profiler> profiler;

void finish_profile(Writer& result) {
  const Profile profile = profiler ? profiler->profile() : Profile();
  profiler.reset();
  result.begin_list(2 + profile.kernels.size());
  result.write(profile.table());
  result.write(profile.chrome_trace());
  for (const auto& [kernel, operations, shape, bytes, start, seconds] : profile.kernels) {
    result.write_list(kernel, operations, shape, bytes, start, seconds);
  }
}

/// Returns the mode that it replaces.
bool set_exact(bool exact) {
  static std::optional<ExactScope> scope;
  const bool outer = is_exact();
  scope.emplace(exact);
  return outer;
}

}  // namespace

void define_devices() {
  define("open_gpu", open_gpu);
  define("open_host", open_host);
  define("counters", write_counters);
  define(
      "set_memory_budget", +[](int64_t bytes, Device device) { device.set_memory_budget(bytes); });
  define("release_caches", +[](Device device) { device.release_caches(); });
  define("evaluate", +[](const std::vector<Array>& arrays) { eval(arrays); });
  define("submit", +[](Device device) { device.poll(); });
  define(
      "begin_estimate", +[](std::string_view operation, const Shape& shape, Dtype dtype) {
        calibration.emplace(operation, shape, dtype, default_device());
      });
  define("advance_estimate", advance_estimate);
  define("matrix_probe", +[] { return webgpu::matrix_probe; });
  define("begin_profile", +[] { profiler = Profiler(); });
  define("finish_profile", finish_profile);
  define("prove_exact", ops::prove_exact);
  define("set_exact", set_exact);
  define("is_exact", is_exact);
}

}  // namespace wgt::js
