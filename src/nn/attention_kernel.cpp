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

/// Tiles hold their queries and sums in registers, and need this many queries to fill a GPU.
constexpr int64_t max_tiled_features = 128;
constexpr int64_t many_rows = 1 << 14;

using Counts = std::initializer_list<std::pair<std::string_view, int64_t>>;

std::string constants(Counts counts) {
  std::string code;
  for (const auto& [name, count] : counts) code += text("const {} = {}u;\n", name, count);
  return code;
}

struct Sizes {
  int64_t heads;
  int64_t queries;
  int64_t key_features;
  int64_t value_features;

  int64_t features() const { return std::max(key_features, value_features); }
};

/// With the most teams that the device has room for.
std::optional<graph::Routine> in_matrices(const Sizes& sizes, const DeviceInfo& info) {
  const MatrixShape& matrix = info.matrix;
  if (matrix.rows == 0 || sizes.features() > max_tiled_features ||
      (sizes.key_features | sizes.value_features) % 16 != 0) {
    return std::nullopt;
  }
  // Each row needs a thread. Registers hold the sums of two matrices' rows only if those are short.
  const int64_t down =
      std::min<int64_t>(matrix.subgroup_size / matrix.rows, sizes.features() <= 64 ? 2 : 1);
  // More would take more workgroup memory, so that fewer tiles share a core.
  constexpr int64_t tile_keys = 16;
  for (int64_t teams = 4; down > 0 && teams > 0; teams /= 2) {
    const int64_t rows = teams * down * matrix.rows;
    const int64_t threads = teams * matrix.subgroup_size;
    const int64_t bytes = 2 * tile_keys * (sizes.key_features + sizes.value_features + 16) +
                          rows * (6 * tile_keys + 32) + 16;
    if (bytes > info.limits.max_workgroup_bytes || threads > info.limits.max_workgroup_threads) {
      continue;
    }
    return graph::Routine{
        .source =
            constants({{"matrix_0", matrix.rows},
                       {"matrix_1", matrix.columns},
                       {"matrix_depth", matrix.inner},
                       {"threads", threads},
                       {"teams", teams},
                       {"matrices_down", down},
                       {"tile_keys", tile_keys},
                       {"tile_octets", tile_keys / 8},
                       {"key_steps", tile_keys / matrix.inner},
                       {"score_matrices", tile_keys / matrix.columns},
                       {"feature_steps", sizes.key_features / matrix.inner},
                       {"value_matrices", sizes.value_features / matrix.columns},
                       {"key_loads", ceil_div(tile_keys * sizes.key_features / 8, threads)},
                       {"value_loads", ceil_div(tile_keys * sizes.value_features / 8, threads)}}) +
            "alias Stored = vec4u;\n",
        .family = {"attention", "matrices", "attention_matrices"},
        .workgroups = sizes.heads * ceil_div(sizes.queries, rows)};
  }
  return std::nullopt;
}

std::string decoding_of(Dtype dtype) {
  return text("alias Stored = {};\n\nfn decode(x: Stored) -> vec4f {\n  return {}(x);\n}\n",
              dtype == float32 ? "vec4f" : "vec2u",
              dtype == float32 ? "" : text("from_{}s", dtype));
}

graph::Routine in_tiles(const Sizes& sizes, Dtype dtype, const Limits& limits) {
  const int64_t lanes = sizes.features() > 64 ? 4 : sizes.features() > 32 ? 2 : 1;
  const int64_t key_share = ceil_div(sizes.key_features, 4 * lanes);
  const int64_t value_share = ceil_div(sizes.value_features, 4 * lanes);
  int64_t threads = 128;
  while (threads > 32 && threads / lanes >= sizes.queries) threads /= 2;
  int64_t tile_keys = 32;
  while (16 * (tile_keys * (key_share + value_share) * lanes + 4 * threads) >
         limits.max_workgroup_bytes) {
    tile_keys /= 2;
  }
  return {.source = constants({{"threads", threads},
                               {"lanes", lanes},
                               {"key_share", key_share},
                               {"value_share", value_share},
                               {"tile_keys", tile_keys}}) +
                    decoding_of(dtype),
          .family = {"attention", "attention_tiles"},
          .workgroups = sizes.heads * ceil_div(sizes.queries, 2 * threads / lanes)};
}

/// The kernel that suits these sizes, with its own constants.
std::optional<graph::Routine> choose_kernel(const Sizes& sizes, Dtype dtype,
                                            const DeviceInfo& info) {
  const int64_t queries = sizes.queries;
  const int64_t rows = sizes.heads * queries;
  if (sizes.features() <= max_features && (queries == 1 || rows <= few_rows)) {
    return graph::Routine{.source = decoding_of(dtype),
                          .family = {"attention", "attention_rows"},
                          .workgroups = rows};
  }
  if (dtype == float16) {
    if (auto routine = in_matrices(sizes, info)) return routine;
  }
  if (sizes.features() > max_tiled_features || queries < 32 || rows < many_rows) {
    return std::nullopt;
  }
  return in_tiles(sizes, dtype, info.limits);
}

/// As the kernels read it: in vectors of four features, or of eight if it has them.
Array in_vectors(const Array& x) {
  const int64_t width = x.dtype() == float16 && x.shape().back() % 8 == 0 ? 8 : 4;
  bool is_aligned = x.strides().back() == 1 && x.layout().offset % width == 0;
  for (int axis = 0; axis < x.ndim() - 1; ++axis) {
    is_aligned &= x.shape()[axis] == 1 || x.strides()[axis] % width == 0;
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

}  // namespace

MaybeArray attend_in_kernel(const Attention& a) {
  const Device device = a.query.device();
  const int64_t features = a.query.shape().back();
  const int64_t value_features = a.value.shape().back();
  const Shape& shape = a.query.shape();
  const int64_t rows = element_count(slice_of(shape, 0, 4));
  std::optional routine = choose_kernel({rows / a.queries(), a.queries(), features, value_features},
                                        a.query.dtype(), device.info());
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
      "{};\nconst has_length = {};\nconst is_causal = {};\n\n",
      features / 4, value_features / 4, a.bias ? "true" : "false", a.key_length ? "true" : "false",
      a.is_causal ? "true" : "false");
  for (const int64_t size : {shape[1], shape[2], a.queries(), a.keys()}) {
    routine->parameters.push_back(static_cast<uint32_t>(size));
  }
  routine->parameters.insert(
      routine->parameters.end(),
      {std::bit_cast<uint32_t>(static_cast<float>(a.scale)), std::bit_cast<uint32_t>(-INFINITY)});
  routine->cost = rows * a.keys() * (features + value_features);
  // The heads of a query lie side by side, as the next layer wants them.
  const Shape stored{shape[0], shape[3], shape[1], shape[2], value_features};
  const graph::NodePtr node = ops::make_node(graph::NodeKind::routine, float32, stored);
  for (const Array& x : inputs) node->inputs.push_back(device::edge_of(x));
  for (size_t i = 0; i < 4; ++i) append_layout(routine->parameters, inputs[i].layout());
  routine->parameters.push_back(0);  // For the first workgroup
  node->places = {dense_layout(node->size)};
  node->routine = std::make_shared<const graph::Routine>(std::move(*routine));
  return permute_dims(ops::as(ops::record(device, node), a.query.dtype()), {0, 2, 3, 1, 4});
}

}  // namespace wgt::nn
