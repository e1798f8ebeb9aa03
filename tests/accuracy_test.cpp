#include "accuracy.hpp"

#include "support.hpp"

namespace wgt::test {
namespace {

using Accuracy = OnTarget;
RUN_ON(Accuracy, Target::host, Target::gpu);

TEST_P(Accuracy, EveryFunctionIsWithinItsBound) {
  for (const tools::MathFunction& function : tools::math_functions(device())) {
    const tools::WorstError worst = tools::worst_error(function, device(), 1 << 17);
    EXPECT_LE(worst.ulps, function.bound) << function.name << " in " << to_string(function.dtype)
                                          << " at " << worst.a << ", " << worst.b;
  }
}

TEST_P(Accuracy, TheMeasurementSeesAWrongFunction) {
  const tools::MathFunction skewed{"skewed",
                                   [](const Array& a, const Array&) { return a * (1 + 0x1p-20); },
                                   [](tools::Wide a, tools::Wide) { return a; }};
  EXPECT_NEAR(tools::worst_error(skewed, device(), 1 << 12).ulps, 16, 0.5);
}

}  // namespace
}  // namespace wgt::test
