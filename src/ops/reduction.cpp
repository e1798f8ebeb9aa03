#include "wgtensor/reduction.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "device/tape.hpp"
#include "ops/record.hpp"
#include "wgtensor/elementwise.hpp"
#include "wgtensor/error.hpp"
#include "wgtensor/exact.hpp"
#include "wgtensor/manipulation.hpp"

namespace wgt {

using namespace ops;

namespace {

Dtype floating_dtype(const Array& x) {
  return kind_of(x.dtype()) >= Kind::floating ? x.dtype() : float32;
}

/// For complex numbers too.
Array squared_size(const Array& x) {
  return is_complex(x.dtype()) ? square(real(x)) + square(imag(x)) : square(x);
}

/// In the dtype in which the result's sums are formed.
Array widen(const Array& x, Dtype result) {
  return as(x, graph::accumulator_of(result, is_exact()));
}

/// One call's axes. Totals keep the reduced axes with size 1 until `finish`.
class Reduction {
 public:
  Reduction(std::string_view operation, const Array& x, const Axes& axes, bool keepdims = true)
      : operation_(operation),
        x_(x),
        reduced_(sorted_by(normalize_axes(operation, axes, x.ndim()), std::identity())),
        keepdims_(keepdims) {
    for (int axis = 0; axis < x.ndim(); ++axis) {
      const bool is_reduced = contains(reduced_, axis);
      if (!is_reduced) kept_.push_back(axis);
      total_shape_.push_back(is_reduced ? 1 : x.shape()[axis]);
      row_shape_.push_back(is_reduced ? x.shape()[axis] : 1);
    }
  }

  int64_t length() const { return element_count(row_shape_); }

  /// The input with its reduced axes in the order of memory. Exact mode keeps the logical order.
  Array terms() const {
    if (is_exact()) return x_;
    const Dims by_stride =
        sorted_by(reduced_, [&](int64_t axis) { return -std::abs(x_.strides()[axis]); });
    Dims order = axes_between(0, x_.ndim());
    for (int i = 0; i < reduced_.size(); ++i) order[reduced_[i]] = by_stride[i];
    return view(x_, select_axes(x_.layout(), order));
  }

  /// Each element's row-major position among the reduced axes.
  Array positions(Dtype dtype) const { return iota(row_shape_, dtype, x_.device()); }

  Array total(Op op, const Array& terms) const {
    check_arithmetic(operation_, terms.dtype(), x_.device());
    if (op == Op::minimum || op == Op::maximum) check_real(operation_, terms);
    if (length() == 0) {
      if (op == Op::minimum || op == Op::maximum) {
        throw ShapeError(
            text("{}: the axes {} of shape {} have no elements", operation_, reduced_, x_.shape()));
      }
      return constant(total_shape_, op == Op::multiply, terms.dtype(), x_.device());
    }
    return view(reduce(op, terms, kept_, reduced_), dense_layout(total_shape_));
  }

  /// Not in float16, which cannot count past 2048.
  Array average(const Array& terms, double correction = 0) const {
    return at_least_float32(total(Op::add, terms)) /
           std::max(static_cast<double>(length()) - correction, 0.0);
  }

  Array finish(const Array& result, Dtype dtype) const {
    const Array converted = as(result, dtype);
    return keepdims_ ? converted : view(converted, select_axes(converted.layout(), kept_));
  }

