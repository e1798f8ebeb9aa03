#include <algorithm>
#include <cmath>
#include <random>

#include "case.hpp"

namespace wgt::bench {
namespace {

bool is_prime(int64_t number) {
  for (int64_t factor = 2; factor * factor <= number; ++factor) {
    if (number % factor == 0) return false;
  }
  return true;
}

/// The standard fixes the engine's numbers but not a distribution's, so these are spelt out.
class Draw {
 public:
  Draw(uint64_t seed, int64_t elements) : engine_(seed), elements_(elements) {}

  /// Every order of magnitude is as likely. Nothing passes a quarter of the elements.
  int64_t size(int64_t least, int64_t most) {
    const double share = static_cast<double>(engine_() >> 11) * 0x1p-53;
    const double drawn =
        static_cast<double>(least) *
        std::pow(static_cast<double>(most + 1) / static_cast<double>(least), share);
    return std::min(static_cast<int64_t>(drawn), elements_ / 4);
  }

  int64_t prime(int64_t least, int64_t most) {
    int64_t number = size(least, most);
    while (!is_prime(number)) ++number;
    return number;
  }

  /// One more or one less than a power of two.
  int64_t off_by_one(int64_t least, int64_t most) {
    const auto power = std::bit_floor(static_cast<uint64_t>(size(least, most)));
    return static_cast<int64_t>(power) + (engine_() % 2 == 0 ? 1 : -1);
  }

  /// These sizes, with the one that is 0 chosen for between half of the elements and all.
  Shape fill(Shape shape) {
    int64_t others = 1;
    for (const int64_t size : shape) others *= std::max<int64_t>(size, 1);
    *std::ranges::find(shape, 0) = std::max<int64_t>(elements_ / 64 * size(32, 64) / others, 2);
    return shape;
  }

  /// Any order of the axes in which the last one moves.
  Dims order(int rank) {
    Dims axes;
    for (int axis = 0; axis < rank; ++axis) axes.push_back(axis);
    for (int axis = rank - 1; axis > 0; --axis) {
      std::swap(axes[axis], axes[static_cast<int64_t>(engine_() % axis)]);
    }
    return axes;
  }

  /// A size that shrinks as the side of a square of all the elements does.
  int64_t side(int64_t least, int64_t most) {
    const double scale = std::sqrt(static_cast<double>(elements_) / (1 << 26));
    return std::max<int64_t>(std::llround(static_cast<double>(size(least, most)) * scale), 2);
  }

