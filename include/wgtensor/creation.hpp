#pragma once

#include "wgtensor/array.hpp"

namespace wgt {

/// Copies host memory to a device. `layout` counts elements from `data`; strides may be negative.
Array upload(const void* data, Dtype dtype, const Layout& layout, Device device = default_device());

/// Copies `count` dense elements, which must fill `shape`, to a device.
Array upload(const void* data, size_t count, Dtype dtype, const Shape& shape, Order order,
             Device device = default_device());

/// A `std::vector`, `std::array`, `std::span` or other dense sequence.
template <class T>
concept Elements = requires(const T& elements) {
  std::data(elements);
  std::size(elements);
};

/// Copies a sequence to a device. The dtype is that of its elements.
template <Elements T>
Array asarray(const T& elements, const Shape& shape, Order order = Order::row_major,
              Device device = default_device()) {
  constexpr Dtype dtype = dtype_of<std::remove_cvref_t<decltype(*std::data(elements))>>();
  return upload(std::data(elements), std::size(elements), dtype, shape, order, device);
}

template <Elements T>
Array asarray(const T& elements, Device device = default_device()) {
  return asarray(elements, static_cast<int64_t>(std::size(elements)), Order::row_major, device);
}

/// A vector of plain numbers: bool, int64, float32 or complex64 unless `dtype` is given.
Array asarray(std::initializer_list<Scalar> values, std::optional<Dtype> dtype = {},
              Device device = default_device());

Array zeros(const Shape& shape, Dtype dtype = float32, Device device = default_device());
Array ones(const Shape& shape, Dtype dtype = float32, Device device = default_device());
Array full(const Shape& shape, const Scalar& value, std::optional<Dtype> dtype = {},
           Device device = default_device());

/// `start`, `start + step`, ... up to but excluding `stop`: int64 if all three are integers, and
/// otherwise float32.
Array arange(const Scalar& start, const Scalar& stop, const Scalar& step = 1,
             std::optional<Dtype> dtype = {}, Device device = default_device());
Array arange(const Scalar& stop, std::optional<Dtype> dtype = {}, Device device = default_device());

/// Ones on the diagonal that lies `k` places above the main one.
Array eye(int64_t rows, std::optional<int64_t> columns = {}, int64_t k = 0, Dtype dtype = float32,
          Device device = default_device());

/// `count` evenly spaced numbers from `start`, up to `stop` or, without `endpoint`, one step short.
Array linspace(const Scalar& start, const Scalar& stop, int64_t count, bool endpoint = true,
               std::optional<Dtype> dtype = {}, Device device = default_device());

}  // namespace wgt
