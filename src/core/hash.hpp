#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace wgt {

/// Adds a word to the hash of a cache key.
constexpr uint64_t mix(uint64_t hash, uint64_t word) {
  return (std::rotl(hash, 23) ^ word) * 0x9e3779b97f4a7c15U;
}

struct HashWords {
  std::size_t operator()(const std::vector<int64_t>& words) const {
    uint64_t hash = 0;
    for (const int64_t word : words) hash = mix(hash, word);
    return static_cast<std::size_t>(hash);
  }
};

}  // namespace wgt
