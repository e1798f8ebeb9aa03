#pragma once

#include "graph/node.hpp"

namespace wgt::host {

/// One primitive on single elements, with the rounding and the mode of a node.
class Formula {
 public:
  Formula(graph::Op op, Dtype argument, Dtype result, bool exact);

  /// The result, not yet converted to its dtype.
  Scalar unrounded(const Scalar& a, const Scalar& b = {}, const Scalar& c = {}) const;

  Scalar operator()(const Scalar& a, const Scalar& b) const {
    return convert(unrounded(a, b), result_);
  }

 private:
  double exact_real(double a, double b) const;

  const graph::Primitive* primitive_;
  Kind kind_;
  Dtype result_;
  bool exact_;
};

}  // namespace wgt::host
