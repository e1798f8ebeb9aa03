#include <cmath>

#include "device/tape.hpp"
#include "nn/floats.hpp"

namespace wgt::nn {

using ops::as;

namespace {

Dims last_axes(std::string_view operation, const Array& x, const Shape& shape) {
  const int first = x.ndim() - shape.size();
  if (shape.empty() || first < 0 || slice_of(x.shape(), first, x.ndim()) != shape) {
    throw ShapeError(text("{}: shape {} does not end with {}", operation, x.shape(), shape));
  }
  return axes_between(first, x.ndim());
}

Array standardized(const Array& x, const Dims& axes, double eps) {
  const Array centred = x - mean(x, axes, true);
  return centred * rsqrt(mean(square(centred), axes, true) + eps);
}

void require_parameter(std::string_view operation, std::string_view name, const MaybeArray& x,
                       const Shape& shape) {
  require_shape(operation, name, x, shape);
  if (x) require_floats(operation, *x);
}

/// The parameters have `shape`, and meet `x` before its last `skipped` axes.
Array scale_and_shift(std::string_view operation, Array x, const MaybeArray& weight,
                      const MaybeArray& bias, const Shape& shape, int skipped = 0) {
  require_parameter(operation, "the weight", weight, shape);
  require_parameter(operation, "the bias", bias, shape);
  const Shape placed = joined(shape, Shape::filled(skipped, 1));
  if (weight) x = x * reshape(*weight, placed);
  return bias ? x + reshape(*bias, placed) : x;
}

int64_t channels_of(std::string_view operation, const Array& x) {
  if (x.ndim() < 2) {
    throw ShapeError(text("{}: shape {} is not (batch, channels, ...)", operation, x.shape()));
  }
  return x.shape()[1];
}

}  // namespace

Array layer_norm(const Array& x, const Shape& normalized_shape, const MaybeArray& weight,
                 const MaybeArray& bias, double eps) {
  const Array scaled =
      standardized(widened("layer_norm", x), last_axes("layer_norm", x, normalized_shape), eps);
  return as(scale_and_shift("layer_norm", scaled, weight, bias, normalized_shape), x.dtype());
}

Array rms_norm(const Array& x, const Shape& normalized_shape, const MaybeArray& weight,
               std::optional<double> eps) {
  const Array w = widened("rms_norm", x);
  const Array power = mean(square(w), last_axes("rms_norm", x, normalized_shape), true);
  const Array scaled =
      w * rsqrt(power + eps.value_or(std::ldexp(1.0, 1 - precision_of(w.dtype()))));
  return as(scale_and_shift("rms_norm", scaled, weight, {}, normalized_shape), x.dtype());
}

Array group_norm(const Array& x, int64_t groups, const MaybeArray& weight, const MaybeArray& bias,
                 double eps) {
  const int64_t channels = channels_of("group_norm", x);
  if (groups < 1 || channels % groups != 0) {
    throw ShapeError(
        text("group_norm: the channels of shape {} do not form {} groups", x.shape(), groups));
  }
  const int64_t length = element_count(slice_of(x.shape(), 1, x.ndim())) / groups;
  const Array scaled =
      standardized(reshape(widened("group_norm", x), {x.shape()[0], groups, length}), 2, eps);
  return as(scale_and_shift("group_norm", reshape(scaled, x.shape()), weight, bias, channels,
                            x.ndim() - 2),
            x.dtype());
}

Array batch_norm(const Array& x, const MaybeArray& running_mean, const MaybeArray& running_var,
                 const MaybeArray& weight, const MaybeArray& bias, bool training, double momentum,
                 double eps) {
  const int64_t channels = channels_of("batch_norm", x);
  require_parameter("batch_norm", "the running mean", running_mean, channels);
  require_parameter("batch_norm", "the running variance", running_var, channels);
  const Array w = widened("batch_norm", x);
  const int spatial = x.ndim() - 2;
  const auto normalized = [&](const Array& centre, const Array& variance) {
    const Array scaled =
        (w - per_channel(centre, spatial)) * rsqrt(per_channel(variance, spatial) + eps);
    return as(scale_and_shift("batch_norm", scaled, weight, bias, channels, spatial), x.dtype());
  };
  if (!training) {
    if (!running_mean || !running_var) {
      throw ValueError("batch_norm: outside training it needs the running statistics");
    }
    return normalized(as(*running_mean, w.dtype()), as(*running_var, w.dtype()));
  }

  const Dims axes = joined(0, axes_between(2, x.ndim()));
  const auto count = static_cast<double>(element_count(select_axes(x.layout(), axes).shape));
  if (count < 2) {
    throw ShapeError(
        text("batch_norm: training needs two values for each channel, and shape {} has fewer",
             x.shape()));
  }
  const Array centre = mean(w, axes);
  const Array variance = mean(square(w - per_channel(centre, spatial)), axes);
  Array result = normalized(centre, variance);
  const device::Tape::Scope untaped(nullptr);
  if (running_mean) running_mean->assign(*running_mean * (1 - momentum) + centre * momentum);
  if (running_var) {
    running_var->assign(*running_var * (1 - momentum) +
                        variance * (momentum * count / (count - 1)));
  }
  return result;
}

}  // namespace wgt::nn
