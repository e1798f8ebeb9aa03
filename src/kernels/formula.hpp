#pragma once

#include <string>

#include "plan/step.hpp"

namespace wgt::kernels {

/// One primitive on `a`, `b` and `c`, of which `a` has the dtype `argument`, rounded to `result`.
std::string formula(graph::Op op, Dtype argument, Dtype result, bool exact);

/// A function of the primitive's arity that returns its `formula`.
std::string formula_function(std::string_view name, graph::Op op,
                             const std::vector<Dtype>& arguments, Dtype result, bool exact);

/// The `Known` structure, which holds one element's inputs and totals, and a function for each
/// distinct operation of the step.
std::string write_operations(const plan::Step& step);

/// `fn name(known: Known)`, which computes a value from them.
std::string value_function(std::string_view name, const plan::Step& step, int value);

/// The parameter that holds one word of a constant value.
std::string constant_word(int value, int word);

}  // namespace wgt::kernels
