#include "ops/record.hpp"

#include "core/text.hpp"
#include "ops/exact_check.hpp"
#include "wgtensor/error.hpp"
#include "wgtensor/exact.hpp"

namespace wgt::ops {

using graph::constant_node;
using graph::NodeKind;
using graph::NodePtr;

Array slice_along(const Array& x, int axis, const Slice& slice) {
  std::vector<Index> indices(axis + 1, Slice{});
  indices.back() = slice;
  return x.at(indices);
}

Array as(const Array& x, Dtype dtype) {
  return x.dtype() == dtype ? x : apply_as_is(Op::cast, dtype, {x});
}

Array at_least_float32(const Array& x) { return as(x, result_type(x.dtype(), float32)); }

Array reinterpret(const Array& x, Dtype dtype) {
  const ExactScope keeps_nan_bits(false);
  return apply_as_is(Op::reinterpret, dtype, {x});
}

Array reduce(Op op, const Array& x, const Dims& kept, const Dims& reduced) {
  NodePtr node = make_node(NodeKind::reduce, x.dtype(), select_axes(x.layout(), kept).shape, op);
  node->inputs.push_back({x.cell()->node(), select_axes(x.layout(), joined(kept, reduced))});
  return record(x.device(), std::move(node));
}

Array contract(const Array& a, const Array& b, const Shape& shape, int kept) {
  const Shape result = slice_of(shape, 0, kept);
  if (contains(shape, 0)) return constant(result, 0, a.dtype(), a.device());
  NodePtr node = make_node(NodeKind::matmul, a.dtype(), result);
  for (const Array* factor : {&a, &b}) {
    node->inputs.push_back({factor->cell()->node(), stretch(factor->layout(), shape)});
  }
  return record(a.device(), std::move(node));
}

NodePtr make_node(NodeKind kind, Dtype dtype, const Shape& shape, Op op) {
  auto node = std::make_shared<graph::Node>(kind, dtype, shape);
  node->op = op;
  node->exact = is_exact();
  return node;
}

Array record(Device device, NodePtr node) {
  if (node->exact) prove_exact(device);
  if (node->size == 0) node = constant_node(node->shape, 0, node->dtype);
  Layout layout = dense_layout(node->shape);
  return device.context().record(std::move(node), std::move(layout));
}

Array constant(const Shape& shape, const Scalar& value, Dtype dtype, Device device) {
  return record(device, constant_node(shape, value, dtype));
}

Array iota(const Shape& shape, Dtype dtype, Device device) {
  return record(device, std::make_shared<graph::Node>(NodeKind::iota, dtype, shape));
}

Array apply_as_is(Op op, Dtype result, std::initializer_list<Array> arguments) {
  const Array& first = *arguments.begin();
  NodePtr node = make_node(NodeKind::elementwise, result, first.shape(), op);
  for (const Array& argument : arguments) {
    node->inputs.push_back({argument.cell()->node(), stretch(argument.layout(), first.shape())});
  }
  return record(first.device(), std::move(node));
}

void check_same_device(std::string_view operation, const Array& a, const Array& b) {
  if (a.device() == b.device()) return;
  if (a.device().is_lost() || b.device().is_lost()) {
    throw DeviceError(text("{}: one array was lost with its device; make it again", operation));
  }
  const DeviceInfo& first = a.device().info();
  const DeviceInfo& second = b.device().info();
  throw DeviceError(
      text(R"({}: the arrays are on two devices, "{}" and "{}"{}; move one with to_device)",
           operation, first.name, second.name,
           first.name == second.name ? " (another adapter, or other limits)" : ""));
}

void check_arithmetic(std::string_view operation, Dtype dtype, Device device) {
  if (dtype != float64 && !is_complex(dtype)) return;
  if (is_exact()) check_not_exact(text("{} of {}", operation, dtype));
  if (dtype == complex64 || device.info().has_float64) return;
  throw DtypeError(
      text(R"({}: "{}" can store, move and cast {}, but not compute with it; use astype({}))",
           operation, device.info().name, dtype, dtype == float64 ? float32 : complex64));
}

void check_real(std::string_view operation, const Array& x) {
  if (is_complex(x.dtype())) {
    throw DtypeError(text("{}: it is not defined for {}", operation, x.dtype()));
  }
  check_arithmetic(operation, x.dtype(), x.device());
}

void check_not_exact(std::string_view operation) {
  if (is_exact()) {
    throw ValueError(text("{}: it has no exact form; record it outside exact mode", operation));
  }
}

void check_fits(std::string_view operation, const Scalar& value, Dtype dtype) {
  if (fits(value, dtype)) return;
  throw ValueError(text("{}: {} does not fit in {}; use a wider dtype", operation, value, dtype));
}

void check_room(std::string_view operation, int64_t bytes, Device device) {
  const int64_t limit = device.info().limits.max_buffer_bytes;
  if (bytes <= limit) return;
  throw MemoryError(
      text("{}: {} bytes are more than the device's largest buffer, {} bytes; work in pieces",
           operation, bytes, limit));
}

}  // namespace wgt::ops
