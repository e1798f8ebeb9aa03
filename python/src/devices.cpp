#include "bindings.hpp"

namespace wgt::python {
namespace {

void bind_descriptions(nb::module_& module) {
  nb::class_<Limits>(module, "Limits", "The WebGPU limits that kernels are planned for.")
      .def_ro("max_buffer_bytes", &Limits::max_buffer_bytes)
      .def_ro("max_binding_bytes", &Limits::max_binding_bytes)
      .def_ro("max_storage_buffers", &Limits::max_storage_buffers)
      .def_ro("max_workgroup_bytes", &Limits::max_workgroup_bytes)
      .def_ro("max_workgroup_threads", &Limits::max_workgroup_threads)
      .def_ro("max_workgroups_per_dimension", &Limits::max_workgroups_per_dimension);

  nb::class_<DeviceInfo>(module, "DeviceInfo", "What an adapter is and offers.")
      .def_ro("name", &DeviceInfo::name)
      .def_ro("backend", &DeviceInfo::backend)
      .def_ro("driver", &DeviceInfo::driver)
      .def_prop_ro("type", [](const DeviceInfo& info) { return to_string(info.type); })
      .def_ro("has_float64", &DeviceInfo::has_float64)
      .def_ro("features", &DeviceInfo::features)
      .def_ro("limits", &DeviceInfo::limits)
      .def("__repr__", [](const DeviceInfo& info) {
        return nb::str("<{} ({}, {})>").format(info.name, info.backend, to_string(info.type));
      });

  nb::class_<Estimate>(module, "Estimate",
                       "Seconds for one operation, once its kernel is compiled.")
      .def_ro("host", &Estimate::host)
      .def_ro("gpu", &Estimate::gpu)
      .def_ro("gpu_with_transfers", &Estimate::gpu_with_transfers)
      .def("__repr__", [](const Estimate& times) {
        return nb::str("Estimate(host={:.3g}, gpu={:.3g}, gpu_with_transfers={:.3g})")
            .format(times.host, times.gpu, times.gpu_with_transfers);
      });

  nb::class_<Counters>(module, "Counters", "A device's memory, and the work that it has done.")
      .def_ro("live_bytes", &Counters::live_bytes)
      .def_ro("pooled_bytes", &Counters::pooled_bytes)
      .def_ro("peak_bytes", &Counters::peak_bytes)
      .def_ro("dispatches", &Counters::dispatches)
      .def_ro("submits", &Counters::submits)
      .def_ro("compiles", &Counters::compiles)
      .def_ro("plans", &Counters::plans)
      .def("__repr__", [](const Counters& counters) {
        return nb::str(
                   "Counters(live_bytes={}, pooled_bytes={}, peak_bytes={}, dispatches={}, "
                   "submits={}, compiles={}, plans={})")
            .format(counters.live_bytes, counters.pooled_bytes, counters.peak_bytes,
                    counters.dispatches, counters.submits, counters.compiles, counters.plans);
      });
}

void bind_profiles(nb::module_& module) {
  nb::class_<KernelTime>(module, "KernelTime", "One launch of a kernel, by the GPU's own clock.")
      .def_ro("kernel", &KernelTime::kernel)
      .def_ro("operations", &KernelTime::operations)
      .def_ro("shape", &KernelTime::shape)
      .def_ro("bytes", &KernelTime::bytes)
      .def_ro("start", &KernelTime::start)
      .def_ro("seconds", &KernelTime::seconds);

  nb::class_<Profile>(module, "Profile", "The kernels that ran in a `profile` block.")
      .def(nb::init<>())
      .def_rw("kernels", &Profile::kernels)
      .def("__str__", &Profile::table)
      .def("table", &Profile::table, "Equal launches added up, with the longest total first.")
      .def("chrome_trace", &Profile::chrome_trace, "JSON for chrome://tracing and Perfetto.");

  using Running = std::optional<Profiler>;
  struct Profiling {
    Running profiler;
  };
  nb::class_<Profiling>(module, "Profiling")
      .def(
          "__init__",
          [](Profiling* self, const Place& device) {
            new (self) Profiling{Profiler(device_at(device))};
          },
          nb::arg().none())
      .def("finish", [](Profiling& self) {
        const Running profiler = std::exchange(self.profiler, {});
        return profiler ? profiler->profile() : Profile();
      });
}

}  // namespace

void bind_devices(nb::module_& module) {
  bind_descriptions(module);
  nb::class_<Device>(module, "Device", "An open device.")
      .def(
          "__init__",
          [](Device* self, std::string_view name, bool default_limits) {
            new (self) Device(Device::open(
                name, default_limits ? LimitsMode::defaults : LimitsMode::environment));
          },
          "name"_a = "gpu", nb::kw_only(), "default_limits"_a = false, Waits(),
          "Opens a position in devices(), a part of an adapter's name, 'gpu' or 'host'.")
      .def("close", &Device::close, Waits(), "Frees all of a GPU's memory, and loses its arrays.")
      .def_prop_ro("is_lost", &Device::is_lost)
      .def_prop_ro("info", &Device::info, nb::rv_policy::copy)
      .def(
          "__eq__",
          [](Device a, nb::handle b) {
            return nb::isinstance<Device>(b) && a == nb::cast<Device>(b);
          },
          nb::arg().none())
      .def("__hash__", [](Device device) { return std::hash<const void*>()(&device.context()); })
      .def("__repr__",
           [](Device device) { return nb::str("Device({!r})").format(device.info().name); })
      .def("__reduce__", [](Device device) -> nb::typed<nb::tuple, nb::any, nb::ellipsis> {
        return nb::make_tuple(nb::type<Device>(), nb::make_tuple(device.info().name));
      });

  bind_profiles(module);
  module.def("devices", &devices, "Every adapter, fastest first, and then the host.");
  module.def("default_device", &default_device, "Where new arrays go.");
  module.def(
      "set_default_device", [](const Place& device) { set_default_device(device_at(device)); },
      "Sets where new arrays go.");
  module.def(
      "synchronize", [](const Place& device) { device_at(device).synchronize(); },
      "device"_a = nb::none(), "Waits for all evaluated work.");
  module.def(
      "memory", [](const Place& device) { return device_at(device).counters(); },
      "device"_a = nb::none(),
      "The live, pooled and peak bytes of a device, and counts of its work.");
  module.def(
      "release_caches", [](const Place& device) { device_at(device).release_caches(); },
      "device"_a = nb::none(), "Frees pooled buffers, plans and pipelines.");
  module.def("eval", [](const Arrays& arrays) { eval(arrays); });
  module.def(
      "set_memory_budget",
      [](int64_t bytes, const Place& device) { device_at(device).set_memory_budget(bytes); },
      "bytes"_a, "device"_a = nb::none(),
      "Makes work that would take the live bytes past this raise MemoryError.");
  module.def(
      "estimate",
      [](std::string_view operation, const Shape& shape, std::optional<Dtype> dtype,
         const Place& device) {
        return estimate(operation, shape, dtype.value_or(float32), device_at(device));
      },
      "operation"_a, "shape"_a, "dtype"_a = nb::none(), nb::kw_only(), "device"_a = nb::none(),
      "Predicts an operation's time on a GPU and on the host, from short runs on both.");
  module.def("set_webgpu_library", &set_webgpu_library);

  using Scope = std::optional<ExactScope>;
  struct ExactMode {
    Scope scope;
  };
  nb::class_<ExactMode>(module, "ExactMode")
      .def("__init__",
           [](ExactMode* self, bool exact) { new (self) ExactMode{Scope(std::in_place, exact)}; })
      .def("close", [](ExactMode& mode) { mode.scope.reset(); });
  module.def("is_exact", &is_exact, "Whether this thread is in exact mode.");
}

}  // namespace wgt::python
