#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <wgtensor/wgtensor.hpp>

namespace wgt::test {

enum class Target : uint8_t {
  host,
  gpu,
  default_limits,
  tiny_limits,  ///< The GPU, told that its bindings and grids are so small that most work is cut up
};

/// Throws if there is no adapter, so that a test fails and never skips.
Device device_for(Target target);

/// Makes its target the default device.
class OnTarget : public testing::TestWithParam<Target> {
 protected:
  void SetUp() override { set_default_device(device()); }
  static Device device() { return device_for(GetParam()); }
};

class OnGpu : public testing::Test {
 protected:
  void SetUp() override { set_default_device(device()); }
  static Device device() { return device_for(Target::gpu); }
};

std::string target_name(const testing::TestParamInfo<Target>& info);

#define RUN_ON(suite, ...) \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(__VA_ARGS__), target_name)

/// Stored, so that no test of a kernel is answered by folding a constant.
Array stored(const Array& x);

/// Stored numbers on [-1, 1), or small integers, that are the same on every device.
Array noise(const Shape& shape, Dtype dtype = float32, uint64_t seed = 0,
            Device device = default_device());

std::vector<std::byte> bytes_of(const Array& x);

/// Same shape, dtype and values, with all NaNs alike. Floats may differ by `tolerance` times the
/// larger of `floor` and their own size; with no tolerance, zeros must have the same sign too.
testing::AssertionResult matches(const Array& found, const Array& expected, double tolerance = 0,
                                 double floor = 0);

/// The same row-major values, in the array's own dtype.
testing::AssertionResult holds(const Array& found, std::initializer_list<Scalar> values,
                               double tolerance = 0);

/// Runs `program` on the default device and on the host.
testing::AssertionResult agrees_with_host(const std::function<Array()>& program,
                                          double tolerance = 0, double floor = 0);

/// Whether `call` throws `Expected`, with all these words in the message.
template <class Expected, class Call>
testing::AssertionResult throws(Call call, std::initializer_list<std::string_view> words = {}) {
  try {
    call();
  } catch (const Expected& error) {
    for (const std::string_view word : words) {
      if (std::string_view(error.what()).find(word) == std::string_view::npos) {
        return testing::AssertionFailure() << "no \"" << word << "\" in: " << error.what();
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

#define EXPECT_ERROR(type, expression, ...) \
  EXPECT_TRUE(throws<type>([&] { (void)(expression); }, {__VA_ARGS__}))

/// The kernels that evaluating `x` launches.
int64_t dispatches_for(const Array& x);

}  // namespace wgt::test
