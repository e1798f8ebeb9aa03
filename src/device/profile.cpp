#include "wgtensor/profile.hpp"

#include <algorithm>
#include <cstdio>

#include "core/shape.hpp"
#include "core/text.hpp"
#include "device/context.hpp"

namespace wgt {
namespace {

std::string decimal(double number, int width, int places) {
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), "%*.*f", width, places, number);
  return digits.data();
}

std::string label_of(const KernelTime& launch) {
  return text("{} {} {}", launch.kernel, launch.shape, launch.operations);
}

}  // namespace

std::string Profile::table() const {
  struct Total {
    std::string label;
    double calls = 0;
    double bytes = 0;
    double seconds = 0;
  };
  std::vector<Total> totals;
  double all_seconds = 0;
  for (const KernelTime& launch : kernels) {
    const std::string label = label_of(launch);
    const auto known = std::ranges::find(totals, label, &Total::label);
    Total& total = known != totals.end() ? *known : totals.emplace_back(Total{label});
    ++total.calls;
    total.bytes += static_cast<double>(launch.bytes);
    total.seconds += launch.seconds;
    all_seconds += launch.seconds;
  }

  std::string lines =
      "        ms  share   calls         MB     GB/s  kernel, shape and operations\n";
  while (!totals.empty()) {
    const auto longest = std::ranges::max_element(totals, {}, &Total::seconds);
    const auto& [label, calls, bytes, seconds] = *longest;
    // A coarse clock may see no time pass.
    lines += text("{}{}%{}{}{}  {}\n", decimal(seconds * 1e3, 10, 3),
                  decimal(seconds > 0 ? 100 * seconds / all_seconds : 0, 6, 1),
                  decimal(calls, 8, 0), decimal(bytes / 1e6, 11, 1),
                  decimal(seconds > 0 ? bytes / seconds / 1e9 : 0, 9, 1), label);
    totals.erase(longest);
  }
  return lines;
}

// All names are the library's own, so none needs escaping.
std::string Profile::chrome_trace() const {
  std::vector<std::string> events;
  for (const KernelTime& launch : kernels) {
    events.push_back(text(R"({"name": "{}", "cat": "{}", "ph": "X", "pid": 0, "tid": 0, )"
                          R"("ts": {}, "dur": {}, "args": {"bytes": {}}})",
                          label_of(launch), launch.kernel, decimal(launch.start * 1e6, 0, 3),
                          decimal(launch.seconds * 1e6, 0, 3), launch.bytes));
  }
  return text("{\"traceEvents\": [\n{}\n]}\n", join(events, ",\n"));
}

Profiler::Profiler(Device device) : device_(device), profile_(std::make_shared<Profile>()) {
  device_.context().with_backend([&](graph::Backend& backend) { backend.profile_into(profile_); });
}

Profile Profiler::profile() const {
  device_.synchronize();
  return device_.context().with_backend([&](graph::Backend&) { return *profile_; });
}

}  // namespace wgt
