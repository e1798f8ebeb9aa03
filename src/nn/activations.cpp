#include <numbers>

#include "nn/floats.hpp"

namespace wgt::nn {

using ops::as;

namespace {

// The branch that is not taken must not overflow, or its gradient would be NaN.
Array soft_ramp(const Array& x, double threshold) {
  const Array is_linear = x > threshold;
  return where(is_linear, x, log1p(exp(where(is_linear, 0, x))));
}

}  // namespace

Array gelu(const Array& x, bool approximate_by_tanh) {
  using std::numbers::inv_sqrtpi;
  using std::numbers::sqrt2;
  const Array w = widened("gelu", x);
  const Array curve = approximate_by_tanh
                          ? tanh(w * (w * w * (0.044715 * sqrt2 * inv_sqrtpi) + sqrt2 * inv_sqrtpi))
                          : erf(w * (sqrt2 / 2));
  return as(w * (curve * 0.5 + 0.5), x.dtype());
}

Array silu(const Array& x) {
  const Array w = widened("silu", x);
  return as(w * sigmoid(w), x.dtype());
}

Array elu(const Array& x, double alpha) {
  const Array w = widened("elu", x);
  const Array is_positive = w > 0;
  return as(where(is_positive, w, alpha * expm1(where(is_positive, 0, w))), x.dtype());
}

Array leaky_relu(const Array& x, double negative_slope) {
  const Array w = widened("leaky_relu", x);
  return as(where(w > 0, w, w * negative_slope), x.dtype());
}

Array hardswish(const Array& x) {
  const Array w = widened("hardswish", x);
  return as(w * (clip(w + 3, 0, 6) / 6), x.dtype());
}

Array mish(const Array& x) {
  const Array w = widened("mish", x);
  return as(w * tanh(soft_ramp(w, 20)), x.dtype());
}

Array softplus(const Array& x, double beta, double threshold) {
  if (beta == 0) throw ValueError("softplus: beta cannot be 0");
  const Array w = widened("softplus", x);
  return as(beta == 1 ? soft_ramp(w, threshold) : soft_ramp(w * beta, threshold) / beta, x.dtype());
}

}  // namespace wgt::nn
