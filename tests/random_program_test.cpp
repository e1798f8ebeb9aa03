#include "random_program.hpp"

#include <cfloat>
#include <iostream>

#include "support.hpp"

namespace wgt::test {
namespace {

void compare_program(uint32_t seed, uint32_t variant, int64_t size) {
  const Device device = default_device();
  set_default_device(Device::host());
  const ProgramResult expected = run_random_program(seed, variant, size);
  set_default_device(device);
  SCOPED_TRACE(testing::Message() << "seed " << seed << ", variant " << variant << "\n"
                                  << expected.trace);
  const ProgramResult found = run_random_program(seed, variant, size);
  for (size_t i = found.arrays.size(); i-- > 0;) {
    // Outside exact mode a matrix product's zero may have either sign, and subnormals may flush.
    ASSERT_TRUE(
        matches(found.arrays[i], expected.arrays[i], is_exact() ? 0 : 0x1p-60, FLT_MIN * 0x1p60))
        << i;
  }
}

/// `--gtest_random_seed=N` tries other programs, and `FUZZ_VARIANTS=N` runs that many of each.
void compare_programs(uint32_t first_seed, int count, int64_t size) {
  const char* given = std::getenv("FUZZ_VARIANTS");
  const int variants = given != nullptr ? std::stoi(given) : 1;
  first_seed += 1000 * GTEST_FLAG_GET(random_seed);
  for (uint32_t seed = first_seed; seed < first_seed + count; ++seed) {
    const int runs = size < 1000 ? variants : 1;
    for (int variant = 0; variant < runs; ++variant) compare_program(seed, variant, size);
    if (given != nullptr) {
      std::cout << "seed " << seed << ": " << runs << " programs\n" << std::flush;
    }
  }
}

class RandomPrograms : public OnTarget {
 protected:
  static void compare(uint32_t family) {
    const uint32_t first = family * 500 + static_cast<uint32_t>(GetParam()) * 100;
    if (GetParam() == Target::tiny_limits) {
      compare_programs(first, 12, 90000);
    } else {
      compare_programs(first, 14, 200);
      compare_programs(first + 50, 8, 30000);
    }
  }
};
RUN_ON(RandomPrograms, Target::gpu, Target::default_limits, Target::tiny_limits);

TEST_P(RandomPrograms, MatchTheHost) { compare(0); }

TEST_P(RandomPrograms, MatchTheHostInExactMode) {
  const ExactScope exact;
  compare(1);
}

}  // namespace
}  // namespace wgt::test
