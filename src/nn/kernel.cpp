#include "wgtensor/kernel.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <utility>

#include "core/text.hpp"
#include "ops/record.hpp"
#include "wgtensor/error.hpp"
#include "wgtensor/manipulation.hpp"

namespace wgt {
namespace {

constexpr int max_kernel_rank = 8;
constexpr int64_t usual_workgroup_size = 256;

/// Each output is bound by itself, and so starts at a multiple of 256 bytes.
constexpr int64_t output_alignment = 64;

bool is_identifier(const std::string& name) {
  const auto is_letter = [](unsigned char c) {
    return c < 128 && (std::isalnum(c) != 0 || c == '_');
  };
  return !name.empty() && std::ranges::all_of(name, is_letter) && std::isdigit(name[0]) == 0;
}

std::string_view element_type(const KernelArray& array) {
  if (array.dtype == float32 || array.dtype == int32 || array.dtype == uint32) {
    return array.dtype == float32 ? "f32" : array.dtype == int32 ? "i32" : "u32";
  }
  throw DtypeError(text("Kernel: {} is {}, but WGSL has only float32, int32 and uint32", array.name,
                        array.dtype));
}

std::string source_of(const KernelDefinition& definition) {
  std::set<std::string> names{"index", "thread", "workgroup", "main"};
  std::string bindings;
  int count = 0;
  for (const auto* arrays : {&definition.outputs, &definition.inputs}) {
    for (const KernelArray& array : *arrays) {
      if (!is_identifier(array.name) || !names.insert(array.name).second) {
        throw ValueError(text(R"(Kernel: "{}" is not a WGSL name, or is taken)", array.name));
      }
      bindings += text("@group(0) @binding({}) var<storage, {}> {}: array<{}>;\n", count + 1,
                       arrays == &definition.outputs ? "read_write" : "read", array.name,
                       element_type(array));
      bindings += text(
          "fn {}_shape(axis: u32) -> u32 { return wgt_params.shapes[{}u + axis / 4u][axis % 4u]; "
          "}\n",
          array.name, count++ * max_kernel_rank / 4);
    }
  }
  return "fn wgt_body(index: u32, workgroup: u32, thread: u32) { " + definition.body + "\n}\n" +
         definition.helpers + "\n" + bindings +
         text(
             R"(struct WgtParams { grid_width: u32, workgroups: u32, threads: u32, unused: u32, shapes: array<vec4u, {}> }
@group(0) @binding(0) var<uniform> wgt_params: WgtParams;
const wgt_size = {}u;
@compute @workgroup_size(wgt_size)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let workgroup = id.y * wgt_params.grid_width + id.x;
  let index = workgroup * wgt_size + thread;
  if ({}) { wgt_body(index, workgroup, thread); }
}
)",
             count * max_kernel_rank / 4, definition.workgroup_size.value_or(usual_workgroup_size),
             definition.workgroup_size ? "workgroup < wgt_params.workgroups"
                                       : "index < wgt_params.threads");
}

/// Checks that an array can be bound, and adds its shape to the parameters.
void append_shape(const KernelArray& array, const Shape& shape, Device device,
                  std::vector<uint32_t>& parameters) {
  check_shape("Kernel", shape);
  if (shape.size() > max_kernel_rank || element_count(shape) == 0) {
    throw ShapeError(text("Kernel: {} has shape {}, but must have elements and at most 8 axes",
                          array.name, shape));
  }
  const int64_t limit = std::min<int64_t>(device.info().limits.max_binding_bytes, UINT32_MAX);
  if (element_count(shape) * 4 > limit) {
    throw MemoryError(
        text("Kernel: {} has {} bytes, and the device binds at most {}; work in pieces", array.name,
             element_count(shape) * 4, limit));
  }
  for (int axis = 0; axis < max_kernel_rank; ++axis) {
    parameters.push_back(axis < shape.size() ? static_cast<uint32_t>(shape[axis]) : 1);
  }
}

}  // namespace

