#pragma once

#include "graph/primitive.hpp"

// The host formulas that are too long for their rows in primitive.cpp.
namespace wgt::graph {

using Reals = Arguments<double>;

/// In double, some C libraries lose digits for the angles closest to a multiple of pi / 2.
/// Emscripten's does not, and its long double is in software.
#ifdef __EMSCRIPTEN__
using Angle = double;
#else
using Angle = long double;
#endif

double floored_remainder(Reals x);
double floored_quotient(Reals x);
uint64_t floored_quotient(Integers x);
uint64_t integer_power(Integers x);
uint64_t shifted_right(Integers x);

/// NaN wins, and -0 is below +0.
double least(double a, double b);

double sort_key(Reals x);
double log_of_summed_exps(Reals x);
Scalar complex_sum(const Scalar& a, const Scalar& b);
Scalar complex_product(const Scalar& a, const Scalar& b);
uint64_t random_word(Integers x);

}  // namespace wgt::graph
