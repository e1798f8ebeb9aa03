#include "ops/promotion.hpp"

#include <cmath>

#include "core/text.hpp"
#include "ops/complex.hpp"
#include "wgtensor/error.hpp"

namespace wgt::ops {
namespace {

using graph::Rule;

Dtype argument_dtype(std::string_view operation, const graph::Primitive& primitive, Dtype common) {
  const bool is_whole = kind_of(common) < Kind::floating;
  Dtype dtype = common;
  if (primitive.rule == Rule::floating && is_whole) dtype = float32;
  if (primitive.rule == Rule::numeric && common == bool_) dtype = int8;
  if (primitive.rule == Rule::not_bool && common == bool_) {
    throw DtypeError(
        text("{}: booleans have no negatives; use logical_xor, logical_not or astype", operation));
  }
  if (primitive.rule == Rule::bits && !is_whole) {
    throw DtypeError(text("{}: it takes integers or booleans, not {}", operation, common));
  }
  if (primitive.approximate && is_floating(dtype)) check_not_exact(operation);
  return dtype;
}

Array record_elementwise(std::string_view operation, Op op, Operands operands, Dtype dtype,
                         Dtype result, Device device) {
  const Shape shape = common_shape(operation, operands);
  graph::NodePtr node = make_node(graph::NodeKind::elementwise, result, shape, op);
  node->inputs.reserve(operands.size());
  for (const Operand& operand : operands) {
    node->inputs.push_back(input_edge(operation, operand, dtype, shape));
  }
  return record(device, std::move(node));
}

/// Compares an array of integers with a real number exactly, without rounding either to float32.
Array compare_integers(std::string_view operation, Op op, const Array& x, Scalar number,
                       bool is_array_first) {
  const double given = number.real();
  if (number.kind() == Kind::floating) {
    number = (op == Op::less) == is_array_first ? std::ceil(given) : std::floor(given);
  }
  const bool orders = op == Op::less || op == Op::less_equal;
  if (!fits(number, x.dtype()) || (!orders && number.real() != given)) {
    // Every element compares as 0 does.
    const double outcome =
        primitive(op).host.real({is_array_first ? 0 : given, is_array_first ? given : 0});
    return constant(x.shape(), outcome, bool_, x.device());
  }
  if (is_array_first) {
    return record_elementwise(operation, op, {x, number}, x.dtype(), bool_, x.device());
  }
  return record_elementwise(operation, op, {number, x}, x.dtype(), bool_, x.device());
}

}  // namespace

Dtype promote(std::string_view operation, std::optional<Dtype> a, Dtype b) {
  try {
    return a ? result_type(*a, b) : b;
  } catch (const DtypeError& error) {
    throw DtypeError(text("{}: {}", operation, error.what()));
  }
}

Device common_device(std::string_view operation, Operands operands) {
  const Array* first = nullptr;
  for (const Operand& operand : operands) {
    if (operand.array() == nullptr) continue;
    if (first == nullptr) first = operand.array();
    check_same_device(operation, *first, *operand.array());
  }
  return first != nullptr ? first->device() : default_device();
}

Shape common_shape(std::string_view operation, Operands operands) {
  Shape shape;
  for (const Operand& operand : operands) {
    if (operand.array() == nullptr) continue;
    const Shape& own = operand.array()->shape();
    if (shape.empty()) {
      shape = own;
    } else if (own != shape) {
      shape = broadcast_shapes(operation, shape, own);
    }
  }
  return shape;
}

Dtype common_dtype(std::string_view operation, Operands operands) {
  std::optional<Dtype> dtype;
  for (const Operand& operand : operands) {
    if (operand.array() != nullptr) dtype = promote(operation, dtype, operand.array()->dtype());
  }
  for (const Operand& operand : operands) {
    if (operand.array() != nullptr) continue;
    dtype = dtype ? result_type(*dtype, operand.scalar()) : default_dtype(operand.scalar());
  }
  return dtype.value_or(float32);
}

Array as_array(std::string_view operation, const Operand& operand, Dtype dtype, Device device) {
  if (operand.array() != nullptr) return as(*operand.array(), dtype);
  check_fits(operation, operand.scalar(), dtype);
  return constant({}, operand.scalar(), dtype, device);
}

graph::Edge input_edge(std::string_view operation, const Operand& operand, Dtype dtype,
                       const Shape& shape) {
  const Array* array = operand.array();
  if (array == nullptr) {
    check_fits(operation, operand.scalar(), dtype);
    graph::NodePtr number = graph::constant_node({}, operand.scalar(), dtype);
    number->is_plain_number = true;
    return {std::move(number), stretch({}, shape)};
  }
  if (array->dtype() == dtype) return {array->cell()->node(), stretch(array->layout(), shape)};
  const Array converted = as(*array, dtype);
  return {converted.cell()->node(), stretch(converted.layout(), shape)};
}

Array elementwise(std::string_view operation, Op op, Operands operands) {
  const graph::Primitive& row = primitive(op);
  const Operand& first = *operands.begin();
  const Operand& last = operands.end()[-1];
  const bool compares = row.rule == Rule::comparison;
  if (compares && (first.array() == nullptr) != (last.array() == nullptr)) {
    const Array& x = first.array() != nullptr ? *first.array() : *last.array();
    const Scalar& number = (first.array() != nullptr ? last : first).scalar();
    if (is_integer(kind_of(x.dtype())) && number.kind() != Kind::complex) {
      return compare_integers(operation, op, x, number, first.array() != nullptr);
    }
  }
  const Device device = common_device(operation, operands);
  const Dtype dtype = argument_dtype(operation, row, common_dtype(operation, operands));
  check_arithmetic(operation, dtype, device);
  if (is_complex(dtype) && row.wgsl.complex.empty()) {
    common_shape(operation, operands);
    return complex_form(operation, op, as_array(operation, first, dtype, device),
                        as_array(operation, last, dtype, device));
  }
  return record_elementwise(operation, op, operands, dtype, compares ? bool_ : dtype, device);
}

}  // namespace wgt::ops
