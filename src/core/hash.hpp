#pragma once

#include <bit>
#include <cstdint>

namespace wgt {

/// Adds a word to the hash of a cache key.
constexpr uint64_t mix(uint64_t hash, uint64_t word) {
  return (std::rotl(hash, 23) ^ word) * 0x9e3779b97f4a7c15U;
}

}  // namespace wgt
