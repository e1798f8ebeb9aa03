#pragma once

#include "wgtensor/array.hpp"
#include "wgtensor/axes.hpp"

// With `keepdims`, the reduced axes stay in the result with size 1.
namespace wgt {

/// Integers and booleans give int64, or uint64 if they are unsigned.
Array sum(const Array& x, const Axes& axes = all_axes, bool keepdims = false);
Array prod(const Array& x, const Axes& axes = all_axes, bool keepdims = false);

/// NaN if any element is NaN. Reducing no elements is a `ShapeError`.
Array min(const Array& x, const Axes& axes = all_axes, bool keepdims = false);
Array max(const Array& x, const Axes& axes = all_axes, bool keepdims = false);

/// The int64 row-major position, among the reduced axes, of the first extreme or the first NaN.
Array argmin(const Array& x, const Axes& axes = all_axes, bool keepdims = false);
Array argmax(const Array& x, const Axes& axes = all_axes, bool keepdims = false);

Array any(const Array& x, const Axes& axes = all_axes, bool keepdims = false);
Array all(const Array& x, const Axes& axes = all_axes, bool keepdims = false);

/// Integers and booleans give float32, here and below.
Array mean(const Array& x, const Axes& axes = all_axes, bool keepdims = false);

/// Divides by the count less `correction`: 0 for a population, 1 for a sample.
Array var(const Array& x, const Axes& axes = all_axes, bool keepdims = false,
          double correction = 0);
Array std(const Array& x, const Axes& axes = all_axes, bool keepdims = false,
          double correction = 0);

/// `sum(abs(x)^ord)^(1/ord)`. `ord` 0 counts non-zeros; infinities give the extreme magnitudes.
Array vector_norm(const Array& x, const Axes& axes = all_axes, bool keepdims = false,
                  double ord = 2);

Array softmax(const Array& x, const Axes& axes = -1);
Array log_softmax(const Array& x, const Axes& axes = -1);

}  // namespace wgt
