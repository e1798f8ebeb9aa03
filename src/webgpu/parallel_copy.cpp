#include "webgpu/parallel_copy.hpp"

#include <algorithm>
#include <cstring>
#include <future>
#include <thread>
#include <vector>

namespace wgt::webgpu {

void parallel_copy(void* destination, std::span<const std::byte> source) {
  constexpr size_t least_share = 2 << 20;
  static const size_t max_threads = std::clamp(std::thread::hardware_concurrency() / 2, 1U, 4U);
  const size_t threads = std::clamp<size_t>(source.size() / least_share, 1, max_threads);
  const auto copy_share = [&](size_t index) {
    const size_t first = source.size() * index / threads;
    const size_t last = source.size() * (index + 1) / threads;
    std::memcpy(static_cast<std::byte*>(destination) + first, source.data() + first, last - first);
  };
  std::vector<std::future<void>> helpers;
  for (size_t index = 1; index < threads; ++index) helpers.push_back(std::async(copy_share, index));
  copy_share(0);
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace wgt::webgpu
