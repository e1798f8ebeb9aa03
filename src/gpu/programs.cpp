#include "gpu/programs.hpp"

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "kernels/lower.hpp"

namespace wgt::gpu {
namespace {

constexpr size_t max_pipelines = 1024;
constexpr size_t max_program_bytes = 8 << 20;

/// Roughly. A program holds its pipelines, so even the least counts for a share of one.
size_t bytes_of(const std::vector<int64_t>& signature, const SharedProgram& program) {
  return 4096 + sizeof(int64_t) * signature.size() + 1024 * program->instructions.size();
}

void mark_last_uses(Program& program) {
  std::vector<bool> is_needed_later(program.slots.size());
  for (auto it = program.instructions.rbegin(); it != program.instructions.rend(); ++it) {
    for (const kernels::Binding& binding : it->launch.bindings) {
      const plan::Slot& slot = program.slots[binding.slot];
      const bool is_temporary = slot.source == plan::no_entry && slot.keeper == plan::no_entry;
      if (is_temporary && !is_needed_later[binding.slot]) it->last_uses.push_back(binding.slot);
      is_needed_later[binding.slot] = true;
    }
  }
}

}  // namespace

Programs::Programs(webgpu::Port& port)
    : port_(port),
      geometry_(port.info().limits, port.info().matrix),
      pipelines_(max_pipelines),
      programs_(max_program_bytes) {}

size_t Programs::HashShader::operator()(const kernels::Shader& shader) const {
  return std::hash<std::string>()(shader.generated);
}

const SharedProgram& Programs::program_for(const graph::Graph& graph) {
  return programs_.get(
      graph.signature(), [&] { return std::make_shared<const Program>(build(graph)); }, bytes_of);
}

Program Programs::build(const graph::Graph& graph) {
  ++plan_count_;
  plan::Plan plan = plan::make_plan(graph, geometry_.budget());
  Program program;
  for (kernels::Launch& launch : kernels::lower(plan, geometry_)) {
    const kernels::Shader shader = std::exchange(launch.shader, {});
    program.instructions.push_back(
        {std::move(launch), pipelines_.get(shader, [&] { return compile(shader); }), {}});
  }
  program.slots = std::move(plan.slots);
  program.fused = std::move(plan.fused);
  for (int slot = 0; slot < std::ssize(program.slots); ++slot) {
    const int keeper = program.slots[slot].keeper;
    if (keeper != plan::no_entry) program.kept[keeper] = slot;
  }
  mark_last_uses(program);
  return program;
}

SharedPipeline Programs::compile(const kernels::Shader& shader) {
  std::string wgsl = kernels::wgsl_of(shader);
  if (std::getenv("WGTENSOR_PRINT_WGSL") != nullptr) std::fprintf(stderr, "%s\n", wgsl.c_str());
  ++compile_count_;
  return {port_.create_pipeline(
              {std::move(wgsl), shader.outputs, shader.inputs, !shader.is_from_user()}),
          [&port = port_](webgpu::Pipeline* pipeline) { port.destroy(pipeline); }};
}

void Programs::clear() {
  programs_.clear();
  pipelines_.clear();
}

}  // namespace wgt::gpu
