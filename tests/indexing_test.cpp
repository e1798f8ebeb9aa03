// The Python tests compare these operations with NumPy. Here they meet small limits.

#include <cmath>

#include "support.hpp"

namespace wgt::test {
namespace {

/// Repeats, and both ends.
Array indices(int64_t count, int64_t bound) {
  return stored(arange(count) * 7919 % (2 * bound) - bound);
}

using Indexing = OnTarget;
RUN_ON(Indexing, Target::default_limits, Target::tiny_limits);

TEST_P(Indexing, GathersFromTablesOfAnySize) {
  for (const Dtype dtype : {uint8, float32, complex128}) {
    EXPECT_TRUE(
        agrees_with_host([&] { return take(noise({700, 210}, dtype).T(), indices(500, 700), 1); }));
  }
  EXPECT_TRUE(
      agrees_with_host([] { return sum(take(noise({9000, 8}), indices(300, 9000), 0), 1); }));
  EXPECT_TRUE(holds(take(full(5, 2.0), asarray({1, -1})), {2, 2}));
}

TEST_P(Indexing, ScattersKeepTheLastValueOrAddThemAll) {
  for (const Dtype dtype : {int8, float32}) {
    for (const auto write : {scatter, scatter_add}) {
      EXPECT_TRUE(agrees_with_host([&] {
        const Array x = noise({700, 210}, dtype);
        write(flip(x), {indices(2000, 700), Index(Slice{5, 25})}, noise({2000, 20}, dtype, 1));
        return x;
      }));
    }
  }
}

TEST_P(Indexing, MasksSelectAndWrite) {
  EXPECT_TRUE(agrees_with_host([] {
    const Array x = noise({300, 301});
    const Array chosen = gather(x, {x > 0.5});
    scatter(x, {x > 0.5}, flip(chosen));
    scatter(x, {x < 0}, 7);
    return x;
  }));
}

TEST_P(Indexing, AScatterIsInPlace) {
  const Array table = stored(zeros({1000, 256}));
  device().release_caches();
  const int64_t start = device().counters().live_bytes;
  scatter_add(table, {asarray({3, 900, 3})}, 1);
  EXPECT_LT(device().counters().peak_bytes - start, table.nbytes() / 10);
  EXPECT_TRUE(holds(take(table.T()[0], asarray({2, 3, 900})), {0, 2, 1}));
}

TEST_P(Indexing, ScansAlongAnyAxis) {
  for (const Shape& shape : {Shape{70001, 1}, {300, 301}, {9000, 7}, {520, 4100}, {1001, 12}}) {
    for (const int axis : {0, 1}) {
      EXPECT_TRUE(agrees_with_host([&] { return cumulative_sum(noise(shape, int32), axis); }));
    }
  }
}

TEST_P(Indexing, SortsManyRowsAndLongOnes) {
  for (const Shape& shape : {Shape{9000, 5}, {90, 500}, {5, 8000}}) {
    EXPECT_TRUE(agrees_with_host([&] { return argsort(noise(shape, int64)); }));
  }
}

TEST_P(Indexing, SortsWordsStablyWithNansLast) {
  for (const bool descending : {false, true}) {
    EXPECT_TRUE(agrees_with_host([&] {
      const Array whole = noise({3, 9001}, int8);
      return sort(where(whole == 3, NAN, whole * sign(noise(9001)) * 1.0), -1, descending);
    }));
  }
  EXPECT_TRUE(holds(sort(asarray({0.0, NAN, -0.0, -1.0, 0.0})), {-1, 0.0, -0.0, 0.0, NAN}));
  const Array extremes = asarray({INT32_MAX, INT32_MIN, INT32_MAX, 0}, int32);
  EXPECT_TRUE(holds(sort(extremes), {INT32_MIN, 0, INT32_MAX, INT32_MAX}));
}

TEST_P(Indexing, TransposesIntoLinesOfAnyLength) {
  for (const Dtype dtype : {uint8, float16, float32}) {
    EXPECT_TRUE(agrees_with_host([&] { return copy(noise({3, 131, 70}, dtype).mT()); }));
    EXPECT_TRUE(agrees_with_host([&] { return noise({33, 301}, dtype).T() + noise(33, dtype); }));
  }
}

TEST(Sort, RefusesARowThatNoBindingHolds) {
  const Array x = noise(20000, float32, 0, device_for(Target::tiny_limits));
  EXPECT_ERROR(MemoryError, eval(argsort(x)), "20000", "largest binding");
}

}  // namespace
}  // namespace wgt::test
