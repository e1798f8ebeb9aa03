// The host device takes these from JavaScript. The C library's own, with their tables, would
// be a twentieth of the download. Exact mode uses none of them.

#include <cstring>

#include "port.hpp"

#define WGT_FROM_MATH(name)                                                                \
  [[clang::import_module("Math"), clang::import_name(#name)]] double web_##name(double x); \
  extern "C" double name(double x) { return web_##name(x); }

WGT_FROM_MATH(exp)
WGT_FROM_MATH(expm1)
WGT_FROM_MATH(log)
WGT_FROM_MATH(log1p)
WGT_FROM_MATH(log2)
WGT_FROM_MATH(log10)
WGT_FROM_MATH(sin)
WGT_FROM_MATH(cos)
WGT_FROM_MATH(tan)
WGT_FROM_MATH(asin)
WGT_FROM_MATH(acos)
WGT_FROM_MATH(tanh)

[[clang::import_module("Math"), clang::import_name("pow")]] double web_pow(double x, double y);

// In C these are 1, and in JavaScript NaN.
extern "C" double pow(double x, double y) {
  return x == 1 || (x == -1 && __builtin_isinf(y) != 0) ? 1 : web_pow(x, y);
}

WGT_IMPORT("parseNumber") double web_parse_number(const char* text, size_t length);

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the linker's --wrap.
extern "C" double __wrap_strtod(const char* text, char** /*end*/) {
  return web_parse_number(text, std::strlen(text));
}