Kernel::Kernel(KernelDefinition definition, GradientRule gradient)
    : definition_(std::move(definition)),
      gradient_(std::move(gradient)),
      source_(source_of(definition_)) {
  if (definition_.outputs.empty()) throw ValueError("Kernel: it needs an output");
  if (definition_.workgroup_size.value_or(1) < 1) {
    throw ValueError("Kernel: a workgroup needs a thread");
  }
}

Kernel Kernel::with_rule(GradientRule gradient) const {
  Kernel kernel = *this;
  kernel.gradient_ = std::move(gradient);
  return kernel;
}

Arrays Kernel::operator()(const Arrays& inputs, const std::vector<Shape>& shapes,
                          std::optional<int64_t> threads) const {
  const size_t outputs = definition_.outputs.size();
  const std::vector<Shape> chosen =
      shapes.empty() && !inputs.empty() ? std::vector(outputs, inputs[0].shape()) : shapes;
  if (inputs.size() != definition_.inputs.size() || chosen.size() != outputs) {
    throw ValueError(text("Kernel: it takes {} inputs and {} shapes, not {} and {}",
                          definition_.inputs.size(), outputs, inputs.size(), chosen.size()));
  }
  check_shape("Kernel", chosen[0]);
  const auto run = [&](const Arrays& x) {
    return launch(x, chosen, threads.value_or(element_count(chosen[0])));
  };
  const GradientRule refuse = [](const auto&...) -> Arrays {
    throw ValueError("grad: a Kernel has no gradient rule; give it one, or use stop_gradient");
  };
  return with_gradient(run, inputs, gradient_ ? gradient_ : refuse);
}

Arrays Kernel::launch(const Arrays& inputs, const std::vector<Shape>& shapes,
                      int64_t threads) const {
  const Device device = inputs.empty() ? default_device() : inputs[0].device();
  const Limits& limits = device.info().limits;
  const int64_t size = definition_.workgroup_size.value_or(usual_workgroup_size);
  ops::check_not_exact("Kernel");
  if (device.info().type == DeviceType::host) throw DeviceError("Kernel: the host cannot run WGSL");
  if (size > limits.max_workgroup_threads ||
      std::ssize(inputs) + std::ssize(shapes) > limits.max_storage_buffers) {
    throw ValueError(text("Kernel: this device allows {} threads in a workgroup, and {} arrays",
                          limits.max_workgroup_threads, limits.max_storage_buffers));
  }

  graph::Routine routine{.source = source_,
                         .parameters = {static_cast<uint32_t>(threads), 0},
                         .workgroups = ceil_div(threads, size)};
  std::vector<Layout> places;
  int64_t words = 0;
  for (size_t i = 0; i < shapes.size(); ++i) {
    append_shape(definition_.outputs[i], shapes[i], device, routine.parameters);
    places.push_back({element_count(shapes[i]), 1, round_up(words, output_alignment)});
    words = places.back().offset + element_count(shapes[i]);
  }
  if (threads < 1 || threads > INT32_MAX) {
    throw ValueError(text("Kernel: {} threads are not from 1 to 2^31 - 1", threads));
  }
  const Dtype held = definition_.outputs[0].dtype;
  graph::NodePtr node = ops::make_node(graph::NodeKind::routine, held, words);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const KernelArray& declared = definition_.inputs[i];
    ops::check_same_device("Kernel", inputs[0], inputs[i]);
    if (inputs[i].dtype() != declared.dtype) {
      throw DtypeError(text("Kernel: {} is declared as {}, and given as {}", declared.name,
                            declared.dtype, inputs[i].dtype()));
    }
    append_shape(declared, inputs[i].shape(), device, routine.parameters);
    node->inputs.push_back(device::edge_of(copy(inputs[i])));
  }
  node->places = places;
  node->routine = std::make_shared<const graph::Routine>(std::move(routine));
  const Array all = ops::record(device, std::move(node));
  // So that a fault in the text is raised by this call.
  eval(all);

  Arrays outputs;
  for (size_t i = 0; i < shapes.size(); ++i) {
    const Array part = reshape(ops::view(all, places[i]), shapes[i]);
    const Dtype dtype = definition_.outputs[i].dtype;
    outputs.push_back(dtype == held ? copy(part) : ops::reinterpret(part, dtype));
  }
  return outputs;
}

}  // namespace wgt
