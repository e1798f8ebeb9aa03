#include "ops/exact_check.hpp"

#include <bit>
#include <utility>

#include "core/text.hpp"
#include "device/context.hpp"
#include "device/trace.hpp"
#include "graph/portable.hpp"
#include "wgtensor/wgtensor.hpp"

namespace wgt::ops {
namespace {

constexpr int64_t side = 48;

/// Random significands, mostly near 1 where rounding shows. The first rows have any exponent, and
/// begin with zeros, subnormals, infinities and NaN.
Array hard_numbers(uint32_t seed, Device device) {
  constexpr std::array specials{0x00000000U, 0x80000000U, 0x00000001U, 0x807fffffU, 0x00800000U,
                                0x3f7fffffU, 0x7f7fffffU, 0xff800000U, 0x7f800000U, 0xffc00001U};
  std::vector<float> numbers;
  for (uint32_t i = 0; i < side * side; ++i) {
    uint32_t bits = graph::portable::threefry({i, 0}, {seed, 0});
    if (i >= side * side / 4) bits = (bits & 0x83ffffffU) | 0x3c000000U;
    if (i < specials.size() * specials.size()) {
      bits = specials[seed == 0 ? i / specials.size() : i % specials.size()];
    }
    numbers.push_back(std::bit_cast<float>(bits));
  }
  return asarray(numbers, {side, side}, Order::row_major, device);
}

struct SelfCheck {
  std::string_view name;
  Array (*run)(const Array& a, const Array& b);
};

constexpr std::array<SelfCheck, 8> checks{{
    {"multiply and add", [](const Array& a, const Array& b) { return (a * b + a) - b; }},
    {"divide", [](const Array& a, const Array& b) { return a / b; }},
    {"sqrt", [](const Array& a, const Array& /*b*/) { return sqrt(abs(a)); }},
    {"exp and log", [](const Array& a, const Array& b) { return exp(a) + log(abs(b)); }},
    {"sin", [](const Array& a, const Array& /*b*/) { return sin(a); }},
    {"float16",
     [](const Array& a, const Array& b) { return astype(a, float16) * astype(b, float16); }},
    {"sum", [](const Array& a, const Array& b) { return sum(a * b, 1); }},
    {"matmul", [](const Array& a, const Array& b) { return matmul(a, b.T()); }},
}};

/// A row for each check, so that one read answers all.
std::vector<float> results_on(Device device) {
  const Array a = hard_numbers(0, device);
  const Array b = hard_numbers(1, device);
  std::vector<Array> rows;
  for (const SelfCheck& check : checks) {
    rows.push_back(broadcast_to(astype(check.run(a, b), float32), a.shape()));
  }
  return stack(rows).to_vector<float>();
}

}  // namespace

void prove_exact(Device device) {
  thread_local bool is_proving = false;
  std::atomic<bool>& is_proven = device.context().is_exact_proven;
  if (is_proven || device.info().type == DeviceType::host || std::exchange(is_proving, true)) {
    return;
  }
  const std::unique_ptr<bool, void (*)(bool*)> guard(&is_proving,
                                                     [](bool* flag) { *flag = false; });
  const ExactScope exact;
  std::vector<float> found;
  std::vector<float> expected;
  device::Trace::suspend([&] {
    found = results_on(device);
    expected = results_on(Device::host());
  });
  for (size_t i = 0; i < found.size(); ++i) {
    if (std::bit_cast<uint32_t>(found[i]) == std::bit_cast<uint32_t>(expected[i])) continue;
    throw DeviceError(
        text(R"(exact mode: "{}" failed its self-check in {}, so it cannot give the same )"
             "bits as other devices; use the host device",
             device.info().name, checks[i / (side * side)].name));
  }
  is_proven = true;
}

}  // namespace wgt::ops
