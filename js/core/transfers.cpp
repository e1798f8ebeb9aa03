// JavaScript moves the bytes by itself, so that large arrays never pass through this module's
// memory. A place is a buffer's number on the GPU, and an address on the host.

#include "core/element.hpp"
#include "core/text.hpp"
#include "device/context.hpp"
#include "functions.hpp"
#include "ops/record.hpp"
#include "port.hpp"

namespace wgt::js {
namespace {

using graph::Backend;

void* place_of(const graph::NodePtr& node, Device device) {
  if (node->size == 0) return nullptr;
  return device.context().with_backend(
      [&](Backend& backend) { return backend.expose(*node->result); });
}

/// A new array, and the place to fill.
void allocate(Writer& result, const Shape& shape, int64_t bytes, Dtype dtype, Device device) {
  check_shape("asarray", shape);
  if (element_count(shape) * itemsize(dtype) != bytes) {
    throw ShapeError(text("asarray: {} bytes of {} do not fill the shape {}", bytes, dtype, shape));
  }
  ops::check_room("asarray", bytes, device);
  const Array x =
      bytes == 0 ? zeros(shape, dtype, device)
                 : ops::record(device, device.context().store(dtype, shape, [&](Backend& backend) {
                     return backend.allocate(bytes);
                   }));
  result.write_list(x, device == Device::host(), place_of(x.cell()->node(), device));
}

/// The elements of a host array in another dtype, which must have room for each.
Array from_numbers(const Array& numbers, Dtype dtype, Device device) {
  const auto* source =
      static_cast<const std::byte*>(place_of(numbers.cell()->node(), numbers.device()));
  std::vector<std::byte> bytes(numbers.size() * itemsize(dtype));
  for (int64_t i = 0; i < numbers.size(); ++i) {
    const Scalar number = read_element(numbers.dtype(), source + i * itemsize(numbers.dtype()));
    ops::check_fits("asarray", number, dtype);
    write_element(dtype, number, &bytes[i * itemsize(dtype)]);
  }
  return upload(bytes.data(), dtype, dense_layout(numbers.shape()), device);
}

/// An array that holds the elements of `x` in order, whatever is written later. Then its place, the
/// offset there, the bytes, and whether any index is still to be checked.
void expose(Writer& result, const Array& x) {
  ops::check_room("data", x.nbytes(), x.device());
  device::Context& context = x.device().context();
  graph::Edge stored = context.stored_in_order(x);
  if (!stored.node) stored.node = graph::constant_node(0, 0, x.dtype());
  device::append_conditions(stored.node->conditions,
                            device::Conditions(x.cell()->node()->conditions));
  result.write_list(device::array_of({stored.node}, context), place_of(stored.node, x.device()),
                    stored.layout.offset * itemsize(x.dtype()), x.nbytes(),
                    !stored.node->conditions.empty());
}

/// An array in a buffer of the caller's, and the number for that buffer.
void adopt(Writer& result, const Shape& shape, Dtype dtype, int64_t buffer_bytes, Device device) {
  check_shape("fromBuffer", shape);
  const int64_t bytes = round_up(element_count(shape) * itemsize(dtype), 4);
  if (bytes > buffer_bytes) {
    throw ShapeError(text("fromBuffer: shape {} of {} takes {} bytes, and the buffer has {}", shape,
                          dtype, bytes, buffer_bytes));
  }
  if (bytes == 0) {
    result.write_list(zeros(shape, dtype, device), std::nullopt);
    return;
  }
  auto* buffer = new_handle<webgpu::Buffer>();
  const graph::NodePtr node =
      device.context().store(dtype, shape, [&](Backend& backend) { return backend.adopt(buffer); });
  node->is_foreign = true;
  result.write_list(ops::record(device, node), buffer);
}

/// Leaves the buffer of an exposed array to whoever still holds it.
void give_up(const Array& exposed) {
  const graph::NodePtr node = exposed.cell()->node();
  node->is_foreign = true;
  exposed.device().context().with_backend(
      [&](Backend& backend) { backend.give_up(*node->result); });
}

}  // namespace

void define_transfers() {
  define("allocate", allocate);
  define("from_numbers", from_numbers);
  define("expose", expose);
  define(
      "check_indices",
      +[](const Array& x) { x.device().context().await(x.cell()->node()->conditions); });
  define("adopt", adopt);
  define("give_up", give_up);
  define("to_device", +[](const Array& x, Device device) { return x.to_device(device); });
}

}  // namespace wgt::js
