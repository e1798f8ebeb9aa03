#include "ops/promotion.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "ops/complex.hpp"
#include "wgtensor/error.hpp"

namespace wgt::ops {
namespace {

using graph::Rule;

Dtype promote(std::string_view operation, std::optional<Dtype> a, Dtype b) {
  try {
    return a ? result_type(*a, b) : b;
  } catch (const DtypeError& error) {
    throw DtypeError(text("{}: {}", operation, error.what()));
  }
}

Dtype argument_dtype(std::string_view operation, const graph::Primitive& primitive, Dtype common) {
  const bool is_whole = kind_of(common) < Kind::floating;
  Dtype dtype = common;
  if (primitive.rule == Rule::floating && is_whole) dtype = float32;
  if (primitive.rule == Rule::numeric && common == bool_) dtype = int8;
  if (primitive.rule == Rule::not_bool && common == bool_) {
    throw DtypeError(text("{}: booleans have no negatives; use logical_xor, logical_not or astype", operation));
  }
  if (primitive.rule == Rule::bits && !is_whole) {
    throw DtypeError(text("{}: it takes integers or booleans, not {}", operation, common));
  }
  if (primitive.approximate && is_floating(dtype)) check_not_exact(operation);
  return dtype;
}

/// The outcome for all elements, if a plain number lies outside the dtype that it is compared with.
std::optional<bool> foregone_comparison(const graph::Primitive& primitive, Operands operands,
                                        Dtype dtype) {
  const auto stand_in = [](const Operand& operand) {
    return operand.array() != nullptr ? 0.0 : operand.scalar().real();
  };
  const bool is_outside = std::ranges::any_of(operands, [&](const Operand& operand) {
    return operand.array() == nullptr && !fits(operand.scalar(), dtype);
  });
  if (!is_outside) return std::nullopt;
  return primitive.host.real({stand_in(operands.begin()[0]), stand_in(operands.begin()[1])}) != 0;
}

}  // namespace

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
    if (operand.array() == nullptr || operand.array()->shape() == shape) continue;
    shape = broadcast_shapes(operation, shape, operand.array()->shape());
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
    return {constant_node({}, operand.scalar(), dtype), stretch({}, shape)};
  }
  if (array->dtype() == dtype) return {array->cell()->node(), stretch(array->layout(), shape)};
  const Array converted = as(*array, dtype);
  return {converted.cell()->node(), stretch(converted.layout(), shape)};
}

Array elementwise(std::string_view operation, Op op, Operands operands) {
  const graph::Primitive& row = primitive(op);
  const Device device = common_device(operation, operands);
  const Shape shape = common_shape(operation, operands);
  const Dtype dtype = argument_dtype(operation, row, common_dtype(operation, operands));
  check_arithmetic(operation, dtype, device);
  if (kind_of(dtype) == Kind::complex && row.wgsl.complex.empty()) {
    return complex_form(operation, op, as_array(operation, *operands.begin(), dtype, device),
                        as_array(operation, operands.end()[-1], dtype, device));
  }
  const bool compares = row.rule == Rule::comparison;
  if (const auto outcome = compares ? foregone_comparison(row, operands, dtype) : std::nullopt) {
    return constant(shape, *outcome, bool_, device);
  }
  graph::NodePtr node =
      make_node(graph::NodeKind::elementwise, compares ? bool_ : dtype, shape, op);
  node->inputs.reserve(operands.size());
  for (const Operand& operand : operands)
    node->inputs.push_back(input_edge(operation, operand, dtype, shape));
  return record(device, std::move(node));
}

}  // namespace wgt::ops
