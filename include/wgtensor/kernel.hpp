#pragma once

#include "wgtensor/gradient.hpp"

namespace wgt {

struct KernelArray {
  std::string name;
  Dtype dtype = float32;  ///< float32, int32 or uint32
};

struct KernelDefinition {
  /// WGSL statements. Each array is an `array<f32>`, `array<i32>` or `array<u32>` in row-major
  /// order, with the function `NAME_shape(axis)`. `index` counts the threads, `workgroup` the
  /// workgroups, and `thread` the threads in one. Outputs start as zeros.
  std::string body;
  std::vector<KernelArray> inputs;
  std::vector<KernelArray> outputs;
  /// Declarations that the body needs, such as functions and `var<workgroup>`.
  std::string helpers;
  /// If it is given, whole workgroups of this size run, so the body may use barriers, and must
  /// check `index` itself.
  std::optional<int64_t> workgroup_size;
};

/// A user's own kernel, for a GPU.
class Kernel {
 public:
  explicit Kernel(KernelDefinition definition, GradientRule gradient = {});

  /// The whole shader. The body starts on its first line, so the compiler counts the body's lines.
  const std::string& source() const { return source_; }

  /// `shapes` are those of the outputs: that of the first input, unless they are given. There is a
  /// thread for each element of the first output, unless `threads` is given.
  Arrays operator()(const Arrays& inputs, const std::vector<Shape>& shapes = {},
                    std::optional<int64_t> threads = {}) const;

  /// The same kernel with another rule.
  Kernel with_rule(GradientRule gradient) const;

 private:
  Arrays launch(const Arrays& inputs, const std::vector<Shape>& shapes, int64_t threads) const;

  KernelDefinition definition_;
  GradientRule gradient_;
  std::string source_;
};

}  // namespace wgt
