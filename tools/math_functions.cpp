#include <algorithm>
#include <cmath>
#include <wgtensor/wgtensor.hpp>

#include "accuracy.hpp"

namespace wgt::tools {
namespace {

/// The reference is rounded too, so a correct result may seem a hair over half a unit off.
constexpr double correctly_rounded = 0.501;

Wide floored_remainder(Wide a, Wide b) {
  const Wide rest = std::fmod(a, b);
  return std::copysign(rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest, b);
}

/// Not `floor(a / b)`, whose quotient may round up to a whole number.
Wide floored_quotient(Wide a, Wide b) {
  if (b == 0 || std::isinf(a) || std::isinf(b)) return a / b;
  const Wide rest = std::fmod(a, b);
  const bool wraps = rest != 0 && (rest < 0) != (b < 0);
  return std::copysign(std::nearbyint((a - rest) / b) - (wraps ? 1 : 0), a / b);
}

template <Array (*function)(const Array&)>
Array unary(const Array& a, const Array& /*b*/) {
  return function(a);
}

template <Array (*function)(const Operand&, const Operand&)>
Array binary(const Array& a, const Array& b) {
  return function(a, b);
}

std::vector<MathFunction> in_float32() {
  return {
      {"add", binary<add>, [](Wide a, Wide b) { return a + b; }, Pairing::any, correctly_rounded},
      {"multiply", binary<multiply>, [](Wide a, Wide b) { return a * b; }, Pairing::any,
       correctly_rounded},
      {"divide", binary<divide>, [](Wide a, Wide b) { return a / b; }, Pairing::any},
      {"sqrt", unary<sqrt>, [](Wide a, Wide) { return std::sqrt(a); }},
      {"exp", unary<exp>, [](Wide a, Wide) { return std::exp(a); }},
      {"log", unary<log>, [](Wide a, Wide) { return std::log(a); }},
      {"sin", unary<sin>, [](Wide a, Wide) { return std::sin(a); }},
      {"cos", unary<cos>, [](Wide a, Wide) { return std::cos(a); }},
      {"tan", unary<tan>, [](Wide a, Wide) { return std::tan(a); }},
      {"tanh", unary<tanh>, [](Wide a, Wide) { return std::tanh(a); }},
      {"erf", unary<erf>, [](Wide a, Wide) { return std::erf(a); }},
      {"expm1", unary<expm1>, [](Wide a, Wide) { return std::expm1(a); }},
      {"log1p", unary<log1p>, [](Wide a, Wide) { return std::log1p(a); }},
      {"log2", unary<log2>, [](Wide a, Wide) { return std::log2(a); }},
      {"log10", unary<log10>, [](Wide a, Wide) { return std::log10(a); }},
      {"sinh", unary<sinh>, [](Wide a, Wide) { return std::sinh(a); }},
      {"cosh", unary<cosh>, [](Wide a, Wide) { return std::cosh(a); }},
      {"asin", unary<asin>, [](Wide a, Wide) { return std::asin(a); }},
      {"acos", unary<acos>, [](Wide a, Wide) { return std::acos(a); }},
      {"atan", unary<atan>, [](Wide a, Wide) { return std::atan(a); }},
      {"asinh", unary<asinh>, [](Wide a, Wide) { return std::asinh(a); }},
      {"acosh", unary<acosh>, [](Wide a, Wide) { return std::acosh(a); }},
      {"atanh", unary<atanh>, [](Wide a, Wide) { return std::atanh(a); }},
      {"sigmoid", unary<sigmoid>, [](Wide a, Wide) { return 1 / (1 + std::exp(-a)); }},
      {"reciprocal", unary<reciprocal>, [](Wide a, Wide) { return 1 / a; }},
      {"rsqrt", unary<rsqrt>, [](Wide a, Wide) { return 1 / std::sqrt(a); }},
      {"atan2", binary<atan2>, [](Wide a, Wide b) { return std::atan2(a, b); }, Pairing::any},
      {"hypot", binary<hypot>, [](Wide a, Wide b) { return std::hypot(a, b); }, Pairing::any},
      {"pow", binary<pow>, [](Wide a, Wide b) { return std::pow(a, b); }, Pairing::exponent},
      {"remainder", binary<remainder>, floored_remainder, Pairing::any},
      {"floor_divide", binary<floor_divide>, floored_quotient, Pairing::any},
  };
}

}  // namespace

std::vector<MathFunction> math_functions(Device device) {
  constexpr std::array<std::string_view, 6> with_exact_form{"divide", "sqrt", "exp",
                                                            "log",    "sin",  "cos"};
  std::vector<MathFunction> functions;
  for (const MathFunction& function : in_float32()) {
    functions.push_back(function);
    if (device.info().has_float64) functions.emplace_back(function).dtype = float64;
    const auto* const listed = std::ranges::find(with_exact_form, function.name);
    if (listed == with_exact_form.end()) continue;
    functions.emplace_back(function).exact = true;
    if (*listed == "divide" || *listed == "sqrt") functions.back().bound = correctly_rounded;
  }
  return functions;
}

}  // namespace wgt::tools
