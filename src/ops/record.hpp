#pragma once

#include "device/context.hpp"

// What the public functions are built from. Their callers have checked shapes and dtypes.
namespace wgt::ops {

using graph::Op;

inline Array view(const Array& x, Layout layout) { return {x.cell(), std::move(layout)}; }

Array slice_along(const Array& x, int axis, const Slice& slice);

/// `x` itself if it has the dtype, and otherwise a cast.
Array as(const Array& x, Dtype dtype);
Array at_least_float32(const Array& x);

/// The same bits in a dtype of the same size.
Array reinterpret(const Array& x, Dtype dtype);

/// Combines with `op` along axes that are not empty. The result has the `kept` ones.
Array reduce(Op op, const Array& x, const Dims& kept, const Dims& reduced);

/// Sums the products of two arrays of one dtype, which broadcast to `shape`, along the axes past
/// `kept`.
Array contract(const Array& a, const Array& b, const Shape& shape, int kept);

/// A node with no inputs yet, in this thread's mode.
graph::NodePtr make_node(graph::NodeKind kind, Dtype dtype, const Shape& shape, Op op = Op::cast);

/// An array of the node's shape. An empty one never reaches a device.
Array record(Device device, graph::NodePtr node);

Array constant(const Shape& shape, const Scalar& value, Dtype dtype, Device device);

/// 0, 1, 2, ... in row-major order, in an integer dtype of 32 or 64 bits.
Array iota(const Shape& shape, Dtype dtype, Device device);

/// A primitive with an internal rule, on arrays that broadcast to the shape of the first.
Array apply_as_is(Op op, Dtype result, std::initializer_list<Array> arguments);

/// Throws `DeviceError` unless both arrays are on one device.
void check_same_device(std::string_view operation, const Array& a, const Array& b);

/// Throws if the device or the mode cannot compute with a dtype.
void check_arithmetic(std::string_view operation, Dtype dtype, Device device);

/// As `check_arithmetic`, and throws `DtypeError` for a complex dtype too.
void check_real(std::string_view operation, const Array& x);

/// Throws `ValueError` in exact mode.
void check_not_exact(std::string_view operation);

/// Throws `ValueError` if a plain number does not fit an integer or real dtype.
void check_fits(std::string_view operation, const Scalar& value, Dtype dtype);

/// Throws `MemoryError` if no buffer of the device is this large.
void check_room(std::string_view operation, int64_t bytes, Device device);

}  // namespace wgt::ops
