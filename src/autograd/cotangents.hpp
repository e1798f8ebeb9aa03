#pragma once

#include <map>

#include "device/tape.hpp"

namespace wgt::autograd {

/// The sums of cotangents for the nodes that a tape follows.
class Cotangents {
 public:
  explicit Cotangents(const device::Tape& tape) : tape_(tape) {}

  bool wants(const Array& x) const { return tape_.follows(x); }

  /// Adds the cotangent of any view, which has its shape, to that of the node behind it.
  void add(const Array& view, const Array& cotangent);

  /// The sum for the node behind `x`, dense and ready to be written to.
  const Array& writable(const Array& x);

  bool has(const Array& x) const;

  /// Removes the sum for an array that is a whole node in row-major order. It may be zeros.
  Array take(const Array& x);

 private:
  const device::Tape& tape_;
  std::map<graph::NodePtr, Array> sums_;
};

/// The axes along which a layout has distinct elements, from its widest stride down.
Dims axes_by_stride(const Layout& layout);

}  // namespace wgt::autograd
