#include "webgpu/dawn.hpp"

#include <array>
#include <cstdlib>
#include <vector>

#include "webgpu/matrices.hpp"

namespace wgt::webgpu::dawn {
namespace {

struct Toggles {
  WGPUChainedStruct chain{.sType = static_cast<WGPUSType>(0x0005000A)};
  size_t enabled_count;
  const char* const* enabled;
  size_t disabled_count;
  const char* const* disabled;
};

struct MatrixConfigs {
  WGPUChainedStruct chain{.sType = static_cast<WGPUSType>(0x0005003B)};
  size_t count = 0;
  const uint32_t* words = nullptr;  ///< Of each: the two component types, then M, N and K
};

constexpr uint32_t f32_component = 1;
constexpr uint32_t f16_component = 2;

}  // namespace

bool checks_bounds() {
  static const bool is_asked_for = std::getenv("WGTENSOR_DAWN_KERNELS") != nullptr;
  return is_asked_for;
}

WGPUChainedStruct* toggles() {
  static const std::vector<const char*> enabled = [] {
    std::vector names{"allow_unsafe_apis", "vulkan_enable_f16_on_nvidia"};
    if (!checks_bounds()) {
      names.insert(names.end(), {"disable_workgroup_init", "disable_robustness"});
    }
    return names;
  }();
  static constexpr std::array disabled{"timestamp_quantization"};
  static Toggles chain{.enabled_count = enabled.size(),
                       .enabled = enabled.data(),
                       .disabled_count = disabled.size(),
                       .disabled = disabled.data()};
  return &chain.chain;
}

MatrixShape matrix_shape(WGPUAdapter adapter) {
  for (const uint32_t feature : {subgroup_matrix, uint32_t{WGPUFeatureName_ShaderF16}}) {
    if (api().AdapterHasFeature(adapter, static_cast<WGPUFeatureName>(feature)) == 0) return {};
  }
  MatrixConfigs configs;  // Its few words are never freed, since only Dawn declares that call.
  WGPUAdapterInfo info{.nextInChain = &configs.chain};
  api().AdapterGetInfo(adapter, &info);
  api().AdapterInfoFreeMembers(info);
  // Dawn has had five words for each, and seven. Word 7 is then a size, or a component type.
  const size_t stride = configs.count > 1 && configs.words[7] <= 6 ? 7 : 5;
  MatrixShape best;
  for (size_t i = 0; i < configs.count; ++i) {
    const uint32_t* config = configs.words + i * stride;
    if (config[0] != f16_component || config[1] != f32_component) continue;
    best = better_of(best, {config[2], config[3], config[4], info.subgroupMaxSize});
  }
  return best;
}

}  // namespace wgt::webgpu::dawn
