#pragma once

#include <wgtensor/array.hpp>

namespace wgt::test {

struct ProgramResult {
  std::vector<Array> arrays;  ///< The handles that are alive at the end
  std::string trace;
};

/// Runs a seeded random mix of views, expressions, reductions, products, joins, rearrangements,
/// writes, gradients and evaluations on the default device. Its inputs have about `size` elements.
/// The variants of a seed have other sizes and data, and share many of its kernels.
///
/// Every operation in it gives the same bits on all devices in the present mode.
ProgramResult run_random_program(uint32_t seed, uint32_t variant, int64_t size);

}  // namespace wgt::test
