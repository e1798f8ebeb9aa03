#include "nn/floats.hpp"
#include "ops/selection.hpp"

namespace wgt::nn {

using namespace ops;

namespace {

/// The loss of each sample, and what each counts for in the mean.
struct Losses {
  Array values;
  Array weights;
};

/// `terms` are the negative log-probabilities, times any weights.
Losses for_classes(const Array& terms, const Array& target, int axis,
                   const CrossEntropyOptions& options) {
  const int64_t classes = terms.shape()[axis];
  const Array is_counted = target != options.ignore_index;
  const Array labels = checked_integers("cross_entropy", where(is_counted, target, 0), 0,
                                        classes - 1, text("{} classes", classes));
  const int later_axes = terms.ndim() - 1 - axis;
  const Array is_label = as(expand_dims(labels, axis), int32) ==
                         per_channel(iota(classes, int32, terms.device()), later_axes);
  Array values = sum(where(is_label, terms, 0), axis);
  if (options.label_smoothing > 0) {
    values = values * (1 - options.label_smoothing) + mean(terms, axis) * options.label_smoothing;
  }
  const Array weights =
      options.weight ? take(*options.weight, labels) : ones({}, terms.dtype(), terms.device());
  return {where(is_counted, values, 0), where(is_counted, as(weights, terms.dtype()), 0)};
}

Losses for_probabilities(const Array& terms, Array target, int axis, double smoothing) {
  if (smoothing > 0) {
    target = target * (1 - smoothing) + smoothing / static_cast<double>(terms.shape()[axis]);
  }
  const Array values = sum(terms * target, axis);
  return {values, ones(values.shape(), terms.dtype(), terms.device())};
}

}  // namespace

Array cross_entropy(const Array& logits, const Array& target, const CrossEntropyOptions& options) {
  const int axis = logits.ndim() > 1 ? 1 : 0;
  if (logits.ndim() == 0 || logits.shape()[axis] == 0 || logits.shape()[axis] > INT32_MAX) {
    throw ShapeError(
        text("cross_entropy: logits of shape {} do not have from 1 to 2^31 - 1 classes",
             logits.shape()));
  }
  require_fraction("cross_entropy", "the label smoothing", options.label_smoothing);
  const bool is_soft = is_floating(target.dtype());
  require_shape("cross_entropy", is_soft ? "a target of probabilities" : "a target of classes",
                target, is_soft ? logits.shape() : spliced(logits.shape(), axis, axis + 1, {}));
  require_shape("cross_entropy", "the weight", options.weight, logits.shape()[axis]);
  if (options.weight) require_floats("cross_entropy", *options.weight);

  Array terms = -log_softmax(widened("cross_entropy", logits), axis);
  if (options.weight) terms = terms * per_channel(*options.weight, logits.ndim() - 1 - axis);
  const auto [values, weights] = is_soft
                                     ? for_probabilities(terms, widened("cross_entropy", target),
                                                         axis, options.label_smoothing)
                                     : for_classes(terms, target, axis, options);
  if (options.reduction == LossReduction::none) return as(values, logits.dtype());
  return as(options.reduction == LossReduction::sum ? sum(values) : sum(values) / sum(weights),
            logits.dtype());
}

}  // namespace wgt::nn
