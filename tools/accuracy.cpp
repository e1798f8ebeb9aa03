#include "accuracy.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <future>
#include <limits>
#include <random>
#include <thread>
#include <wgtensor/wgtensor.hpp>

namespace wgt::tools {
namespace {

constexpr int64_t chunk_samples = 1 << 21;

WorstError worse(const WorstError& a, const WorstError& b) { return b.ulps > a.ulps ? b : a; }

/// One batch of arguments for one function.
template <class Real>
class Trial {
 public:
  explicit Trial(const MathFunction& function) : function_(function) {}

  void add_special_values() {
    // The three in hexadecimal lie closest to multiples of pi / 2.
    constexpr auto sizes = std::to_array<Wide>({0,
                                                Range::min(),
                                                0.5,
                                                1,
                                                2,
                                                3,
                                                6,
                                                44,
                                                88.72,
                                                89,
                                                709.78,
                                                710.4,
                                                1e3,
                                                8192,
                                                1e20,
                                                0x1.f9cbe2p7,
                                                0x1.f37c8ap95,
                                                0x1.6ac5b262ca1ffp849,
                                                Range::max(),
                                                INFINITY,
                                                NAN});
    for (const Wide a : sizes) {
      for (const Wide b : sizes) {
        for (const int signs : {0, 1, 2, 3}) add(signs % 2 == 0 ? a : -a, signs < 2 ? b : -b);
      }
    }
  }

  /// One argument from each of the next `chunk_samples` of `samples` equal ranges of bit patterns.
  void add_spread(int64_t first, int64_t samples) {
    const uint64_t range = std::numeric_limits<Bits>::max() / samples + 1;
    std::mt19937_64 random(first);
    for (int64_t i = first; i < std::min(first + chunk_samples, samples); ++i) {
      const auto a = std::bit_cast<Real>(static_cast<Bits>(i * range + random() % range));
      add(a, function_.pairing == Pairing::none ? 0 : partner(a, random()));
    }
  }

  WorstError run(Device device) const {
    const ExactScope mode(function_.exact);
    const std::vector<Real> results =
        function_.run(asarray(a_, device), asarray(b_, device)).template to_vector<Real>();
    WorstError worst;
    for (size_t i = 0; i < results.size(); ++i) {
      worst =
          worse(worst, {ulps_from(results[i], function_.reference(a_[i], b_[i])), a_[i], b_[i]});
    }
    return worst;
  }

 private:
  using Range = std::numeric_limits<Real>;
  using Bits = std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t>;

  void add(Real a, Real b) {
    if (std::fpclassify(a) == FP_SUBNORMAL || std::fpclassify(b) == FP_SUBNORMAL) return;
    a_.push_back(a);
    b_.push_back(b);
  }

  Real partner(Real a, uint64_t random) const {
    const double centred = static_cast<double>(random) * 0x1p-63 - 1;
    if (function_.pairing == Pairing::exponent) {
      const double exponent = centred * (Range::max_exponent + 2) / std::log2(std::abs(a));
      return a < 0 ? std::round(exponent) : exponent;
    }
    if (random % 2 == 0) return std::bit_cast<Real>(static_cast<Bits>(random));
    return a * std::ldexp(centred, static_cast<int>(random / 2 % 32) - 28);
  }

  static double ulps_from(Wide found, Wide truth) {
    if (std::isnan(truth) || std::isnan(found)) {
      return std::isnan(truth) && std::isnan(found) ? 0 : INFINITY;
    }
    if (std::signbit(found) != std::signbit(truth)) return INFINITY;
    if ((truth == 0 || std::isinf(truth)) && found != truth) return INFINITY;
    // Infinity is one step past the greatest number, and zero stands for all that flushes.
    const Wide beyond = std::ldexp(Wide{1}, Range::max_exponent);
    const Wide size = std::clamp<Wide>(std::abs(found), Range::min(), beyond);
    const Wide true_size = std::clamp<Wide>(std::abs(truth), Range::min(), beyond);
    const int binade = std::min(std::ilogb(true_size), Range::max_exponent - 1);
    return static_cast<double>(std::ldexp(std::abs(size - true_size), Range::digits - 1 - binade));
  }

  const MathFunction& function_;
  std::vector<Real> a_;
  std::vector<Real> b_;
};

template <class Real>
WorstError sweep(const MathFunction& function, Device device, int64_t samples) {
  const int64_t workers = std::max(std::thread::hardware_concurrency(), 1U);
  const auto share = [&](int64_t worker) {
    WorstError worst;
    for (int64_t first = worker * chunk_samples; first < samples;
         first += workers * chunk_samples) {
      Trial<Real> trial(function);
      if (first == 0) trial.add_special_values();
      trial.add_spread(first, samples);
      worst = worse(worst, trial.run(device));
    }
    return worst;
  };
  std::vector<std::future<WorstError>> shares;
  for (int64_t worker = 0; worker < workers; ++worker) {
    shares.push_back(std::async(std::launch::async, share, worker));
  }
  WorstError worst;
  for (std::future<WorstError>& result : shares) worst = worse(worst, result.get());
  return worst;
}

}  // namespace

WorstError worst_error(const MathFunction& function, Device device, int64_t samples) {
  return function.dtype == float32 ? sweep<float>(function, device, samples)
                                   : sweep<double>(function, device, samples);
}

}  // namespace wgt::tools
