#pragma once

#include <exception>
#include <functional>
#include <iosfwd>
#include <memory>
#include <span>

#include "wgtensor/device.hpp"
#include "wgtensor/index.hpp"
#include "wgtensor/scalar.hpp"
#include "wgtensor/shape.hpp"

namespace wgt {

namespace device {
class Cell;
}

class Operand;

/// A view of an n-dimensional array on a device.
///
/// As in Python, copying the handle copies no data and `x = y` rebinds the name. Assigning to an
/// indexed view (`x[0] = y`) writes, and every view of the same data sees the write.
class Array {
 public:
  /// Receives the elements in row-major order, or the error that prevented it.
  using DownloadCallback = std::function<void(std::vector<std::byte>, std::exception_ptr)>;

  Array(std::shared_ptr<device::Cell> cell, Layout layout);
  WGT_SHARED_CODE Array(const Array&) = default;
  WGT_SHARED_CODE Array(Array&&) noexcept = default;
  WGT_SHARED_CODE ~Array() = default;

  WGT_SHARED_CODE Array& operator=(const Array&) & = default;
  WGT_SHARED_CODE Array& operator=(Array&&) & noexcept = default;

  // NOLINTNEXTLINE(misc-unconventional-assign-operator): a temporary view is written, not rebound.
  void operator=(const Operand& value) const&& { assign(value); }

  const Shape& shape() const { return layout_.shape; }
  const Strides& strides() const { return layout_.strides; }
  int ndim() const { return layout_.shape.size(); }
  int64_t size() const;
  int64_t nbytes() const { return size() * itemsize(dtype()); }
  Dtype dtype() const;
  Device device() const;

  /// Basic indexing, which gives a view: `x[2]`, `x[{Slice{1, 5}, newaxis, -1}]`.
  Array operator[](const Index& index) const { return at({&index, 1}); }
  Array operator[](std::initializer_list<Index> indices) const { return at(indices); }
  Array at(std::span<const Index> indices) const;

  /// A view with all axes reversed.
  Array T() const;

  /// A view with the last two axes swapped.
  Array mT() const;

  /// Writes `value`, broadcast and cast, to every element of this view.
  void assign(const Operand& value) const;

  /// A copy on `device`, or this array if it is there already.
  Array to_device(Device device) const;

  /// Evaluates, waits, and fills `destination` (`nbytes()` long) in row-major order.
  void download(std::span<std::byte> destination) const;

  /// Starts a download. `done` runs inside a later `poll()` or `synchronize()` of the device.
  void download_async(DownloadCallback done) const;

  /// The elements in row-major order. `Element` must hold every value of the array's dtype.
  template <class Element>
  std::vector<Element> to_vector() const {
    if constexpr (std::same_as<Element, bool>) {
      const std::vector<uint8_t> bytes = readable_as(bool_).to_vector<uint8_t>();
      return {bytes.begin(), bytes.end()};
    } else {
      const Array source = readable_as(dtype_of<Element>());
      std::vector<Element> elements(static_cast<size_t>(size()));
      source.download(std::as_writable_bytes(std::span(elements)));
      return elements;
    }
  }

  /// The only element. `Element` must be able to hold it, though a float may round.
  template <Number Element>
  Element item() const {
    Element element{};
    read_item(dtype_of<Element>(), reinterpret_cast<std::byte*>(&element));
    return element;
  }

  /// The truth of the only element.
  explicit operator bool() const;

  const Layout& layout() const { return layout_; }
  const std::shared_ptr<device::Cell>& cell() const { return cell_; }

 private:
  Array readable_as(Dtype target) const;
  void read_item(Dtype target, std::byte* element) const;

  std::shared_ptr<device::Cell> cell_;
  Layout layout_;
};

using Arrays = std::vector<Array>;

/// What `vjp` and `compile` transform.
using Function = std::function<Arrays(const Arrays&)>;

/// A parameter that takes an array or a plain number. It refers to the array, so do not keep one.
class Operand {
 public:
  Operand(const Array& array) : array_(&array) {}
  Operand(const Scalar& scalar) : scalar_(scalar) {}
  template <Number T>
  Operand(T number) : scalar_(number) {}

  /// Null for a plain number.
  const Array* array() const { return array_; }
  const Scalar& scalar() const { return scalar_; }

 private:
  const Array* array_ = nullptr;
  Scalar scalar_;
};

/// Queues the work that these arrays wait for and keeps the results, without waiting.
void eval(std::span<const Array> arrays);

template <std::same_as<Array>... More>
void eval(const Array& first, const More&... more) {
  const std::array arrays{first, more...};
  eval(arrays);
}

/// The text that NumPy's `print` gives.
std::string to_string(const Array& x);
std::ostream& operator<<(std::ostream& stream, const Array& x);

}  // namespace wgt
