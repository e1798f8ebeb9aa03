#pragma once

#include "ops/record.hpp"

namespace wgt::ops {

using Operands = std::initializer_list<Operand>;

/// `result_type`, with the operation in its error. With no `a` it is `b`.
Dtype promote(std::string_view operation, std::optional<Dtype> a, Dtype b);

/// The device of the arrays, or the default one if there are only plain numbers.
Device common_device(std::string_view operation, Operands operands);

Shape common_shape(std::string_view operation, Operands operands);

/// A plain number takes the dtype of the arrays, unless it is of a higher kind.
Dtype common_dtype(std::string_view operation, Operands operands);

/// An operand in this dtype. A plain number goes to `device`.
Array as_array(std::string_view operation, const Operand& operand, Dtype dtype, Device device);

/// An operand as an input of this dtype and shape, to which it broadcasts.
graph::Edge input_edge(std::string_view operation, const Operand& operand, Dtype dtype,
                       const Shape& shape);

/// Checks, promotes and records a primitive that has a rule.
Array elementwise(std::string_view operation, Op op, Operands operands);

}  // namespace wgt::ops
