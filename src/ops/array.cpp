#include "wgtensor/array.hpp"

#include <cmath>
#include <map>

#include "core/text.hpp"
#include "device/tape.hpp"
#include "ops/record.hpp"
#include "wgtensor/creation.hpp"
#include "wgtensor/elementwise.hpp"
#include "wgtensor/error.hpp"

namespace wgt {

Array::Array(std::shared_ptr<device::Cell> cell, Layout layout)
    : cell_(std::move(cell)), layout_(std::move(layout)) {}

int64_t Array::size() const { return element_count(shape()); }
Dtype Array::dtype() const { return cell_->dtype; }
Device Array::device() const { return Device(*cell_->context); }

Array Array::to_device(Device device) const {
  if (device == this->device()) return *this;
  ops::check_room("to_device", nbytes(), device);
  ops::check_room("to_device", nbytes(), this->device());
  std::vector<std::byte> bytes(nbytes());
  download(bytes);
  Array moved = upload(bytes.data(), dtype(), dense_layout(shape()), device);
  const auto move_back = [home = this->device()](const Arrays& cotangents) {
    return Arrays{cotangents[0].to_device(home)};
  };
  device::Tape::note({.results = {device::snapshot_of(moved)},
                      .inputs = {device::snapshot_of(*this)},
                      .rule = move_back});
  return moved;
}

void Array::download(std::span<std::byte> destination) const {
  if (std::ssize(destination) != nbytes()) {
    throw ValueError(text("download: shape {} of {} takes {} bytes, not {}", shape(), dtype(),
                          nbytes(), destination.size()));
  }
  cell_->context->download(*this, destination);
}

void Array::download_async(DownloadCallback done) const {
  ops::check_room("download_async", nbytes(), device());
  cell_->context->download_async(*this, std::move(done));
}

Array Array::readable_as(Dtype target) const {
  if (!is_lossless(dtype(), target)) {
    throw DtypeError(text("to_vector: {} cannot hold every {}; use astype first", target, dtype()));
  }
  ops::check_room("to_vector", size() * itemsize(target), device());
  return dtype() == target ? *this : astype(*this, target);
}

void Array::read_item(Dtype target, std::byte* element) const {
  if (size() != 1) {
    throw ShapeError(text("item: shape {} has {} elements, not one; reduce it, as with any or all",
                          shape(), size()));
  }
  ElementBytes bytes{};
  download(std::span(bytes).first(itemsize(dtype())));
  const Scalar value = read_element(dtype(), bytes.data());
  const double held = convert(value, target).real();
  const bool is_lost = is_integer(kind_of(target)) ? held != value.real()
                                                   : std::isinf(held) != std::isinf(value.real());
  if (target != bool_ && (is_lost || !fits(value, target))) {
    throw ValueError(text("item: {} does not fit in {}; use astype first", value, target));
  }
  write_element(target, value, element);
}

Array::operator bool() const { return item<bool>(); }

void eval(std::span<const Array> arrays) {
  std::map<device::Context*, std::vector<graph::NodePtr>> wanted;
  for (const Array& x : arrays) {
    if (x.size() > 0) wanted[x.cell()->context].push_back(x.cell()->node());
  }
  for (const auto& [context, nodes] : wanted) context->evaluate(nodes);
}

}  // namespace wgt
