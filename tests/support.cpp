#include "support.hpp"

#include <cmath>

#include "altered_port.hpp"
#include "core/text.hpp"

namespace wgt::test {
namespace {

bool is_close(double found, double expected, double tolerance, double floor) {
  if (std::isnan(found) || std::isnan(expected)) return std::isnan(found) && std::isnan(expected);
  if (found == expected) return tolerance > 0 || std::signbit(found) == std::signbit(expected);
  return std::isfinite(expected) &&
         std::abs(found - expected) <= tolerance * std::max(std::abs(expected), floor);
}

}  // namespace

Device device_for(Target target) {
  switch (target) {
    case Target::host: return Device::host();
    case Target::gpu: return Device::open("gpu", LimitsMode::adapter);
    case Target::default_limits: return Device::open("gpu", LimitsMode::defaults);
    case Target::tiny_limits: break;
  }
  static const Device tiny = AlteredPort::open(
      new AlteredPort({.max_binding_bytes = 128 << 10, .max_workgroups_per_dimension = 3}));
  return tiny;
}

std::string target_name(const testing::TestParamInfo<Target>& info) {
  return std::array{"host", "gpu", "default_limits",
                    "tiny_limits"}[static_cast<size_t>(info.param)];
}

Array stored(const Array& x) {
  return upload(bytes_of(x).data(), x.size(), x.dtype(), x.shape(), Order::row_major, x.device());
}

Array noise(const Shape& shape, Dtype dtype, uint64_t seed, Device device) {
  std::vector<std::byte> bytes(element_count(shape) * itemsize(dtype));
  uint64_t state = seed * 2 + 1;
  for (size_t at = 0; at < bytes.size(); at += itemsize(dtype)) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    const auto random = static_cast<int32_t>(state >> 32);
    const Scalar value = kind_of(dtype) >= Kind::floating ? Scalar(random * 0x1p-31)
                         : dtype == bool_                 ? Scalar(random < 0)
                                                          : Scalar(random >> 26);
    write_element(dtype, value, &bytes[at]);
  }
  return upload(bytes.data(), dtype, dense_layout(shape), device);
}

std::vector<std::byte> bytes_of(const Array& x) {
  std::vector<std::byte> bytes(x.nbytes());
  x.download(bytes);
  return bytes;
}

testing::AssertionResult matches(const Array& found, const Array& expected, double tolerance,
                                 double floor) {
  if (found.shape() != expected.shape() || found.dtype() != expected.dtype()) {
    return testing::AssertionFailure() << text("found {} {}, expected {} {}", found.dtype(),
                                               found.shape(), expected.dtype(), expected.shape());
  }
  const std::vector<std::byte> found_bytes = bytes_of(found);
  const std::vector<std::byte> expected_bytes = bytes_of(expected);
  if (found_bytes == expected_bytes) return testing::AssertionSuccess();
  const int item = itemsize(found.dtype());
  for (int64_t i = 0; i < found.size(); ++i) {
    const Scalar a = read_element(found.dtype(), &found_bytes[i * item]);
    const Scalar b = read_element(found.dtype(), &expected_bytes[i * item]);
    if (a.bits() != b.bits() || !is_close(a.real(), b.real(), tolerance, floor) ||
        !is_close(a.imag(), b.imag(), tolerance, floor)) {
      return testing::AssertionFailure()
             << text("element {} of {} {} is {}, not {}; off by {}", i, found.dtype(),
                     found.shape(), a, b, Scalar(a.real() - b.real()));
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult holds(const Array& found, std::initializer_list<Scalar> values,
                               double tolerance) {
  return matches(reshape(found, -1), asarray(values, found.dtype(), Device::host()), tolerance);
}

testing::AssertionResult agrees_with_host(const std::function<Array()>& program, double tolerance,
                                          double floor) {
  const Device device = default_device();
  set_default_device(Device::host());
  const Array expected = program();
  set_default_device(device);
  return matches(program(), expected, tolerance, floor);
}

int64_t dispatches_for(const Array& x) {
  const int64_t before = x.device().counters().dispatches;
  eval(x);
  return x.device().counters().dispatches - before;
}

}  // namespace wgt::test
