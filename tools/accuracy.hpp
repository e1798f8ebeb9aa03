#pragma once

#include <wgtensor/array.hpp>

namespace wgt::tools {

/// Wide enough to judge a double.
using Wide = long double;

/// How the second argument is drawn.
enum class Pairing : uint8_t {
  none,
  any,       ///< Any float, and as often one of nearly the first's size
  exponent,  ///< So that the power is mostly finite
};

struct MathFunction {
  const char* name;
  Array (*run)(const Array& a, const Array& b);
  Wide (*reference)(Wide a, Wide b);
  Pairing pairing = Pairing::none;
  double bound = 4;  ///< In units in the last place
  bool exact = false;
  Dtype dtype = float32;  ///< Or float64
};

/// Each function in each form that the device has.
std::vector<MathFunction> math_functions(Device device);

struct WorstError {
  double ulps = 0;  ///< Infinite if a NaN, an infinity or the sign of a zero is wrong
  double a = 0;
  double b = 0;
};

/// Tries all pairs of special values, and then `samples` arguments spread evenly over the bit
/// patterns of the dtype. Subnormal arguments are left out, and a subnormal result may be zero.
WorstError worst_error(const MathFunction& function, Device device, int64_t samples);

}  // namespace wgt::tools