 private:
  std::mt19937_64 engine_;
  int64_t elements_;
};

using Cases = std::vector<Case>;

Case along(const std::string& name, const std::string& program, const Shape& shape, int axis,
           Dtype dtype = float32) {
  return {name, program, {{shape, dtype}}, axis};
}

// clang-format off
Cases maps(Draw& draw) {
  const Shape wide = draw.fill({0, draw.prime(1000, 30000)});
  const Shape tall = draw.fill({0, draw.size(2, 15)});
  const Shape square = draw.fill({0, draw.off_by_one(4096, 8192)});
  const Input halves{draw.fill({0, draw.size(100, 10000)}), float16};
  const Input brains{draw.fill({0, draw.prime(100, 10000)}), bfloat16};
  const Input bytes{draw.fill({0, draw.prime(100, 10000)}), int8};
  const Input longs{draw.fill({0, draw.prime(100, 10000)}), int64};
  return {
    {"add a prime row", "add", {{wide}, {wide[1]}}},
    {"add a column, tall", "add", {{tall}, {{tall[0], 1}}}},
    {"add a transposed view", "add_transposed", {{square}, {{square[1], square[0]}}}},
    {"chain, float16", "chain", {halves, halves, halves}},
    {"add a row, bfloat16", "add", {brains, {brains.shape[1], bfloat16}}},
    {"add, int8", "add", {bytes, bytes}},
    {"add, int64", "add", {longs, longs}},
    {"stepped view", "stepped", {{draw.fill({0, draw.prime(1000, 10000)})}}, draw.size(2, 12)},
  };
}

Cases reductions(Draw& draw) {
  return {
    along("sum, short rows", "sum", draw.fill({0, draw.size(2, 40)}), 1),
    along("sum, off-by-one rows", "sum", draw.fill({0, draw.off_by_one(64, 32768)}), 1),
    along("sum, very long rows", "sum", draw.fill({0, draw.prime(100000, 8000000)}), 1),
    along("sum, columns, tall", "sum", draw.fill({0, draw.size(2, 100)}), 0),
    along("sum, columns, flat", "sum", draw.fill({draw.size(2, 100), 0}), 0),
    along("sum, middle axis", "sum", draw.fill({0, draw.size(10, 1000), draw.size(3, 200)}), 1),
    along("max, float16", "max", draw.fill({0, draw.size(100, 10000)}), 1, float16),
    along("sum, uint8", "sum", draw.fill({0, draw.size(100, 10000)}), 1, uint8),
    along("sum, columns, int64", "sum", draw.fill({0, draw.size(100, 10000)}), 0, int64),
    along("argmax", "argmax", draw.fill({0, draw.prime(100, 10000)}), 1),
  };
}

Cases whole_rows(Draw& draw) {
  const Shape features = draw.fill({0, draw.size(100, 5000)});
  return {
    along("softmax, short rows", "softmax", draw.fill({0, draw.size(2, 40)}), 1),
    along("softmax, prime rows", "softmax", draw.fill({0, draw.prime(50, 2000)}), 1),
    along("softmax, off-by-one rows", "softmax", draw.fill({0, draw.off_by_one(2048, 16384)}), 1),
    along("softmax, very long rows", "softmax", draw.fill({0, draw.size(40000, 300000)}), 1),
    along("softmax, middle axis", "softmax", draw.fill({0, draw.size(10, 1000), draw.size(16, 1000)}), 1),
    along("softmax, float16", "softmax", draw.fill({0, 8 * draw.size(16, 1024)}), 1, float16),
    {"layer norm", "layer_norm", {{features}, {features[1]}, {features[1]}}},
    along("cumulative sum, vector", "cumulative_sum", draw.fill(0), 0),
    along("cumulative sum, rows", "cumulative_sum", draw.fill({0, draw.size(100, 30000)}), 1),
    along("cumulative sum, columns", "cumulative_sum", draw.fill({0, draw.size(100, 30000)}), 0),
    {"sort, vector", "sort", {{draw.fill({0, 16})[0]}}},
    {"sort, rows", "sort", {{{draw.side(2000, 8000), draw.side(100, 3000)}}}},
  };
}

Cases movements(Draw& draw) {
  const auto transposed = [&](const std::string& name, const Shape& shape, Dtype dtype = float32) {
    return Case{name, "permute", {{draw.fill(shape), dtype}}, {1, 0}};
  };
  const auto small = [&] { return draw.size(3, 12); };
  const Shape table = draw.fill({0, draw.size(16, 2000)});
  const Input some_rows{table[0], int32, table[0]};
  const int64_t length = draw.fill({0, 4})[0];
  return {
    transposed("transpose, primes", {0, draw.prime(1000, 30000)}),
    transposed("transpose, tall", {0, draw.size(2, 15)}),
    transposed("transpose, flat", {draw.size(2, 15), 0}),
    transposed("transpose, float16", {0, draw.size(1000, 30000)}, float16),
    transposed("transpose, uint8", {0, draw.size(1000, 30000)}, uint8),
    transposed("transpose, int64", {0, draw.size(1000, 30000)}, int64),
    {"permute, rank 4", "permute", {{draw.fill({0, draw.size(8, 64), draw.size(8, 64), draw.size(8, 64)})}}, draw.order(4)},
    {"permute, rank 6", "permute", {{draw.fill({0, small(), small(), small(), small(), small()})}}, draw.order(6)},
    {"take rows", "take", {{table}, some_rows}},
    {"take elements", "take", {{length}, {length, int32, length}}},
    {"scatter_add rows", "scatter_add", {{table}, some_rows}, table[0]},
    {"scatter_add, histogram", "scatter_add", {{length / 8}, {length / 8, int32, 1000}}, 1000},
  };
}

Case product(const std::string& name, int64_t rows, int64_t inner, int64_t columns,
             const Dims& is_transposed = {0, 0}, Dtype dtype = float32) {
  return {name, "matmul",
          {{is_transposed[0] != 0 ? Shape{inner, rows} : Shape{rows, inner}, dtype},
           {is_transposed[1] != 0 ? Shape{columns, inner} : Shape{inner, columns}, dtype}},
          is_transposed};
}

Cases products(Draw& draw) {
  const auto any = [&] { return draw.side(800, 4000); };
  const auto drawn = [&](std::initializer_list<int64_t> sizes, const std::string& name,
                         const Dims& is_transposed = {0, 0}, Dtype dtype = float32) {
    return product(name, sizes.begin()[0], sizes.begin()[1], sizes.begin()[2], is_transposed, dtype);
  };
  const auto batched = [&](const std::string& name, int64_t least, int64_t most) {
    const Shape sizes{draw.size(least, most), draw.size(least, most), draw.size(least, most)};
    const int64_t batch = draw.fill({0, 2 * most, most})[0];
    return Case{name, "matmul", {{{batch, sizes[0], sizes[1]}}, {{batch, sizes[1], sizes[2]}}}, {0, 0}};
  };
  const Shape matrix = draw.fill({0, draw.prime(1000, 30000)});
  const auto conv = [&](const std::string& name, Dtype dtype) {
    const Shape image{draw.side(16, 64), draw.side(32, 128), draw.size(20, 70), draw.size(20, 70)};
    return Case{name, "conv", {{image, dtype}, {{draw.side(32, 256), image[1], 3, 3}, dtype}}, 1};
  };
  const auto attention = [&](const std::string& name, Dtype dtype) {
    const Input heads{{4, draw.side(6, 24), draw.side(400, 2000), 32 * draw.size(1, 4)}, dtype};
    return Case{name, "attention", {heads, heads, heads}};
  };
  return {
    drawn({any(), any(), any()}, "matmul"),
    drawn({any(), any(), any()}, "matmul, left transposed", {1, 0}),
    drawn({any(), any(), any()}, "matmul, right transposed", {0, 1}),
    drawn({8 * any(), draw.side(500, 2000), draw.size(8, 100)}, "matmul, tall"),
    drawn({draw.size(8, 100), 2 * any(), 2 * any()}, "matmul, flat"),
    drawn({2 * any(), draw.size(8, 100), 2 * any()}, "matmul, short inner"),
    drawn({draw.size(30, 200), draw.fill({0, 200})[0], draw.size(30, 200)}, "matmul, long inner"),
    drawn({any(), any(), any()}, "matmul, float16", {0, 0}, float16),
    batched("matmul, tiny batches", 2, 12),
    batched("matmul, small batches", 16, 100),
    {"matrix x vector", "matmul", {{matrix}, {matrix[1]}}, {0, 0}},
    {"vector x matrix", "matmul", {{matrix[0]}, {matrix}}, {0, 0}},
    conv("conv", float32),
    conv("conv, float16", float16),
    attention("attention", float32),
    attention("attention, float16", float16),
  };
}
// clang-format on

}  // namespace

std::vector<Case> sweep_cases(uint64_t seed, int64_t elements) {
  Draw draw(seed, elements);
  Cases cases;
  for (const auto family : {maps, reductions, whole_rows, movements, products}) {
    std::ranges::move(family(draw), std::back_inserter(cases));
  }
  return cases;
}

}  // namespace wgt::bench
