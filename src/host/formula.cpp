#include "host/formula.hpp"

#include <cmath>
#include <limits>

namespace wgt::host {
namespace {

float flush(double value) {
  const auto rounded = static_cast<float>(value);
  return std::fpclassify(rounded) == FP_SUBNORMAL ? std::copysign(0.0F, rounded) : rounded;
}

}  // namespace

Formula::Formula(graph::Op op, Dtype argument, Dtype result, bool exact)
    : primitive_(&graph::primitive(op)), kind_(kind_of(argument)), result_(result), exact_(exact) {}

Scalar Formula::unrounded(const Scalar& a, const Scalar& b, const Scalar& c) const {
  Scalar result = a;
  if (primitive_->op == graph::Op::cast) {
    // Converting to the result's dtype is all that a cast does.
  } else if (primitive_->op == graph::Op::select) {
    if (c.bits() == 0) result = b;
  } else if (primitive_->op == graph::Op::imag) {
    result = a.imag();
  } else if (primitive_->op == graph::Op::make_complex) {
    result = Scalar::complex(a.real(), b.real());
  } else if (kind_ == Kind::complex) {
    result = primitive_->host.complex(a, b);
  } else if (kind_ != Kind::floating) {
    result = primitive_->host.integer({{a.bits(), b.bits()}, kind_ == Kind::signed_integer});
  } else if (exact_ && !primitive_->wgsl.exact.empty()) {
    result = exact_real(a.real(), b.real());
  } else {
    result = primitive_->host.real({a.real(), b.real()});
  }
  if (exact_ && is_floating(result_) && std::isnan(result.real())) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  return result;
}

// Rounding to double and then to float32 equals rounding once, for + - * / and sqrt.
double Formula::exact_real(double a, double b) const {
  const graph::HostFormulas& host = primitive_->host;
  return flush(host.exact != nullptr ? host.exact(flush(a)) : host.real({flush(a), flush(b)}));
}

}  // namespace wgt::host
