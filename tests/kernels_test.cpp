// Planning and shader writing are pure, so these run at full size and need no GPU.

#include "device/context.hpp"
#include "kernels/lower.hpp"
#include "support.hpp"
#include "webgpu/port.hpp"

namespace wgt::test {
namespace {

constexpr Limits large_gpu{.max_buffer_bytes = int64_t{64} << 30,
                           .max_binding_bytes = int64_t{4} << 30,
                           .max_storage_buffers = 1000,
                           .max_workgroup_bytes = 49152,
                           .max_workgroup_threads = 1024};

/// Stands for a stored array, without its memory.
Array placeholder(const Shape& shape, Dtype dtype = float32) {
  return Device::host().context().record(
      std::make_shared<graph::Node>(graph::NodeKind::stored, dtype, shape), dense_layout(shape));
}

std::vector<kernels::Launch> launches_for(const Array& x, const Limits& limits = large_gpu) {
  const kernels::Geometry geometry(limits);
  plan::Plan plan = plan::make_plan(graph::Graph(std::array{x.cell()->node()}), geometry.budget());
  return kernels::lower(plan, geometry);
}

TEST(Kernels, ShapesAndScalarsAreNotInTheText) {
  const auto shader_for = [](int64_t rows, double rate) {
    return launches_for(relu(matmul(placeholder({rows, 512}), placeholder({512, 2048})) * rate))[0]
        .shader;
  };
  EXPECT_EQ(shader_for(4096, 0.1), shader_for(3001, 0.25));
}

TEST(Kernels, DenseAxesMergeIntoVectorAccesses) {
  const Array x = placeholder({5, 7, 9});
  const std::string wgsl = wgsl_of(launches_for(x + 1)[0].shader);
  EXPECT_NE(wgsl.find("input0: array<vec4u>"), std::string::npos);
  EXPECT_EQ(wgsl.find("column1"), std::string::npos);
  EXPECT_EQ(wgsl.find("// unroll"), std::string::npos);
  EXPECT_EQ(wgsl.find("fn threefry"), std::string::npos) << "only what is called is linked";
}

TEST(Kernels, PermutationsChooseTheirKernel) {
  const auto is_tiled = [](const Array& x) {
    return launches_for(copy(x))[0].shader.flags.at("is_transposing");
  };
  EXPECT_TRUE(is_tiled(placeholder({512, 512}).T()));
  EXPECT_TRUE(is_tiled(placeholder(Shape::filled(15, 3)).T()));
  EXPECT_FALSE(is_tiled(permute_dims(placeholder({64, 64, 64}), {1, 0, 2})));
  EXPECT_FALSE(is_tiled(placeholder({9999, 3, 3}).mT()));
}

TEST(Kernels, WindowsAndGridsRespectTheLimits) {
  const std::vector<std::pair<Limits, int64_t>> devices{{Limits{}, 8192}, {large_gpu, 100000}};
  for (const auto& [limits, side] : devices) {
    const Array x = placeholder({side, side});
    for (const Array& result :
         {x + x.T(), sum(x), sum(x, 0), softmax(x), softmax(x, 0), matmul(x, x)}) {
      const std::vector<kernels::Launch> launches = launches_for(result, limits);
      EXPECT_GE(launches.size(), 2U);
      EXPECT_LE(launches.size(), 1U << 16);
      for (const kernels::Launch& launch : launches) {
        EXPECT_LE(std::ranges::max(launch.grid), limits.max_workgroups_per_dimension);
        for (const kernels::Binding& binding : launch.bindings) {
          EXPECT_LE(binding.bytes, limits.max_binding_bytes);
          EXPECT_EQ(binding.offset % 256, 0);
        }
      }
    }
  }
}

TEST(Kernels, LongWorkIsCutForAWatchdog) {
  const Array square = placeholder({16384, 16384});
  const Array line = placeholder(1 << 20);
  EXPECT_EQ(launches_for(matmul(square, square)).size(), 64U);
  for (const Array& result : {matmul(square, square), sum(sin(reshape(line, {-1, 1}) * line))}) {
    for (const kernels::Launch& launch : launches_for(result)) {
      EXPECT_GT(launch.cost, 0);
      EXPECT_LE(launch.cost, kernels::most_cost);
    }
  }
}

TEST(Kernels, TheLargestParametersFitTheirWindow) {
  const Shape shape = Shape::filled(28, 2);
  Array x = placeholder(shape, uint8);
  for (int i = 0; i < 20; ++i) {
    x = x + flip(placeholder(shape, uint8), {1, 4, 7, 10, 13, 16, 19, 22, 25}).T();
  }
  for (int i = 0; i < 100; ++i) x = where(placeholder({}, bool_), x + 1, 2);
  for (const kernels::Launch& launch : launches_for(x)) {
    EXPECT_LE(std::ssize(launch.parameters) * 4, webgpu::parameter_window);
  }
}

}  // namespace
}  // namespace wgt::test
