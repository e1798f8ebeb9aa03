#pragma once

#include "device/context.hpp"

// What the public functions are built from. Their callers have checked shapes and dtypes.
namespace wgt::ops {

using graph::Op;

inline Array view(const Array& x, Layout layout) { return {x.cell(), std::move(layout)}; }

/// A node with no inputs yet, in this thread's mode.
graph::NodePtr make_node(graph::NodeKind kind, Dtype dtype, const Shape& shape, Op op = Op::cast);

graph::NodePtr constant_node(const Shape& shape, const Scalar& value, Dtype dtype);

/// An array of the node's shape. An empty one never reaches a device.
Array record(Device device, graph::NodePtr node);

Array constant(const Shape& shape, const Scalar& value, Dtype dtype, Device device);

/// 0, 1, 2, ... in row-major order, in an integer dtype of 32 or 64 bits.
Array iota(const Shape& shape, Dtype dtype, Device device);

/// A primitive with an internal rule, on arrays that broadcast to the shape of the first.
Array apply_as_is(Op op, Dtype result, std::initializer_list<Array> arguments);

/// Throws `DeviceError` unless both arrays are on one device.
void check_same_device(std::string_view operation, const Array& a, const Array& b);

/// Throws `DtypeError` for dtypes that can only be stored, moved and cast.
void check_arithmetic(std::string_view operation, Dtype dtype);

/// Throws `ValueError` if a plain number does not fit an integer or real dtype.
void check_fits(std::string_view operation, const Scalar& value, Dtype dtype);

/// Throws `MemoryError` if no buffer of the device is this large, before the host finds room for
/// it.
void check_room(std::string_view operation, int64_t bytes, Device device);

}  // namespace wgt::ops
