#include <bit>
#include <cfloat>
#include <cmath>
#include <random>

#include "altered_port.hpp"
#include "support.hpp"

namespace wgt::test {
namespace {

/// The tree, stated without the library: each level adds neighbours, and an odd last one moves up.
template <class Round>
float tree_sum(std::vector<float> terms, Round round) {
  while (terms.size() > 1) {
    std::vector<float> next;
    for (size_t i = 0; i < terms.size(); i += 2) {
      next.push_back(i + 1 < terms.size() ? round(terms[i] + terms[i + 1]) : terms[i]);
    }
    terms = next;
  }
  return terms.empty() ? 0.0F : terms[0];
}

float flush(float x) { return std::abs(x) < FLT_MIN ? std::copysign(0.0F, x) : x; }

float round_to_float16(float x) {
  const int place = std::max(std::ilogb(x), -14) - 10;
  return std::ldexp(std::nearbyint(std::ldexp(x, -place)), place);
}

/// Random signs and significands, with exponents from `lowest` to `highest`.
Array spread(const Shape& shape, int lowest, int highest, uint32_t seed, Dtype dtype = float32) {
  std::mt19937 random(seed);
  std::vector<float> numbers(element_count(shape));
  for (float& number : numbers) {
    const auto exponent = static_cast<uint32_t>(127 + lowest + random() % (highest - lowest + 1));
    number = std::bit_cast<float>((static_cast<uint32_t>(random()) & 0x807fffffU) | exponent << 23);
  }
  return astype(asarray(numbers, shape), dtype);
}

// Subnormals and NaN included.
Array anything(uint32_t seed, Dtype dtype = float32) {
  return spread(40000, -127, 128, seed, dtype);
}
Array moderate(const Shape& shape, uint32_t seed, Dtype dtype = float32) {
  return spread(shape, -8, 2, seed, dtype);
}
Array tiny(const Shape& shape, uint32_t seed) { return spread(shape, -66, -60, seed); }

uint64_t fnv1a(const Array& x) {
  uint64_t hash = 0xcbf29ce484222325U;
  for (const std::byte byte : bytes_of(x)) {
    hash = (hash ^ std::to_integer<uint64_t>(byte)) * 0x100000001b3U;
  }
  return hash;
}

struct HashedCase {
  const char* name;
  uint64_t hash;
  Array (*run)();
};

// These hashes are a promise to users: a change to one changes what their programs compute.
// clang-format off
constexpr std::array<HashedCase, 28> hashed_cases{{
  {"add", 0x431b62290793d30eU, [] { return anything(1) + anything(2); }},
  {"subtract near zero", 0x3a45efddb86702cdU, [] { return spread(9000, -127, -123, 1) - spread(9000, -127, -123, 2); }},
  {"multiply", 0xe7d9cb3724ac0d92U, [] { return anything(1) * anything(2); }},
  {"products at the least normal", 0x64e1f6379afb3d25U, [] { const Array x = moderate(9000, 1); return x * (FLT_MIN / x); }},
  {"divide", 0xb71bd8fd0b20cdefU, [] { return anything(1) / anything(2); }},
  {"sqrt", 0x986595f7963e51ceU, [] { return sqrt(anything(1)); }},
  {"exp", 0x5790caab9381149cU, [] { return exp(concat({anything(1), spread(40000, -4, 6, 2)})); }},
  {"log", 0x5637f201658654eeU, [] { return log(anything(1)); }},
  {"sin", 0x5b727c6e177a80f6U, [] { return sin(anything(1)); }},
  {"cos", 0x85437da6c0fb9ef9U, [] { return cos(anything(1)); }},
  {"fused", 0x19cf6a95cb03a004U, [] { const Array x = moderate(9000, 1); return (x * x + moderate(9000, 2)) * x - exp(x) / x; }},
  {"float16", 0xaff337893295af4aU, [] { const Array x = spread(9000, -26, 16, 1, float16); return x * flip(x) + sqrt(x) / x; }},
  {"bfloat16", 0x201110915312769dU, [] { const Array x = anything(1, bfloat16); return x * flip(x) + log(x); }},
  {"sum", 0x95151b11a4654c22U, [] { return sum(moderate(300007, 1)); }},
  {"sum of a transpose", 0x250a5b80750192b2U, [] { return sum(moderate({130, 77}, 1).T()); }},
  {"sum near zero", 0xb5e3d457204ea913U, [] { return sum(spread({300, 70}, -127, -124, 1), 0); }},
  {"sum of float16", 0x3c29d4a9065818ccU, [] { return sum(moderate({5, 9001}, 1, float16), 1); }},
  {"sum of bfloat16", 0x7b6f275e407b4badU, [] { return sum(moderate({5, 9001}, 1, bfloat16), 1); }},
  {"mean", 0xf4ecb0119a01ab77U, [] { return mean(moderate({7, 33, 19}, 1), {0, 2}); }},
  {"min", 0xb88e913288be54b5U, [] { return min(reshape(anything(1), {-1, 4}), 1); }},
  {"max", 0xb36685b43c71981eU, [] { return max(reshape(anything(1), {4, -1}), 0); }},
  {"vector_norm", 0x28be2a42a0553da1U, [] { return vector_norm(concat({moderate({9, 999}, 1), tiny({9, 999}, 2)}), 1); }},
  {"dot", 0x7eac0f086f7e7a18U, [] { return dot(moderate(20011, 1), moderate(20011, 2)); }},
  {"matrix by vector", 0x1d59a188a03e0508U, [] { return matmul(moderate({70, 301}, 1), moderate(301, 2)); }},
  {"vector by matrices", 0xf0e005d3ffe15ae0U, [] { return matmul(moderate(301, 1), moderate({2, 301, 70}, 2)); }},
  {"matmul", 0xbbf7c99d11243c2bU, [] { return matmul(moderate({2, 70, 601}, 1), moderate({33, 601}, 2).T()); }},
  {"matmul near zero", 0xcb15fb146d2cede7U, [] { return matmul(tiny({20, 53}, 1), tiny({53, 21}, 2)); }},
  {"matmul of float16", 0x239517732995433cU, [] { return matmul(moderate({20, 53}, 1, float16), moderate({53, 21}, 2, float16)); }},
}};
// clang-format on

class Exact : public OnTarget {
  ExactScope scope_;
};
RUN_ON(Exact, Target::host, Target::gpu, Target::default_limits);

TEST_P(Exact, CasesHaveTheirCommittedHashes) {
  for (const HashedCase& hashed : hashed_cases) {
    EXPECT_EQ(fnv1a(hashed.run()), hashed.hash) << hashed.name;
  }
}

TEST_P(Exact, SumsFollowTheTreeInLogicalOrder) {
  for (const Array& x :
       {moderate(300007, 1), moderate({130, 77}, 1).T(), flip(moderate(5, 1)), moderate(0, 1)}) {
    const float expected = tree_sum(x.to_vector<float>(), flush);
    EXPECT_TRUE(holds(sum(x), {expected}));
    EXPECT_TRUE(holds(mean(x), {expected / static_cast<float>(x.size())}));
  }
  const Array half = moderate({5, 9001}, 1, float16)[0];
  EXPECT_TRUE(holds(sum(half), {tree_sum(half.to_vector<float>(), round_to_float16)}));
  const Array brain = moderate({5, 9001}, 1, bfloat16)[0];
  EXPECT_TRUE(holds(sum(brain), {tree_sum(brain.to_vector<float>(), flush)}));
  EXPECT_TRUE(holds(sum(stored(full(1000, -0.0))), {-0.0}));
}

void expect_tree_product(const Array& a, const Array& b, float (*round)(float)) {
  const int64_t inner = a.shape()[1];
  const int64_t columns = b.shape()[1];
  const std::vector<float> left = a.to_vector<float>();
  const std::vector<float> right = b.to_vector<float>();
  std::vector<float> expected;
  for (int64_t i = 0; i < a.shape()[0] * columns; ++i) {
    std::vector<float> products(inner);
    for (int64_t k = 0; k < inner; ++k) {
      products[k] = round(left[i / columns * inner + k] * right[k * columns + i % columns]);
    }
    expected.push_back(tree_sum(products, round));
  }
  EXPECT_TRUE(matches(astype(matmul(a, b), float32), asarray(expected, {a.shape()[0], columns})));
}

TEST_P(Exact, ProductsFollowTheTree) {
  expect_tree_product(moderate({2, 70, 601}, 1)[0], moderate({33, 601}, 2).T(), flush);
  expect_tree_product(moderate({1, 20011}, 1), moderate({20011, 1}, 2), flush);
  expect_tree_product(tiny({20, 53}, 1), tiny({53, 21}, 2), flush);
  expect_tree_product(moderate({20, 53}, 1, float16), moderate({53, 21}, 2, float16),
                      round_to_float16);
}

TEST_P(Exact, SubnormalsFlushAndNanHasOnePattern) {
  EXPECT_TRUE(holds(asarray({1e-40, -1e-40}) * 1e30, {0.0, -0.0}));
  EXPECT_TRUE(holds(asarray({0x1p-24}, float16) * 3, {0x3p-24}));
  const Array invalid = asarray(std::vector{-NAN, -1.0F, -INFINITY});
  EXPECT_EQ(bytes_of(sqrt(invalid)), bytes_of(asarray(std::vector<uint32_t>(3, 0x7fc00000))));
}

TEST_P(Exact, OperationsWithNoExactFormAreRefused) {
  const Array x = ones(2);
  EXPECT_ERROR(ValueError, tanh(x), "tanh", "no exact form");
  EXPECT_ERROR(ValueError, pow(x, 2), "pow", "no exact form");
  EXPECT_TRUE(holds(asarray({7}) % 4, {3}));
  const ExactScope inexact(false);
  EXPECT_TRUE(holds(pow(x, 2), {1, 1}));
}

TEST_P(Exact, TheModeIsFixedWhenAnOperationIsRecorded) {
  const Array x = asarray({2048, 1, 1}, float16);
  const Array rounded_each_time = sum(x);
  const ExactScope inexact(false);
  EXPECT_TRUE(holds(rounded_each_time, {2048}));
  EXPECT_TRUE(holds(sum(x), {2050}));
}

TEST(SelfCheck, RefusesADeviceThatRoundsOtherwise) {
  auto* port = new AlteredPort;
  port->rewrite_shader = [](std::string wgsl) {
    const std::string_view product = "fma(a, b, params.negative_zero)";
    const size_t at = wgsl.find(product);
    return at == std::string::npos
               ? wgsl
               : wgsl.replace(at, product.size(), "from_bits(bitcast<u32>(a * b) & ~1u)");
  };
  const Array x = ones(2, float32, AlteredPort::open(port));
  for (int attempt = 0; attempt < 2; ++attempt) {
    const ExactScope exact;
    EXPECT_ERROR(DeviceError, x + x, "self-check", "host");
  }
  EXPECT_TRUE(holds(x + x, {2, 2}));
}

}  // namespace
}  // namespace wgt::test
