#pragma once

#include "wgtensor/array.hpp"

// Reverse-mode gradients. They go through views and writes, and can be nested.
//
// A function gets copies of its inputs, which must be floating or complex. The gradient for a
// complex input has those for its two parts as its parts.
namespace wgt {

struct Vjp {
  Arrays outputs;
  /// Gives the cotangent of each input from that of each output. It can be called many times.
  Function pull_back;
};

Vjp vjp(const Function& function, const Arrays& inputs);

/// Its result is a real float with one element.
using Loss = std::function<Array(const Arrays&)>;

struct ValueAndGrad {
  Array value;
  Arrays gradients;
};

std::function<ValueAndGrad(const Arrays&)> value_and_grad(Loss loss);
Function grad(Loss loss);

/// The same values, through which no gradient flows.
Array stop_gradient(const Array& x);

/// Gives the cotangent of each input.
using GradientRule =
    std::function<Arrays(const Arrays& inputs, const Arrays& outputs, const Arrays& cotangents)>;

/// `function(inputs)`, whose gradient is what `rule` says.
Arrays with_gradient(const Function& function, const Arrays& inputs, GradientRule rule);

}  // namespace wgt
