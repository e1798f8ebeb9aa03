#include "support.hpp"

namespace wgt::test {
namespace {

using Writes = OnTarget;
RUN_ON(Writes, Target::host, Target::gpu);

TEST_P(Writes, EveryViewSeesAWrite) {
  const Array x = zeros({2, 3});
  const Array column = x.T()[1];
  x[0][1] = 5;
  x[1] = asarray({1, 2, 3});
  column *= 2;
  EXPECT_TRUE(holds(x, {0, 10, 0, 1, 4, 3}));
  EXPECT_TRUE(holds(column, {10, 4}));
}

TEST_P(Writes, EarlierResultsAndCopiesKeepTheirValues) {
  const Array x = asarray({1.0, 2.0, 3.0});
  const Array doubled = x * 2;
  const Array total = sum(x);
  const Array copied = copy(x);
  x[0] = 100;
  x += 1;
  copied[2] = -1;
  EXPECT_TRUE(holds(doubled, {2, 4, 6}));
  EXPECT_TRUE(holds(total, {6}));
  EXPECT_TRUE(holds(copied, {1, 2, -1}));
  EXPECT_TRUE(holds(x, {101, 3, 4}));
}

TEST_P(Writes, AssigningToANameRebindsIt) {
  const Array x = asarray({1, 2});
  Array name = x;
  EXPECT_TRUE(holds(name, {1, 2}));
  name = asarray({7, 8, 9});
  EXPECT_TRUE(holds(x, {1, 2}));
}

TEST_P(Writes, TheValueIsReadBeforeItIsOverwritten) {
  const Array x = stored(arange(5000));
  x[Slice{1}] = x[Slice{0, -1}];
  x.assign(flip(x));
  x[Slice{1}] += x[Slice{0, -1}];
  EXPECT_TRUE(holds(x[Slice{0, 3}], {4998, 4997 + 4998, 4996 + 4997}));
  EXPECT_TRUE(holds(x[Slice{-3}], {3, 1, 0}));

  const Array square = stored(reshape(arange(4.0), {2, 2}));
  square += square.T();
  square.assign(matmul(square, square));
  square -= mean(square, 0);
  EXPECT_TRUE(holds(square, {-4.5, -13.5, 4.5, 13.5}));
}

TEST_P(Writes, NeighboursInAWordAreLeftAlone) {
  for (const Dtype dtype : {uint8, float16, bool_}) {
    const Array x = stored(zeros(11, dtype));
    x[Slice{0, 2}] = 1;
    x[Slice{4, {}, 3}] = 1;
    x[Slice{4, 6}] += ones(2, dtype) > 1;
    EXPECT_TRUE(holds(x, {1, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1}));
  }
}

TEST_P(Writes, ACacheIsNotCopiedForEachToken) {
  const Array cache = stored(zeros({1000, 256}));
  std::vector<Array> scores;
  device().release_caches();
  const int64_t start = device().counters().live_bytes;
  for (int token = 0; token < 5; ++token) {
    cache[token] = token;
    cache[token] += 1;
    scores.push_back(sum(cache[Slice{0, token + 1}] * 2) / 512);
  }
  EXPECT_LT(device().counters().peak_bytes - start, cache.nbytes() / 10);
  EXPECT_TRUE(holds(stack(scores), {1, 3, 6, 10, 15}));
}

TEST_P(Writes, AResultThatCannotBeStoredDoesNotStopAWrite) {
  const Array x = asarray({1.0, 2.0});
  const Array hopeless = x[0] + sum(concat({zeros(int64_t{1} << 42), ones(1)}));
  x[1] = 5;
  EXPECT_TRUE(holds(x, {1, 5}));
  EXPECT_ERROR(MemoryError, eval(hopeless));
}

TEST_P(Writes, RefusedWritesChangeNothing) {
  const Array x = asarray({1, 2, 3}, int8);
  EXPECT_ERROR(ValueError, broadcast_to(x, {2, 3}).assign(0), "overlaps itself");
  EXPECT_ERROR(ValueError, as_strided(x, {2, 2}, {1, 1}) += 1, "overlaps itself");
  EXPECT_ERROR(ValueError, x.assign(300), "300", "int8");
  EXPECT_ERROR(ShapeError, x.assign(ones(2)), "(2,)", "(3,)");
  EXPECT_ERROR(ShapeError, x += ones({2, 3}, int8), "(2, 3)");
  EXPECT_ERROR(DtypeError, x /= 2, "float32", "int8");
  EXPECT_TRUE(holds(x, {1, 2, 3}));
}

}  // namespace
}  // namespace wgt::test