 private:
  std::string_view operation_;
  const Array& x_;
  Dims reduced_;
  Dims kept_;
  Shape total_shape_;
  Shape row_shape_;
  bool keepdims_;
};

Array accumulate(std::string_view operation, Op op, const Array& x, const Axes& axes, bool keepdims,
                 std::optional<Dtype> given) {
  const Reduction reduction(operation, x, axes, keepdims);
  const Dtype dtype = given.value_or(dtype_of_sum(x.dtype()));
  // A GPU adds 64-bit integers in two words, which a short sum of narrow ones does not need.
  const int bits = 8 * itemsize(x.dtype());
  if (op == Op::add && is_integer(kind_of(dtype)) && kind_of(x.dtype()) < Kind::floating &&
      bits < 32 && reduction.length() < int64_t{1} << (31 - bits)) {
    return reduction.finish(reduction.total(op, as(reduction.terms(), int32)), dtype);
  }
  return reduction.finish(reduction.total(op, widen(as(reduction.terms(), dtype), dtype)), dtype);
}

Array extreme(std::string_view operation, Op op, const Array& x, const Axes& axes, bool keepdims) {
  const Reduction reduction(operation, x, axes, keepdims);
  return reduction.finish(reduction.total(op, reduction.terms()), x.dtype());
}

/// A uint32 that is least for the element that wins. NaN wins either way.
Array ranking(Op op, const Array& x) {
  if (op == Op::minimum) return apply_as_is(Op::sort_key, uint32, {x});
  if (is_floating(x.dtype())) return apply_as_is(Op::sort_key, uint32, {-x});
  return UINT32_MAX - apply_as_is(Op::sort_key, uint32, {x});
}

Array position_of_extreme(std::string_view operation, Op op, const Array& x, const Axes& axes,
                          bool keepdims) {
  const Reduction reduction(operation, x, axes, keepdims);
  check_real(operation, x);
  if (itemsize(x.dtype()) <= 4 && reduction.length() <= UINT32_MAX) {
    // With the position in the low word, one minimum finds the winner and breaks ties.
    const Array keys =
        apply_as_is(Op::join_words, uint64, {ranking(op, x), reduction.positions(uint32)});
    return reduction.finish(astype(reduction.total(Op::minimum, keys), uint32), int64);
  }
  const Array wins = x == reduction.total(op, x) || isnan(x);
  return reduction.finish(
      reduction.total(Op::minimum, where(wins, reduction.positions(int64), INT64_MAX)), int64);
}

Array quantify(std::string_view operation, Op op, const Array& x, const Axes& axes, bool keepdims) {
  const Array truths = as(x, bool_);
  const Reduction reduction(operation, truths, axes, keepdims);
  return reduction.finish(reduction.total(op, reduction.terms()), bool_);
}

Array variance(const Reduction& reduction, double correction) {
  Array terms = reduction.terms();
  if (is_integer(kind_of(terms.dtype())) && itemsize(terms.dtype()) > 2 && terms.size() > 0) {
    // Large integers that lie close together would all round to one float.
    terms = reinterpret(terms - reduction.total(Op::minimum, terms),
                        itemsize(terms.dtype()) == 4 ? uint32 : uint64);
  }
  terms = at_least_float32(terms);
  // Two passes, since the mean of squares less the squared mean cancels when the mean is large.
  return reduction.average(squared_size(terms - reduction.average(terms)), correction);
}

Array norm(const Reduction& reduction, const Array& terms, double ord) {
  if (ord == 2) return sqrt(reduction.total(Op::add, squared_size(terms)));
  if (ord == 0) return reduction.total(Op::add, astype(terms != 0, int64));
  if (ord == 1 || (ord > 0 && reduction.length() == 0)) return reduction.total(Op::add, abs(terms));
  if (std::isinf(ord)) return reduction.total(ord > 0 ? Op::maximum : Op::minimum, abs(terms));
  check_not_exact("vector_norm of this order");
  return pow(reduction.total(Op::add, pow(abs(terms), ord)), 1 / ord);
}

/// The input less its maximum, so that no exponential overflows.
Array shifted_logits(std::string_view operation, const Reduction& reduction, const Array& x) {
  check_real(operation, x);
  Array logits = at_least_float32(x);
  if (x.size() == 0) return logits;
  // The shift cancels, so it needs no gradient.
  const auto greatest = [&] {
    const device::Tape::Scope untaped(nullptr);
    return reduction.total(Op::maximum, logits);
  };
  return logits - greatest();
}

}  // namespace

Array sum(const Array& x, const Axes& axes, bool keepdims, std::optional<Dtype> dtype) {
  return accumulate("sum", Op::add, x, axes, keepdims, dtype);
}

Array prod(const Array& x, const Axes& axes, bool keepdims, std::optional<Dtype> dtype) {
  return accumulate("prod", Op::multiply, x, axes, keepdims, dtype);
}

Array count_nonzero(const Array& x, const Axes& axes, bool keepdims) {
  return accumulate("count_nonzero", Op::add, as(x, bool_), axes, keepdims, int64);
}

Array min(const Array& x, const Axes& axes, bool keepdims) {
  return extreme("min", Op::minimum, x, axes, keepdims);
}
Array max(const Array& x, const Axes& axes, bool keepdims) {
  return extreme("max", Op::maximum, x, axes, keepdims);
}

Array argmin(const Array& x, const Axes& axes, bool keepdims) {
  return position_of_extreme("argmin", Op::minimum, x, axes, keepdims);
}

Array argmax(const Array& x, const Axes& axes, bool keepdims) {
  return position_of_extreme("argmax", Op::maximum, x, axes, keepdims);
}

// Booleans saturate, so their sum is "or" and their product is "and".
Array any(const Array& x, const Axes& axes, bool keepdims) {
  return quantify("any", Op::add, x, axes, keepdims);
}
Array all(const Array& x, const Axes& axes, bool keepdims) {
  return quantify("all", Op::multiply, x, axes, keepdims);
}

Array mean(const Array& x, const Axes& axes, bool keepdims) {
  const Reduction reduction("mean", x, axes, keepdims);
  return reduction.finish(reduction.average(widen(reduction.terms(), floating_dtype(x))),
                          floating_dtype(x));
}

Array var(const Array& x, const Axes& axes, bool keepdims, double correction) {
  const Reduction reduction("var", x, axes, keepdims);
  return reduction.finish(variance(reduction, correction), part_dtype(floating_dtype(x)));
}

Array std(const Array& x, const Axes& axes, bool keepdims, double correction) {
  const Reduction reduction("std", x, axes, keepdims);
  return reduction.finish(sqrt(variance(reduction, correction)), part_dtype(floating_dtype(x)));
}

Array vector_norm(const Array& x, const Axes& axes, bool keepdims, double ord) {
  if (std::isnan(ord)) throw ValueError("vector_norm: the order is not a number");
  const Reduction reduction("vector_norm", x, axes, keepdims);
  return reduction.finish(norm(reduction, widen(reduction.terms(), floating_dtype(x)), ord),
                          part_dtype(floating_dtype(x)));
}

Array softmax(const Array& x, const Axes& axes) {
  const Reduction reduction("softmax", x, axes);
  const Array weights = exp(shifted_logits("softmax", reduction, x));
  return as(weights * reciprocal(reduction.total(Op::add, weights)), floating_dtype(x));
}

Array log_softmax(const Array& x, const Axes& axes) {
  const Reduction reduction("log_softmax", x, axes);
  const Array shifted = shifted_logits("log_softmax", reduction, x);
  return as(shifted - log(reduction.total(Op::add, exp(shifted))), floating_dtype(x));
}

}  // namespace wgt
