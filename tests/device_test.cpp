#include <cstring>

#include "support.hpp"

namespace wgt::test {
namespace {

TEST(Devices, AreListedFastestFirstAndEndWithTheHost) {
  const std::vector<DeviceInfo> all = devices();
  ASSERT_GE(all.size(), 2U) << "the tests need an adapter";
  EXPECT_TRUE(std::ranges::is_sorted(all, {}, &DeviceInfo::type));
  EXPECT_EQ(all.back().type, DeviceType::host);
}

TEST(Devices, OpenByPositionOrName) {
  const Device fastest = Device::open("gpu");
  EXPECT_EQ(Device::open("0"), fastest);
  EXPECT_EQ(Device::open(fastest.info().name.substr(1, 5)), fastest);
  EXPECT_EQ(Device::open(std::to_string(devices().size() - 1)), Device::host());
  EXPECT_EQ(Device::open("HOST"), Device::host());
  EXPECT_ERROR(DeviceError, Device::open("abacus"), "abacus", fastest.info().name);
  EXPECT_ERROR(DeviceError, Device::open("80"), "80");
}

TEST(Devices, DefaultLimitsAreThoseOfTheSpecification) {
  const DeviceInfo& info = device_for(Target::default_limits).info();
  EXPECT_EQ(info.limits.max_binding_bytes, 128 << 20);
  EXPECT_EQ(info.limits.max_storage_buffers, 8);
  EXPECT_TRUE(info.features.empty());
}

TEST(Devices, DoNotMix) {
  const Array here = ones(2, float32, Device::open("gpu"));
  const Array there = ones(2, float32, Device::host());
  const std::string& name = here.device().info().name;
  EXPECT_ERROR(DeviceError, here + there, "add", name, "host", "to_device");
  EXPECT_ERROR(DeviceError, dot(here, there), name, "host");
  EXPECT_ERROR(DeviceError, concat({here, there}), name, "host");
  EXPECT_ERROR(DeviceError, here.assign(there), name, "host");
  EXPECT_TRUE(holds(here + there.to_device(here.device()), {2, 2}));
}

using Transfers = OnTarget;
RUN_ON(Transfers, Target::host, Target::gpu);

TEST_P(Transfers, ManyChunksFromAnOddOffset) {
  std::vector<uint8_t> data((70 << 20) + 3);
  for (size_t i = 0; i < data.size(); i += 1021) data[i] = static_cast<uint8_t>(i % 251);
  const std::vector<uint8_t> back = asarray(data)[Slice{1}].to_vector<uint8_t>();
  ASSERT_EQ(back.size(), data.size() - 1);
  EXPECT_EQ(std::memcmp(back.data(), &data[1], back.size()), 0);
}

TEST_P(Transfers, CallbacksGetTheValuesAtTheirRequest) {
  const Array x = asarray({0, 10}, uint8);
  std::vector<int> seen;
  for (int i = 0; i < 6; ++i) {
    x.download_async([&](const std::vector<std::byte>& bytes, const std::exception_ptr& error) {
      ASSERT_FALSE(error);
      seen.push_back(std::to_integer<int>(bytes.at(1)));
    });
    x += 1;
  }
  EXPECT_TRUE(seen.empty());
  while (seen.empty()) device().poll();
  device().synchronize();
  EXPECT_EQ(seen, (std::vector{10, 11, 12, 13, 14, 15}));
}

}  // namespace
}  // namespace wgt::test
