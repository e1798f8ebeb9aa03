#include "support.hpp"

// tests/python checks the gradients, `compile` and the operations of `nn` in depth.
namespace wgt::test {
namespace {

using Transforms = OnTarget;
RUN_ON(Transforms, Target::host, Target::gpu, Target::default_limits, Target::tiny_limits);

TEST_P(Transforms, ACompiledTrainingStepMatchesAPlainOne) {
  const Array x = noise({40, 3, 6, 6});
  const Array labels = arange(40) % 4;
  const auto train = [&](const auto& prepare) {
    const Arrays parameters{noise({4, 3, 3, 3}, float32, 1), zeros(4)};
    nn::Sgd optimizer(parameters, {.learning_rate = 0.1, .momentum = 0.5});
    const Function gradients = grad([&](const Arrays& given) {
      const Array features = nn::gelu(nn::conv(x, given[0], given[1], {.padding = 1}));
      return nn::cross_entropy(mean(features, {2, 3}), labels);
    });
    const Function step = prepare([&](const Arrays& given) {
      optimizer.step(gradients(given));
      return Arrays{};
    });
    for (int i = 0; i < 3; ++i) step(parameters);
    return parameters[0];
  };
  const Array trained = train(compile);
  EXPECT_TRUE(matches(trained, train(std::identity{}), 1e-5, 1));
  EXPECT_FALSE(matches(trained, noise({4, 3, 3, 3}, float32, 1), 1e-3, 1));
}

TEST_P(Transforms, AttentionInSeveralLaunches) {
  const auto attend = [] {
    const Array keys = noise({64, 40, 8}, float32, 1);
    return nn::scaled_dot_product_attention(noise({64, 260, 8}), keys, keys);
  };
  EXPECT_TRUE(agrees_with_host(attend, 1e-5, 1));
}

TEST_P(Transforms, ReplayPlansAndCompilesNothing) {
  const Array cache = stored(zeros({8, 4}));
  const Function append = compile([&](const Arrays& given) {
    dynamic_update(cache, given[0], full({1, 4}, 2.0));
    return Arrays{sum(cache)};
  });
  const auto append_at = [&](int row) { return append({stored(full({}, row))})[0].item<float>(); };
  EXPECT_EQ(append_at(0), 8);
  const Counters before = device().counters();
  for (int row = 1; row < 8; ++row) EXPECT_EQ(append_at(row), 8 * (row + 1));
  EXPECT_EQ(device().counters().plans, before.plans);
  EXPECT_EQ(device().counters().compiles, before.compiles);
}

using Attention = OnTarget;
RUN_ON(Attention, Target::gpu, Target::default_limits);

TEST_P(Attention, EachKernelAgreesWithTheHost) {
  for (const Shape& queries : {Shape{2, 4, 1, 64}, Shape{32, 4, 131, 8}, Shape{2, 4, 5, 3}}) {
    const Shape keys{queries[0], 2, 140, queries[3]};
    const auto attend = [&] {
      return nn::scaled_dot_product_attention(noise(queries), noise(keys, float32, 1),
                                              noise(keys, float32, 2),
                                              {.mask = noise({queries[2], 140}, float32, 3) < 0.5,
                                               .is_causal = true,
                                               .enable_gqa = true,
                                               .key_length = stored(full({}, 135))});
    };
    EXPECT_TRUE(agrees_with_host(attend, 1e-5, 1)) << to_string(queries);
  }
}

}  // namespace
}  // namespace wgt::test
