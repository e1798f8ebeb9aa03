#include "accuracy.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <future>
#include <random>
#include <thread>
#include <wgtensor/wgtensor.hpp>

namespace wgt::tools {
namespace {

constexpr int64_t chunk_samples = 1 << 22;

struct Arguments {
  std::vector<float> a;
  std::vector<float> b;

  void add(float first, float second) {
    if (std::fpclassify(first) == FP_SUBNORMAL || std::fpclassify(second) == FP_SUBNORMAL) return;
    a.push_back(first);
    b.push_back(second);
  }
};

Arguments special_arguments() {
  // 0x1.f9cbe2p7 and 0x1.f37c8ap95 lie closest to multiples of pi / 2.
  constexpr std::array sizes{0.0F,  FLT_MIN,       0.5F,           1.0F,    2.0F,     3.0F,
                             6.0F,  44.0F,         88.72F,         89.0F,   1e3F,     8192.0F,
                             1e20F, 0x1.f9cbe2p7F, 0x1.f37c8ap95F, FLT_MAX, INFINITY, NAN};
  Arguments arguments;
  for (const float a : sizes) {
    for (const float b : sizes) {
      for (const int signs : {0, 1, 2, 3})
        arguments.add(signs % 2 == 0 ? a : -a, signs < 2 ? b : -b);
    }
  }
  return arguments;
}

float partner(float a, Pairing pairing, uint32_t random) {
  const double centred = random * 0x1p-31 - 1;
  if (pairing == Pairing::exponent) {
    const double exponent = centred * 130 / std::log2(std::abs(a));
    return static_cast<float>(a < 0 ? std::round(exponent) : exponent);
  }
  if (random % 2 == 0) return std::bit_cast<float>(random);
  return static_cast<float>(a * std::ldexp(centred, static_cast<int>(random / 2 % 32) - 28));
}

/// One argument from each of `chunk_samples` equal ranges of bit patterns.
Arguments spread_arguments(Pairing pairing, int64_t first, int64_t samples) {
  const uint64_t range = (uint64_t{1} << 32) / samples;
  std::mt19937 random(first);
  Arguments arguments;
  for (int64_t i = first; i < std::min(first + chunk_samples, samples); ++i) {
    const auto a = std::bit_cast<float>(static_cast<uint32_t>(i * range + random() % range));
    arguments.add(a, pairing == Pairing::none ? 0 : partner(a, pairing, random()));
  }
  return arguments;
}

double ulps_from(float found, double truth) {
  if (std::isnan(truth) || std::isnan(found))
    return std::isnan(truth) && std::isnan(found) ? 0 : INFINITY;
  if (std::signbit(found) != std::signbit(truth)) return INFINITY;
  // Infinity is one step past the greatest float, and zero stands for all that flushes.
  const double size = std::clamp<double>(std::abs(found), FLT_MIN, 0x1p128);
  const double true_size = std::clamp<double>(std::abs(truth), FLT_MIN, 0x1p128);
  if ((truth == 0 || std::isinf(truth)) && found != truth) return INFINITY;
  return std::ldexp(std::abs(size - true_size),
                    FLT_MANT_DIG - 1 - std::min(std::ilogb(true_size), 127));
}

WorstError worst_among(const MathFunction& function, Device device, const Arguments& arguments) {
  const ExactScope mode(function.exact);
  const std::vector<float> results =
      function.run(asarray(arguments.a, device), asarray(arguments.b, device)).to_vector<float>();
  WorstError worst;
  for (size_t i = 0; i < results.size(); ++i) {
    const double ulps = ulps_from(results[i], function.reference(arguments.a[i], arguments.b[i]));
    if (ulps > worst.ulps) worst = {ulps, arguments.a[i], arguments.b[i]};
  }
  return worst;
}

double floored_remainder(double a, double b) {
  const double rest = std::fmod(a, b);
  return std::copysign(rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest, b);
}

double floored_quotient(double a, double b) {
  if (b == 0) return a / b;
  if (std::isinf(b) && std::isfinite(a)) return a != 0 && (a < 0) != (b < 0) ? -1 : a / b;
  return std::isinf(a) ? NAN : std::floor(a / b);
}

template <Array (*function)(const Array&)>
Array unary(const Array& a, const Array& /*b*/) {
  return function(a);
}

template <Array (*function)(const Operand&, const Operand&)>
Array binary(const Array& a, const Array& b) {
  return function(a, b);
}

std::vector<MathFunction> list_functions() {
  // The reference is a double, so a correctly rounded result may seem a hair over half a unit off.
  constexpr double correctly_rounded = 0.5 + 1e-8;
  std::vector<MathFunction> functions{
      {"add", binary<add>, [](double a, double b) { return a + b; }, Pairing::any,
       correctly_rounded},
      {"multiply", binary<multiply>, [](double a, double b) { return a * b; }, Pairing::any,
       correctly_rounded},
      {"divide", binary<divide>, [](double a, double b) { return a / b; }, Pairing::any},
      {"sqrt", unary<sqrt>, [](double a, double) { return std::sqrt(a); }},
      {"exp", unary<exp>, [](double a, double) { return std::exp(a); }},
      {"log", unary<log>, [](double a, double) { return std::log(a); }},
      {"sin", unary<sin>, [](double a, double) { return std::sin(a); }},
      {"cos", unary<cos>, [](double a, double) { return std::cos(a); }},
      {"tan", unary<tan>, [](double a, double) { return std::tan(a); }},
      {"tanh", unary<tanh>, [](double a, double) { return std::tanh(a); }},
      {"sigmoid", unary<sigmoid>, [](double a, double) { return 1 / (1 + std::exp(-a)); }},
      {"reciprocal", unary<reciprocal>, [](double a, double) { return 1 / a; }},
      {"rsqrt", unary<rsqrt>, [](double a, double) { return 1 / std::sqrt(a); }},
      {"pow", binary<pow>, [](double a, double b) { return std::pow(a, b); }, Pairing::exponent},
      {"remainder", binary<remainder>, floored_remainder, Pairing::any},
      {"floor_divide", binary<floor_divide>, floored_quotient, Pairing::any},
  };
  for (const std::string_view name : {"divide", "sqrt", "exp", "log", "sin", "cos"}) {
    MathFunction function = *std::ranges::find(functions, name, &MathFunction::name);
    function.exact = true;
    if (name == "divide" || name == "sqrt") function.bound = correctly_rounded;
    functions.push_back(function);
  }
  return functions;
}

}  // namespace

const std::vector<MathFunction>& math_functions() {
  static const std::vector<MathFunction> functions = list_functions();
  return functions;
}

WorstError worst_error(const MathFunction& function, Device device, int64_t samples) {
  const auto worse = [](const WorstError& a, const WorstError& b) {
    return b.ulps > a.ulps ? b : a;
  };
  const int64_t workers = std::max(std::thread::hardware_concurrency(), 1U);
  const auto sweep = [&](int64_t worker) {
    WorstError worst;
    for (int64_t first = worker * chunk_samples; first < samples;
         first += workers * chunk_samples) {
      worst = worse(
          worst, worst_among(function, device, spread_arguments(function.pairing, first, samples)));
    }
    return worst;
  };
  WorstError worst = worst_among(function, device, special_arguments());
  std::vector<std::future<WorstError>> sweeps;
  sweeps.reserve(workers);
  for (int64_t worker = 0; worker < workers; ++worker)
    sweeps.push_back(std::async(std::launch::async, sweep, worker));
  for (std::future<WorstError>& result : sweeps) worst = worse(worst, result.get());
  return worst;
}

}  // namespace wgt::tools
