#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

// Enough of WGSL to compile wgsl/portable.wgsl as C++. The build rewrites `fn`, `let`, `var`,
// `const` and `name: type`; everything else in that file is the same in both languages.
namespace wgt::graph::portable {

using f32 = float;
using i32 = int32_t;
using u32 = uint32_t;

struct vec2f {
  vec2f(f32 first, f32 second) : x(first), y(second) {}
  f32 x, y;
};

struct vec3f {
  vec3f(f32 first, f32 second, f32 third) : x(first), y(second), z(third) {}
  f32 x, y, z;
};

struct vec2u {
  vec2u(u32 first, u32 second) : x(first), y(second) {}
  u32 x, y;
};

using std::min;

/// Unlike `std::clamp` this never returns NaN, so what follows cannot overflow an integer.
inline f32 clamp(f32 x, f32 low, f32 high) { return x > low ? std::min(x, high) : low; }

template <class To, class From>
To bitcast(From value) {
  return std::bit_cast<To>(value);
}

template <class T>
T select(T if_false, T if_true, bool condition) {
  return condition ? if_true : if_false;
}

template <class... Words>
std::array<u32, sizeof...(Words)> array(Words... words) {
  return {words...};
}

// The library is built with -ffp-contract=off, so each of these rounds on its own.
inline f32 add(f32 a, f32 b) { return a + b; }
inline f32 sub(f32 a, f32 b) { return a - b; }
inline f32 mul(f32 a, f32 b) { return a * b; }

#include "portable_wgsl.inc"

}  // namespace wgt::graph::portable
