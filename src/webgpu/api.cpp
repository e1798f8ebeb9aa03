#include "webgpu/api.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "core/text.hpp"
#include "webgpu/dawn.hpp"
#include "webgpu/port.hpp"
#include "wgtensor/error.hpp"

namespace wgt::webgpu {
namespace {

std::string& chosen_library() {
  static std::string path;
  return path;
}

std::string bundled_library() {
  if (!chosen_library().empty()) return chosen_library();
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&api), &self);
  const std::string path = self.dli_fname;
  return path.substr(0, path.rfind('/') + 1) + WGTENSOR_BUNDLED_WEBGPU;
}

Api load(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return {.failure = dlerror()};
  Api loaded;
#define WGT_LOAD(name) \
  loaded.name = reinterpret_cast<decltype(loaded.name)>(dlsym(library, "wgpu" #name));
#define WGT_REQUIRE(name) \
  WGT_LOAD(name)          \
  if (loaded.name == nullptr) return {.failure = text("{} has no wgpu" #name, path)};
  WGT_STANDARD_CALLS(WGT_REQUIRE)
  WGT_WGPU_NATIVE_CALLS(WGT_LOAD)
#undef WGT_REQUIRE
#undef WGT_LOAD
  // Earlier headers have the same names but other structures and values, and lack this call.
  if (dlsym(library, "wgpuGetInstanceLimits") == nullptr) {
    return {.failure = text("{} predates the stable webgpu.h; use wgpu-native 29 or later", path)};
  }

  // OpenGL would list each GPU a second time, with weaker compute support.
  WGPUInstanceExtras extras{};
  extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
  extras.backends = WGPUInstanceBackend_Primary;
  WGPUInstanceDescriptor descriptor{};
  if (loaded.InstanceEnumerateAdapters != nullptr) descriptor.nextInChain = &extras.chain;
  loaded.is_dawn = dlsym(library, "wgpuDeviceTick") != nullptr;
  if (loaded.is_dawn) descriptor.nextInChain = dawn::toggles();
  loaded.instance = loaded.CreateInstance(&descriptor);
  if (loaded.instance == nullptr) loaded.failure = text("{} could not start", path);
  return loaded;
}

}  // namespace

void set_library(std::string path) { chosen_library() = std::move(path); }

const Api& api() {
  static const Api* const loaded = [] {
    const char* named = std::getenv("WGTENSOR_WEBGPU");
    const bool is_named = named != nullptr && *named != '\0';
    Api result = load(is_named ? named : bundled_library());
    if (is_named && result.instance == nullptr) {
      throw DeviceError(text("WGTENSOR_WEBGPU: {}", result.failure));
    }
    return new Api(std::move(result));  // Never freed: arrays may outlive static destructors.
  }();
  return *loaded;
}

}  // namespace wgt::webgpu
