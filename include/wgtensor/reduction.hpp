#pragma once

#include "wgtensor/array.hpp"
#include "wgtensor/axes.hpp"

// With `keepdims`, the reduced axes stay in the result with size 1.
namespace wgt {

/// Unless `dtype` is given, integers and booleans give int64, or uint64 if they are unsigned.
Array sum(const Array& x, const Axes& axes = all_axes, bool keepdims = false,
          std::optional<Dtype> dtype = {});
Array prod(const Array& x, const Axes& axes = all_axes, bool keepdims = false,
           std::optional<Dtype> dtype = {});
Array count_nonzero(const Array& x, const Axes& axes = all_axes, bool keepdims = false);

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

/// Running totals, in the dtype of `sum`. A vector needs no axis.
Array cumulative_sum(const Array& x, std::optional<int64_t> axis = {},
                     std::optional<Dtype> dtype = {}, bool include_initial = false);
Array cumulative_prod(const Array& x, std::optional<int64_t> axis = {},
                      std::optional<Dtype> dtype = {}, bool include_initial = false);

/// The `n`-th differences of neighbours, after joining any items before and after.
Array diff(const Array& x, int64_t axis = -1, int64_t n = 1,
           const std::optional<Operand>& prepend = {}, const std::optional<Operand>& append = {});

}  // namespace wgt
