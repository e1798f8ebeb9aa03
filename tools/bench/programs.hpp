#pragma once

#include "case.hpp"

namespace wgt::bench {

using Arrays = std::vector<Array>;

/// An axis along which a result is independent: its place in each input, or `nowhere`, and then
/// in the result.
using FreeAxis = Dims;
inline constexpr int64_t nowhere = -1;

/// What a case runs. Every library in the comparison has the same ones under the same names.
struct Program {
  std::string_view name;
  Array (*run)(const Arrays& x, const Dims& parameters);

  /// The host checks a few indices of these axes.
  std::vector<FreeAxis> (*free_axes)(const Case& one) = nullptr;

  /// For a program that is rated in operations, and not in bytes.
  double (*flops)(const Case& one, const Array& result) = nullptr;

  /// What it must read of its first input, in whole sectors, if that is not all of it.
  double (*first_bytes)(const Case& one) = nullptr;
};

const Program& program_of(const Case& one);

/// The elements in the axes from `first` on.
int64_t count_of(const Shape& shape, int first = 0);

}  // namespace wgt::bench
