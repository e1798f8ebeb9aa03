#include "report.hpp"

#include <cstdio>
#include <nlohmann/json.hpp>

#include "accuracy.hpp"
#include "bench/measure.hpp"

namespace wgt::tools {
namespace {

using bench::Case;
using bench::Timing;
using Json = nlohmann::ordered_json;

Json to_json(const DeviceInfo& info) {
  Json json{{"name", info.name},
            {"backend", info.backend},
            {"driver", info.driver},
            {"type", to_string(info.type)},
            {"has_float64", info.has_float64},
            {"features", info.features}};
  if (info.type == DeviceType::host) return json;
  const Limits& limits = info.limits;
  json["limits"] = {{"max_buffer_bytes", limits.max_buffer_bytes},
                    {"max_binding_bytes", limits.max_binding_bytes},
                    {"max_storage_buffers", limits.max_storage_buffers},
                    {"max_workgroup_bytes", limits.max_workgroup_bytes},
                    {"max_workgroup_threads", limits.max_workgroup_threads},
                    {"max_workgroups_per_dimension", limits.max_workgroups_per_dimension}};
  if (const MatrixShape& matrix = info.matrix; matrix.rows > 0) {
    json["limits"]["matrix_shape"] = {matrix.rows, matrix.columns, matrix.inner};
  }
  return json;
}

void print_json(const Json& json) { std::puts(json.dump(2).c_str()); }

void print_title(const DeviceInfo& info) {
  std::printf("%s (%s, %s) %s\n", info.name.c_str(), info.backend.c_str(),
              std::string(to_string(info.type)).c_str(), info.driver.c_str());
}

std::string describe(const std::vector<bench::Input>& inputs) {
  std::string description;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Shape& shape = inputs[i].shape;
    if (i > 0 && shape == inputs[i - 1].shape) continue;
    for (int axis = 0; axis < shape.size(); ++axis) {
      description += (axis > 0 ? "x" : i > 0 ? ", " : "") + std::to_string(shape[axis]);
    }
  }
  return description;
}

void print_row(const Case& one, const Timing& timing, double copy_rate) {
  std::printf("%-26s %-30s ", one.name.c_str(), describe(one.inputs).c_str());
  if (!timing.failure.empty()) {
    std::printf("FAILED: %s\n", timing.failure.c_str());
  } else if (timing.flops > 0) {
    std::printf("%9.3f %9.2f TFLOP/s\n", timing.milliseconds, timing.teraflops_per_second());
  } else {
    std::printf("%9.3f %9.1f GB/s    %6.0f%%\n", timing.milliseconds, timing.gigabytes_per_second(),
                100 * timing.gigabytes_per_second() / copy_rate);
  }
  std::fflush(stdout);
}

Json to_json(const Dims& dims) { return std::vector(dims.begin(), dims.end()); }

/// With all that another library needs to run the case.
Json to_json(const Case& one, const Timing& timing, double copy_rate) {
  Json json{{"name", one.name},
            {"shape", describe(one.inputs)},
            {"program", one.program},
            {"parameters", to_json(one.parameters)},
            {"correct", timing.failure.empty()}};
  for (const auto& [shape, dtype, limit] : one.inputs) {
    json["inputs"].push_back(
        {{"shape", to_json(shape)}, {"dtype", to_string(dtype)}, {"limit", limit}});
  }
  if (one.target > 0) json["target"] = one.target;
  if (!timing.failure.empty()) {
    json["failure"] = timing.failure;
    return json;
  }
  json.update({{"milliseconds", timing.milliseconds},
               {"bytes", timing.bytes},
               {"flops", timing.flops},
               {"share_of_copy", timing.gigabytes_per_second() / copy_rate},
               {"scratch_bytes", timing.scratch_bytes},
               {"positions", timing.positions},
               {"samples", timing.samples},
               {"kernels", timing.profile.table()}});
  return json;
}

}  // namespace

void report_devices(Format format) {
  Json list = Json::array();
  for (const DeviceInfo& info : devices()) {
    list.push_back(to_json(info));
    if (format == Format::json) continue;
    std::printf("%zu: ", list.size() - 1);
    print_title(info);
    if (info.type == DeviceType::host) continue;
    std::printf("   %-30s", "features");
    for (const std::string& feature : info.features) std::printf(" %s", feature.c_str());
    std::printf("\n");
    for (const auto& [name, value] : list.back()["limits"].items()) {
      std::printf("   %-30s %s\n", name.c_str(), value.dump().c_str());
    }
  }
  if (format == Format::json) print_json(list);
}

bool report_speed(Device device, const bench::Options& options, Format format) {
  const std::vector<Case> cases = select_cases(options, device.info());
  if (format == Format::table) {
    print_title(device.info());
    if (options.suite == "sweep") std::printf("seed %s\n", std::to_string(options.seed).c_str());
    std::printf("%-26s %-30s %9s %9s %15s\n", "case", "shape", "ms", "rate", "of a copy");
  }
  Json rows = Json::array();
  bool passed = true;
  double copy_rate = 0;
  for (const Case& one : cases) {
    const Timing timing = measure(one, device, options.runs_once);
    if (rows.empty()) copy_rate = timing.gigabytes_per_second();
    passed = passed && timing.failure.empty();
    rows.push_back(to_json(one, timing, copy_rate));
    if (format == Format::json) continue;
    print_row(one, timing, copy_rate);
    if (options.shows_kernels) std::puts(timing.profile.table().c_str());
  }
  if (format == Format::json) {
    print_json({{"device", to_json(device.info())}, {"seed", options.seed}, {"cases", rows}});
  }
  return passed;
}

bool report_accuracy(Device device, int64_t samples, Format format) {
  if (format == Format::table) {
    print_title(device.info());
    std::printf("%-24s %9s  %s\n", "function", "worst ULP", "at");
  }
  Json rows = Json::array();
  bool passed = true;
  for (const MathFunction& function : math_functions(device)) {
    const WorstError worst = worst_error(function, device, samples);
    passed = passed && worst.ulps <= function.bound;
    const std::string name = function.name + std::string(", ") +
                             std::string(function.exact ? "exact" : to_string(function.dtype));
    Json arguments{worst.a};
    if (function.pairing != Pairing::none) arguments.push_back(worst.b);
    rows.push_back({{"name", name}, {"worst_ulps", worst.ulps}, {"at", arguments}});
    if (format == Format::table) {
      std::printf("%-24s %9.2f  %s\n", name.c_str(), worst.ulps, arguments.dump().c_str());
    }
  }
  if (format == Format::json) {
    print_json({{"device", to_json(device.info())}, {"samples", samples}, {"functions", rows}});
  }
  return passed;
}

}  // namespace wgt::tools
