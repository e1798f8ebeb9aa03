#include <algorithm>

#include "webgpu/dawn.hpp"
#include "webgpu/native_port.hpp"

namespace wgt::webgpu {
namespace {

struct Adapters {
  std::vector<WGPUAdapter> handles;
  std::vector<DeviceInfo> infos;
};

std::vector<WGPUAdapter> find_handles() {
  std::vector<WGPUAdapter> handles;
  if (api().instance == nullptr) return handles;
  if (api().InstanceEnumerateAdapters != nullptr) {
    handles.resize(api().InstanceEnumerateAdapters(api().instance, nullptr, nullptr));
    api().InstanceEnumerateAdapters(api().instance, nullptr, handles.data());
    return handles;
  }
  // The standard has no list; it offers the best adapter.
  const WGPURequestAdapterOptions options{.nextInChain = api().is_dawn ? dawn::toggles() : nullptr,
                                          .powerPreference = WGPUPowerPreference_HighPerformance};
  const auto receive = [](WGPURequestAdapterStatus, WGPUAdapter adapter, WGPUStringView, void* list,
                          void*) {
    static_cast<std::vector<WGPUAdapter>*>(list)->push_back(adapter);
  };
  api().InstanceRequestAdapter(
      api().instance, &options,
      {.mode = WGPUCallbackMode_AllowProcessEvents, .callback = receive, .userdata1 = &handles});
  while (handles.empty()) api().InstanceProcessEvents(api().instance);
  std::erase(handles, nullptr);
  return handles;
}

std::string_view name_of(WGPUBackendType backend) {
  switch (backend) {
    case WGPUBackendType_Vulkan: return "Vulkan";
    case WGPUBackendType_Metal: return "Metal";
    case WGPUBackendType_D3D12: return "D3D12";
    default: return "other";
  }
}

DeviceType type_of(WGPUAdapterType type) {
  switch (type) {
    case WGPUAdapterType_DiscreteGPU: return DeviceType::discrete;
    case WGPUAdapterType_IntegratedGPU: return DeviceType::integrated;
    case WGPUAdapterType_CPU: return DeviceType::software;
    default: return DeviceType::other;
  }
}

WGPULimits limits_of(WGPUAdapter adapter) {
  WGPULimits limits{};
  api().AdapterGetLimits(adapter, &limits);
  return limits;
}

struct Feature {
  uint32_t number;
  std::string_view name;  ///< Empty if it is nothing to users
};

std::vector<Feature> features_of(WGPUAdapter adapter) {
  std::vector<Feature> features{{WGPUFeatureName_ShaderF16, "shader-f16"},
                                {WGPUFeatureName_Subgroups, "subgroups"},
                                {WGPUFeatureName_TimestampQuery, "timestamp-query"}};
  if (api().is_dawn) {
    features.insert(features.end(), {{dawn::subgroup_matrix, "subgroup-matrix"},
                                     {dawn::implicit_synchronization, ""}});
  } else if (api().InstanceEnumerateAdapters != nullptr) {
    features[1].number = WGPUNativeFeature_Subgroup;
    features.insert(features.end(), {{WGPUNativeFeature_ShaderF64, "shader-f64"},
                                     {WGPUNativeFeature_ShaderInt64, "shader-int64"}});
  }
  std::erase_if(features, [&](const Feature& feature) {
    return api().AdapterHasFeature(adapter, static_cast<WGPUFeatureName>(feature.number)) == 0;
  });
  return features;
}

DeviceInfo describe(WGPUAdapter adapter) {
  WGPUAdapterInfo given{};
  api().AdapterGetInfo(adapter, &given);
  const WGPULimits limits = limits_of(adapter);
  const auto bytes = [](uint64_t limit) {
    return static_cast<int64_t>(std::min<uint64_t>(limit, INT64_MAX));
  };
  DeviceInfo info{
      .name = text_of(given.device),
      .backend = std::string(name_of(given.backendType)),
      .driver = text_of(given.description),
      .type = type_of(given.adapterType),
      .limits = {.max_buffer_bytes = bytes(limits.maxBufferSize),
                 .max_binding_bytes = bytes(limits.maxStorageBufferBindingSize),
                 .max_storage_buffers = limits.maxStorageBuffersPerShaderStage,
                 .max_workgroup_bytes = limits.maxComputeWorkgroupStorageSize,
                 .max_workgroup_threads = std::min(limits.maxComputeInvocationsPerWorkgroup,
                                                   limits.maxComputeWorkgroupSizeX),
                 .max_workgroups_per_dimension = limits.maxComputeWorkgroupsPerDimension}};
  for (const Feature& feature : features_of(adapter)) {
    if (!feature.name.empty()) info.features.emplace_back(feature.name);
  }
  if (api().is_dawn) info.matrix = dawn::matrix_shape(adapter);
  // Moving a double's bits takes a 64-bit integer.
  info.has_float64 = std::ranges::count(info.features, "shader-f64") +
                         std::ranges::count(info.features, "shader-int64") ==
                     2;
  api().AdapterInfoFreeMembers(given);
  return info;
}

const Adapters& sorted_adapters() {
  static const Adapters* const adapters = [] {
    Adapters found{.handles = find_handles()};
    std::ranges::stable_sort(found.handles, {},
                             [](WGPUAdapter adapter) { return describe(adapter).type; });
    for (WGPUAdapter adapter : found.handles) found.infos.push_back(describe(adapter));
    return new Adapters(std::move(found));  // Never freed, as the implementation is not.
  }();
  return *adapters;
}

}  // namespace

const std::vector<DeviceInfo>& adapters() { return sorted_adapters().infos; }

std::string why_no_adapter() {
  return api().instance == nullptr ? api().failure
                                   : "WebGPU found no Vulkan, Metal or D3D12 driver";
}

std::unique_ptr<Port> open_port(size_t adapter, bool default_limits) {
  // In the standard an adapter opens one device, so each takes a fresh one.
  const std::vector<WGPUAdapter> fresh =
      api().InstanceEnumerateAdapters == nullptr ? find_handles() : std::vector<WGPUAdapter>{};
  const Owned<WGPUAdapter> owned(fresh.empty() ? nullptr : fresh[0], api().AdapterRelease);
  WGPUAdapter handle = owned ? owned.get() : sorted_adapters().handles.at(adapter);
  DeviceInfo info = adapters()[adapter];
  std::vector<WGPUFeatureName> features;
  for (const Feature& feature : features_of(handle)) {
    if (default_limits && !feature.name.empty()) continue;
    features.push_back(static_cast<WGPUFeatureName>(feature.number));
  }
  if (default_limits) {
    info = {.name = info.name, .backend = info.backend, .driver = info.driver, .type = info.type};
  }
  const WGPULimits limits = limits_of(handle);
  return make_native_port(handle, default_limits ? nullptr : &limits, features, std::move(info));
}

}  // namespace wgt::webgpu
