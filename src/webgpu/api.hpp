#pragma once

#include <wgpu.h>

#include <memory>
#include <string>
#include <string_view>

// clang-format off
#define WGT_STANDARD_CALLS(X) \
  X(AdapterGetInfo) X(AdapterGetLimits) X(AdapterHasFeature) X(AdapterInfoFreeMembers) \
  X(AdapterRequestDevice) X(BindGroupLayoutRelease) X(BindGroupRelease) X(BufferDestroy) \
  X(BufferGetConstMappedRange) X(BufferGetMappedRange) X(BufferMapAsync) X(BufferRelease) \
  X(BufferUnmap) X(CommandBufferRelease) X(CommandEncoderBeginComputePass) \
  X(CommandEncoderCopyBufferToBuffer) X(CommandEncoderFinish) X(CommandEncoderRelease) \
  X(ComputePassEncoderDispatchWorkgroups) X(ComputePassEncoderEnd) X(ComputePassEncoderRelease) \
  X(ComputePassEncoderSetBindGroup) X(ComputePassEncoderSetPipeline) X(ComputePipelineRelease) \
  X(CreateInstance) X(DeviceCreateBindGroup) X(DeviceCreateBindGroupLayout) X(DeviceCreateBuffer) \
  X(DeviceCreateCommandEncoder) X(DeviceCreateComputePipeline) X(DeviceCreatePipelineLayout) \
  X(DeviceCreateShaderModule) X(DeviceGetQueue) X(DeviceRelease) X(InstanceProcessEvents) \
  X(InstanceRequestAdapter) X(PipelineLayoutRelease) X(QueueOnSubmittedWorkDone) X(QueueRelease) \
  X(QueueSubmit) X(QueueWriteBuffer) X(ShaderModuleRelease) X(AdapterRelease) \
  X(CommandEncoderResolveQuerySet) X(DeviceCreateQuerySet) X(QuerySetRelease) X(DeviceDestroy)

#define WGT_WGPU_NATIVE_CALLS(X) \
  X(DeviceCreateShaderModuleTrusted) X(InstanceEnumerateAdapters) X(QueueGetTimestampPeriod)
// clang-format on

namespace wgt::webgpu {

/// The calls of a WebGPU implementation that was loaded at run time, and its one instance.
struct Api {
#define WGT_DECLARE(name) \
  decltype(&wgpu##name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  WGT_STANDARD_CALLS(WGT_DECLARE)
  WGT_WGPU_NATIVE_CALLS(WGT_DECLARE)  // Null on other implementations
#undef WGT_DECLARE

  bool is_dawn = false;
  WGPUInstance instance = nullptr;
  std::string failure;  ///< Why there is no instance
};

/// Loads the library that `WGTENSOR_WEBGPU` names, or else the wgpu-native beside this one.
/// Throws `DeviceError` if a named one cannot be used.
const Api& api();

/// Owns a reference to a WebGPU object.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, void (*)(Handle)>;

inline std::string text_of(WGPUStringView view) {
  if (view.data == nullptr) return {};
  return view.length == WGPU_STRLEN ? std::string(view.data) : std::string(view.data, view.length);
}

inline WGPUStringView view_of(std::string_view text) { return {text.data(), text.size()}; }

}  // namespace wgt::webgpu
