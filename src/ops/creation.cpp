#include "wgtensor/creation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/cursor.hpp"
#include "core/text.hpp"
#include "ops/complex.hpp"
#include "wgtensor/elementwise.hpp"
#include "wgtensor/error.hpp"
#include "wgtensor/manipulation.hpp"

namespace wgt {

using namespace ops;

namespace {

Array filled(std::string_view operation, const Shape& shape, const Scalar& value, Dtype dtype,
             Device device) {
  check_shape(operation, shape);
  check_fits(operation, value, dtype);
  return constant(shape, value, dtype, device);
}

int64_t checked_length(double length) {
  if (!(length <= static_cast<double>(max_elements))) {
    throw ShapeError("arange: the length is not a number, or more than 2^56");
  }
  return static_cast<int64_t>(std::max(length, 0.0));
}

Array integer_range(const Scalar& start, const Scalar& stop, const Scalar& step, Dtype dtype,
                    Device device) {
  for (const Scalar& number : {start, stop, step}) check_fits("arange", number, int64);
  const bool ascends = step.real() > 0;
  const auto low = static_cast<int64_t>((ascends ? start : stop).bits());
  const auto high = static_cast<int64_t>((ascends ? stop : start).bits());
  if (high <= low) return constant(0, 0, dtype, device);
  // The distance may not fit in an int64.
  const uint64_t distance = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
  const uint64_t steps = (distance - 1) / (ascends ? step.bits() : -step.bits());
  checked_length(static_cast<double>(steps) + 1);
  check_fits("arange", start, dtype);
  check_fits("arange", static_cast<int64_t>(start.bits() + steps * step.bits()), dtype);
  const Array positions = iota(static_cast<int64_t>(steps) + 1, int64, device);
  return astype(start.bits() == 0 && step.bits() == 1 ? positions : positions * step + start,
                dtype);
}

/// Each half counts from its own end, so both ends are exact. Half steps cannot overflow.
Array spaced(double start, double stop, const Array& positions, int64_t steps, Dtype dtype) {
  const double half_step = (stop / 2 - start / 2) / static_cast<double>(steps);
  const Array is_early = positions <= steps / 2;
  const Array half_way = as(where(is_early, positions, positions - steps), dtype) * half_step;
  return where(is_early, start, constant({}, stop, dtype, positions.device())) + half_way * 2;
}

}  // namespace

Array upload(const void* data, Dtype dtype, const Layout& layout, Device device) {
  check_shape("upload", layout.shape);
  if (layout.strides.size() != layout.shape.size() || !is_addressable(layout)) {
    throw ShapeError(
        text("upload: the strides {} do not suit the shape {}", layout.strides, layout.shape));
  }
  const int64_t count = element_count(layout.shape);
  if (count == 0) return constant(layout.shape, 0, dtype, device);
  if (data == nullptr) throw ValueError("upload: the data is a null pointer");
  const int item = itemsize(dtype);
  check_room("upload", count * item, device);

  // Memory with no gaps goes as it lies, and the result views it in the same way.
  const Extent extent = extent_of(layout);
  const auto* first = static_cast<const std::byte*>(data);
  Layout placed{layout.shape, layout.strides, layout.offset - extent.lowest};
  std::vector<std::byte> gathered;
  if (extent.count() == count && !may_overlap(layout)) {
    first += extent.lowest * item;
  } else {
    placed = dense_layout(layout.shape);
    gathered.resize(count * item);
    copy_elements(first, layout, gathered.data(), placed, item);
    first = gathered.data();
  }
  device::Context& context = device.context();
  const auto send = [&](graph::Backend& backend) {
    auto storage = backend.allocate(count * item);
    backend.write(*storage, 0, {first, static_cast<size_t>(count * item)});
    return storage;
  };
  return context.record(context.store(dtype, count, send), placed);
}

Array upload(const void* data, size_t count, Dtype dtype, const Shape& shape, Order order,
             Device device) {
  check_shape("upload", shape);
  if (std::cmp_not_equal(count, element_count(shape))) {
    throw ShapeError(text("upload: {} elements do not fill the shape {}", count, shape));
  }
  return upload(data, dtype, dense_layout(shape, order), device);
}

Array asarray(std::initializer_list<Scalar> values, std::optional<Dtype> dtype, Device device) {
  Dtype inferred = values.size() == 0 ? float32 : bool_;
  for (const Scalar& value : values) inferred = std::max(inferred, default_dtype(value));
  const Dtype chosen = dtype.value_or(inferred);
  std::vector<std::byte> bytes(values.size() * itemsize(chosen));
  std::byte* next = bytes.data();
  for (const Scalar& value : values) {
    check_fits("asarray", value, chosen);
    write_element(chosen, value, next);
    next += itemsize(chosen);
  }
  return upload(bytes.data(), chosen, dense_layout(std::ssize(values)), device);
}

Array zeros(const Shape& shape, Dtype dtype, Device device) {
  return filled("zeros", shape, 0, dtype, device);
}
Array ones(const Shape& shape, Dtype dtype, Device device) {
  return filled("ones", shape, 1, dtype, device);
}

Array full(const Shape& shape, const Scalar& value, std::optional<Dtype> dtype, Device device) {
  return filled("full", shape, value, dtype.value_or(default_dtype(value)), device);
}

Array arange(const Scalar& start, const Scalar& stop, const Scalar& step,
             std::optional<Dtype> dtype, Device device) {
  const Kind kind = std::max({start.kind(), stop.kind(), step.kind()});
  if (kind == Kind::complex) throw DtypeError("arange: complex numbers have no order");
  if (step.real() == 0) throw ValueError("arange: the step cannot be 0");
  if (kind != Kind::floating) {
    return integer_range(start, stop, step, dtype.value_or(int64), device);
  }

  const Dtype chosen = dtype.value_or(float32);
  check_arithmetic("arange", chosen, device);
  if (kind_of(chosen) < Kind::floating) {
    throw DtypeError(text("arange: a range of {} needs integer bounds and step", chosen));
  }
  const int64_t length = checked_length(std::ceil((stop.real() - start.real()) / step.real()));
  const Array positions = iota(length, std::in_range<uint32_t>(length) ? uint32 : int64, device);
  return astype(
      as(positions, result_type(part_dtype(chosen), float32)) * step.real() + start.real(), chosen);
}

Array arange(const Scalar& stop, std::optional<Dtype> dtype, Device device) {
  return arange(0, stop, 1, dtype, device);
}

Array eye(int64_t rows, std::optional<int64_t> columns, int64_t k, Dtype dtype, Device device) {
  const Shape shape{rows, columns.value_or(rows)};
  check_shape("eye", shape);
  const Array diagonal = iota({rows, 1}, int64, device) + std::clamp(k, -rows, shape[1]);
  return astype(diagonal == iota(shape[1], int64, device), dtype);
}

Array linspace(const Scalar& start, const Scalar& stop, int64_t count, bool endpoint,
               std::optional<Dtype> dtype, Device device) {
  check_shape("linspace", count);
  const Dtype chosen =
      dtype.value_or(std::max(start.kind(), stop.kind()) == Kind::complex ? complex64 : float32);
  const Dtype working = result_type(part_dtype(chosen), float32);
  check_arithmetic("linspace", working, device);
  for (const Scalar& end : {start, stop}) check_fits("linspace", end, chosen);
  const Array positions = iota(count, int64, device);
  const int64_t steps = std::max<int64_t>(endpoint ? count - 1 : count, 1);
  const Array reals = spaced(start.real(), stop.real(), positions, steps, working);
  if (kind_of(chosen) < Kind::floating) return astype(floor(reals), chosen);
  if (is_floating(chosen)) return as(reals, chosen);
  return make_complex(reals, spaced(start.imag(), stop.imag(), positions, steps, working));
}

}  // namespace wgt
