#include <malloc.h>
#include <pthread.h>

#include "support.hpp"

namespace wgt::test {
namespace {

constexpr int64_t mebibyte = 1 << 20;

int64_t heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
}

class AMillionOperations : public OnGpu {
 protected:
  /// Each round has a hundred, on a shape that no earlier round had.
  static void hold_flat_memory(bool reads) {
    Array total = zeros({}, int32);
    int64_t expected = 0;
    int64_t settled_heap = 0;
    for (int round = 1; round <= 10000; ++round) {
      Array x = arange(4 * round, int32);
      for (int i = 0; i < 96; ++i) x = x + 1;
      total = total + max(x);
      expected += 4 * round + 95;
      if (reads) {
        ASSERT_EQ(total.item<int64_t>(), expected);
      }
      if (round == 3000) settled_heap = heap_bytes();
    }
    EXPECT_EQ(total.item<int64_t>(), expected);
    EXPECT_LT(heap_bytes() - settled_heap, 16 * mebibyte);
    const Counters counters = device().counters();
    EXPECT_LT(counters.live_bytes + counters.pooled_bytes, 16 * mebibyte);
  }
};

TEST_F(AMillionOperations, WithReads) { hold_flat_memory(true); }
TEST_F(AMillionOperations, WithNone) { hold_flat_memory(false); }

/// So small that a frame for each node would overflow it.
void on_small_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, mebibyte);
  const auto run = [](void* given) -> void* {
    EXPECT_NO_THROW((*static_cast<std::function<void()>*>(given))());
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &work), 0);
  pthread_join(thread, nullptr);
}

Arrays long_chain(const Arrays& given) {
  Array x = given[0];
  for (int i = 0; i < 100000; ++i) x = x + given[1];
  return {x};
}

using DeepChain = OnTarget;
RUN_ON(DeepChain, Target::host, Target::gpu);

TEST_P(DeepChain, IsEvaluatedDifferentiatedAndFreed) {
  on_small_stack([] {
    const Arrays inputs{stored(zeros(4)), stored(ones(4))};
    EXPECT_TRUE(holds(long_chain(inputs)[0][0], {100000}));
    const Loss loss = [](const Arrays& x) { return sum(long_chain(x)[0]); };
    EXPECT_TRUE(holds(grad(loss)(inputs)[1][0], {100000}));
  });
}

// Only under a trace does all of it wait at once.
TEST_P(DeepChain, IsCompiledAndFreed) {
  on_small_stack([] {
    EXPECT_TRUE(holds(compile(long_chain)({stored(zeros(4)), stored(ones(4))})[0][0], {100000}));
  });
}

}  // namespace
}  // namespace wgt::test
