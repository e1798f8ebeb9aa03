#pragma once

#include <span>

namespace wgt::webgpu {

/// `memcpy`, on a few threads if there is much to copy. One core is slower than the bus to a GPU.
void parallel_copy(void* destination, std::span<const std::byte> source);

}  // namespace wgt::webgpu
