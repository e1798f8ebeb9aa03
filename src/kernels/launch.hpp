#pragma once

#include <array>

#include "kernels/shader.hpp"
#include "wgtensor/profile.hpp"

namespace wgt::kernels {

/// WebGPU's default alignment of binding offsets. Buffers are whole multiples of it.
inline constexpr int64_t binding_alignment = 256;

/// The most multiplications, or instructions, in one dispatch and in one batch. A GPU of 100
/// GFLOP/s does them within the two seconds after which Windows resets it.
inline constexpr int64_t most_cost = int64_t{1} << 36;

/// A range of bytes in a slot of the plan.
struct Binding {
  int slot;
  int64_t offset;
  int64_t bytes;
};

/// A place in the parameters for the constant of a graph entry, which a cached plan cannot know.
struct ConstantPatch {
  int entry;
  int word;
};

/// One dispatch.
struct Launch {
  Shader shader;
  std::vector<Binding> bindings;  ///< The outputs, then the inputs
  std::vector<uint32_t> parameters;
  std::vector<ConstantPatch> patches;
  std::array<uint32_t, 2> grid{};
  int64_t cost = 0;
  bool renews_output = false;  ///< Whether it is the first to write of a step that does
  KernelTime work;             ///< What a profile says of it, but for the times
};

}  // namespace wgt::kernels
