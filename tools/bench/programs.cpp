#include "programs.hpp"

#include <algorithm>
#include <numeric>
#include <wgtensor/wgtensor.hpp>

namespace wgt::bench {
namespace {

using FreeAxes = std::vector<FreeAxis>;

constexpr int repeats = 1000;
constexpr int64_t sector_bytes = 32;

Array layer_norm(const Arrays& x, const Dims& /*none*/) {
  const Array centred = x[0] - mean(x[0], -1, true);
  return centred * rsqrt(mean(centred * centred, -1, true) + 1e-5) * x[1] + x[2];
}

Array product(const Arrays& x, const Dims& is_transposed) {
  return matmul(is_transposed[0] != 0 ? x[0].mT() : x[0], is_transposed[1] != 0 ? x[1].mT() : x[1]);
}

Array scattered(const Arrays& x, const Dims& rows) {
  Shape shape = x[0].shape();
  shape[0] = rows[0];
  Array totals = zeros(shape, x[0].dtype(), x[0].device());
  scatter_add(totals, {x[1]}, x[0]);
  return totals;
}

Array many_adds(const Arrays& x, const Dims& /*none*/) {
  Array total = x[0];
  for (int i = 0; i < repeats; ++i) total = total + x[1];
  return total;
}

Array many_writes(const Arrays& x, const Dims& /*none*/) {
  const Array total = copy(x[0]);
  for (int i = 0; i < repeats; ++i) total += x[1];
  return total;
}

/// The first axis, in the inputs that have it.
FreeAxes rows(const Case& one) {
  const Shape& first = one.inputs[0].shape;
  FreeAxis axis;
  for (const Input& input : one.inputs) {
    axis.push_back(input.shape.size() == first.size() && input.shape[0] == first[0] ? 0 : nowhere);
  }
  axis.push_back(0);
  return first.size() > 1 ? FreeAxes{axis} : FreeAxes{};
}

template <bool drops_axis>
FreeAxes other_axes(const Case& one) {
  FreeAxes axes;
  for (int axis = 0; !one.parameters.empty() && axis < one.inputs[0].shape.size(); ++axis) {
    const int64_t along = one.parameters[0];
    if (axis != along) axes.push_back({axis, drops_axis && axis > along ? axis - 1 : axis});
  }
  return axes;
}

FreeAxes permuted_axes(const Case& one) {
  FreeAxes axes;
  for (int axis = 0; axis < one.parameters.size(); ++axis) {
    axes.push_back({one.parameters[axis], axis});
  }
  return axes;
}

FreeAxes product_axes(const Case& one) {
  const int left = one.inputs[0].shape.size();
  const int right = one.inputs[1].shape.size();
  FreeAxes axes;
  if (left > 2) axes.push_back({0, 0, 0});
  if (left > 1) axes.push_back({left - 2 + one.parameters[0], nowhere, std::ssize(axes)});
  if (right > 1) axes.push_back({nowhere, right - 1 - one.parameters[1], std::ssize(axes)});
  return axes;
}

double product_flops(const Case& one, const Array& result) {
  const Shape& left = one.inputs[0].shape;
  const bool has_vector = left.size() == 1 || one.inputs[1].shape.size() == 1;
  return has_vector
             ? 0
             : 2 * static_cast<double>(result.size() * left[left.size() - 1 - one.parameters[0]]);
}

double stepped_bytes(const Case& one) {
  const int64_t item = itemsize(one.inputs[0].dtype);
  const int64_t count = count_of(one.inputs[0].shape) / one.parameters[0];
  return static_cast<double>(count * std::min(item * one.parameters[0], sector_bytes));
}

/// Rows start anywhere in a sector that their length allows.
double taken_bytes(const Case& one) {
  const int64_t row = count_of(one.inputs[0].shape, 1) * itemsize(one.inputs[0].dtype);
  return static_cast<double>(count_of(one.inputs[1].shape) *
                             (row + sector_bytes - std::gcd(row, sector_bytes)));
}

// clang-format off
const std::vector<Program>& programs() {
  static const std::vector<Program> all{
    {"copy", [](const Arrays& x, const Dims&) { return concat({x[0]}); }, rows},
    {"add", [](const Arrays& x, const Dims&) { return x[0] + x[1]; }, rows},
    {"add_transposed", [](const Arrays& x, const Dims&) { return x[0] + x[1].T(); },
     [](const Case&) { return FreeAxes{{0, 1, 0}}; }},
    {"chain", [](const Arrays& x, const Dims&) { return tanh(x[0] * x[1] + x[2]) * 0.5; }, rows},
    {"stepped", [](const Arrays& x, const Dims& p) { return copy(x[0][{ellipsis, Slice{.step = p[0]}}]); },
     rows, nullptr, stepped_bytes},
    {"sum", [](const Arrays& x, const Dims& p) { return p.empty() ? sum(x[0]) : sum(x[0], p[0]); }, other_axes<true>},
    {"max", [](const Arrays& x, const Dims& p) { return max(x[0], p[0]); }, other_axes<true>},
    {"argmax", [](const Arrays& x, const Dims& p) { return argmax(x[0], p[0]); }, other_axes<true>},
    {"softmax", [](const Arrays& x, const Dims& p) { return softmax(x[0], p[0]); }, other_axes<false>},
    {"layer_norm", layer_norm, rows},
    {"permute", [](const Arrays& x, const Dims& p) { return copy(permute_dims(x[0], p)); }, permuted_axes},
    {"matmul", product, product_axes, product_flops},
    {"cumulative_sum", [](const Arrays& x, const Dims& p) { return cumulative_sum(x[0], p[0]); }, other_axes<false>},
    {"sort", [](const Arrays& x, const Dims&) { return sort(x[0]); }, rows},
    {"take", [](const Arrays& x, const Dims&) { return take(x[0], x[1], 0); },
     [](const Case& one) { return FreeAxes{one.inputs[0].shape.size() > 1 ? Dims{1, nowhere, 1} : Dims{nowhere, 0, 0}}; }, nullptr, taken_bytes},
    {"scatter_add", scattered,
     [](const Case& one) { return one.inputs[0].shape.size() > 1 ? FreeAxes{{1, nowhere, 1}} : FreeAxes{}; }},
    {"conv", [](const Arrays& x, const Dims& p) { return nn::conv(x[0], x[1], {}, {.padding = p[0]}); },
     [](const Case&) { return FreeAxes{{0, nowhere, 0}, {nowhere, 0, 1}}; },
     [](const Case& one, const Array& result) { return 2 * static_cast<double>(result.size() * count_of(one.inputs[1].shape, 1)); }},
    {"attention", [](const Arrays& x, const Dims&) { return nn::scaled_dot_product_attention(x[0], x[1], x[2]); },
     [](const Case&) { return FreeAxes{{0, 0, 0, 0}, {1, 1, 1, 1}, {2, nowhere, nowhere, 2}}; },
     [](const Case& one, const Array& result) { return 4 * static_cast<double>(result.size() * one.inputs[1].shape[2]); }},
    {"many_adds", many_adds},
    {"many_writes", many_writes},
    {"sin", [](const Arrays& x, const Dims&) { return sin(x[0]); }, rows},
    {"mask", [](const Arrays& x, const Dims&) { return gather(x[0], {x[0] > 0}); }},
    {"add_noise", [](const Arrays& x, const Dims&) { return x[0] + random::Generator(2, x[0].device()).normal(x[0].shape()); }},
    {"upload", [](const Arrays& x, const Dims&) { return x[0]; }, rows},
    {"download", [](const Arrays& x, const Dims&) { return x[0]; }, rows},
  };
  return all;
}
// clang-format on

}  // namespace

int64_t count_of(const Shape& shape, int first) {
  return std::accumulate(shape.begin() + first, shape.end(), int64_t{1}, std::multiplies());
}

const Program& program_of(const Case& one) {
  return *std::ranges::find(programs(), one.program, &Program::name);
}

}  // namespace wgt::bench
