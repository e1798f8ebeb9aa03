#pragma once

#include "core/lru_cache.hpp"
#include "gpu/batch.hpp"
#include "kernels/geometry.hpp"
#include "kernels/launch.hpp"
#include "plan/plan.hpp"

namespace wgt::gpu {

struct Instruction {
  kernels::Launch launch;  ///< Without its shader
  SharedPipeline pipeline;
  std::vector<int> last_uses;  ///< The slots that no later instruction needs and no entry keeps
};

/// A plan, ready to run on any graph with the same signature.
struct Program {
  std::vector<plan::Slot> slots;
  std::vector<Instruction> instructions;
  std::vector<int> fused;
  std::map<int, int> kept;  ///< The slot of each entry that keeps one
};

using SharedProgram = std::shared_ptr<const Program>;

/// Plans and compiles graphs, and remembers both.
class Programs {
 public:
  explicit Programs(webgpu::Port& port);

  /// Valid until the next call.
  const SharedProgram& program_for(const graph::Graph& graph);

  void clear();

  int64_t plans() const { return plan_count_; }
  int64_t compiles() const { return compile_count_; }

 private:
  struct HashShader {
    size_t operator()(const kernels::Shader& shader) const;
  };

  Program build(const graph::Graph& graph);
  SharedPipeline compile(const kernels::Shader& shader);

  webgpu::Port& port_;
  kernels::Geometry geometry_;
  LruCache<kernels::Shader, SharedPipeline, HashShader> pipelines_;
  LruCache<std::vector<int64_t>, SharedProgram, HashWords> programs_;
  int64_t plan_count_ = 0;
  int64_t compile_count_ = 0;
};

}  // namespace wgt::gpu
