#pragma once

#include "autograd/cotangents.hpp"

namespace wgt::autograd {

/// Adds the cotangents of a step's inputs, given `g`, that of its one result.
void pull_back_node(const device::Tape::Step& step, const Array& g, Cotangents& cotangents);

/// Unlike `conj`, it leaves a real array as it is.
Array conjugate(const Array& x);

/// The cotangent of one input of an elementwise step, or nothing if that is zero.
std::optional<Array> derivative(const device::Tape::Step& step, size_t input, const Array& g);

}  // namespace wgt::autograd
