#include <algorithm>
#include <bit>
#include <cmath>

#include "core/text.hpp"
#include "nn/attention.hpp"
#include "ops/record.hpp"
#include "wgtensor/wgtensor.hpp"

namespace wgt::nn {
namespace {

constexpr int64_t max_features = 256;

/// Up to this many queries in all, each gets a workgroup of its own.
constexpr int64_t few_rows = 1024;

/// Tiles hold a query and its sums in registers, and need this many queries to fill a GPU.
constexpr int64_t max_tiled_features = 64;
constexpr int64_t many_rows = 1 << 14;

/// With their values, these fill the 16 KiB of workgroup memory that every GPU has.
constexpr int64_t tile_keys = 32;

/// The kernel that suits these sizes, with its own constants.
std::optional<graph::Routine> choose_kernel(int64_t heads, int64_t queries, int64_t features) {
  const int64_t rows = heads * queries;
  if (features <= max_features && (queries == 1 || rows <= few_rows)) {
    return graph::Routine{.family = {"attention", "attention_rows"}, .workgroups = rows};
  }
  if (features > max_tiled_features || queries < 32 || rows < many_rows) return std::nullopt;
  const int64_t threads = queries > 96 ? 128 : queries > 32 ? 64 : 32;
  return graph::Routine{
      .source = text("const threads = {}u;\nconst tile_keys = {}u;\n", threads, tile_keys),
      .family = {"attention", "attention_tiles"},
      .workgroups = heads * ceil_div(queries, threads)};
}

/// As the kernels read it: in vectors of four features.
Array in_vectors(const Array& x) {
  bool is_aligned = x.strides().back() == 1 && x.layout().offset % 4 == 0;
  for (int axis = 0; axis < x.ndim() - 1; ++axis) {
    is_aligned &= x.shape()[axis] == 1 || x.strides()[axis] % 4 == 0;
  }
  return is_aligned ? x : copy(x);
}

/// A `Layout` of attention.wgsl.
void append_layout(std::vector<uint32_t>& parameters, const Layout& layout) {
  for (int axis = 0; axis < layout.shape.size(); ++axis) {
    parameters.push_back(layout.shape[axis] > 1 ? static_cast<uint32_t>(layout.strides[axis]) : 0);
  }
  parameters.insert(parameters.end(), {static_cast<uint32_t>(layout.offset), 0, 0});
}

std::string_view decoding_of(Dtype dtype) {
  if (dtype == float32) {
    return "alias Stored = vec4f;\n\nfn decode(x: Stored) -> vec4f {\n  return x;\n}\n";
  }
  return dtype == float16 ? "alias Stored = vec2u;\n\nfn decode(x: Stored) -> vec4f {\n  return "
                            "from_float16s(x);\n}\n"
                          : "alias Stored = vec2u;\n\nfn decode(x: Stored) -> vec4f {\n  return "
                            "from_bfloat16s(x);\n}\n";
}

}  // namespace

MaybeArray attend_in_kernel(const Attention& a) {
  const Device device = a.query.device();
  const int64_t features = a.query.shape().back();
  const int64_t value_features = a.value.shape().back();
  const Shape& shape = a.query.shape();
  const int64_t rows = element_count(slice_of(shape, 0, 4));
  std::optional routine =
      choose_kernel(rows / a.queries(), a.queries(), std::max(features, value_features));
  if (!routine || device.info().type == DeviceType::host || is_exact() ||
      a.query.dtype() == float64 || features == 0 || (features | value_features) % 4 != 0) {
    return std::nullopt;
  }

  const Array query = in_vectors(a.query);
  // What is absent is bound all the same, and never read.
  const Arrays inputs{query, in_vectors(a.key), in_vectors(a.value),
                      a.bias ? ops::as(*a.bias, float32) : query,
                      a.key_length ? copy(*a.key_length) : query};
  const int64_t limit = std::min<int64_t>(device.info().limits.max_binding_bytes, INT32_MAX);
  if (rows * value_features * itemsize(float32) > limit ||
      std::ranges::any_of(
          inputs, [&](const Array& x) { return x.cell()->size * itemsize(x.dtype()) > limit; })) {
    return std::nullopt;
  }

  routine->source += text(
      "const key_quads = {}u;\nconst value_quads = {}u;\nconst has_bias = "
      "{};\nconst has_length = {};\nconst is_causal = {};\n\n{}\n",
      features / 4, value_features / 4, a.bias ? "true" : "false", a.key_length ? "true" : "false",
      a.is_causal ? "true" : "false", decoding_of(a.query.dtype()));
  for (const int64_t size : {shape[1], shape[2], a.queries(), a.keys()}) {
    routine->parameters.push_back(static_cast<uint32_t>(size));
  }
  routine->parameters.insert(
      routine->parameters.end(),
      {std::bit_cast<uint32_t>(static_cast<float>(a.scale)), std::bit_cast<uint32_t>(-INFINITY)});
  // The heads of a query lie side by side, as the next layer wants them.
  const Shape stored{shape[0], shape[3], shape[1], shape[2], value_features};
  const graph::NodePtr node = ops::make_node(graph::NodeKind::routine, float32, stored);
  for (const Array& x : inputs) node->inputs.push_back(device::edge_of(x));
  for (size_t i = 0; i < 4; ++i) append_layout(routine->parameters, inputs[i].layout());
  node->places = {dense_layout(node->size)};
  node->routine = std::make_shared<const graph::Routine>(std::move(*routine));
  return permute_dims(ops::as(ops::record(device, node), a.query.dtype()), {0, 2, 3, 1, 4});
}

}  // namespace wgt::nn
