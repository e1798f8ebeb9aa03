#include <nanobind/ndarray.h>

#include "bindings.hpp"

namespace wgt::python {
namespace {

using HostArray = nb::ndarray<nb::ro, nb::device::cpu>;
using HostBytes = nb::ndarray<uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

Dtype dtype_in(const nb::dlpack::dtype& given) {
  using Code = nb::dlpack::dtype_code;
  constexpr std::array codes{Code::Bool, Code::UInt, Code::Int, Code::Float, Code::Complex};
  for (int i = 0; i <= static_cast<int>(complex128); ++i) {
    const auto dtype = static_cast<Dtype>(i);
    const Code code = dtype == bfloat16 ? Code::Bfloat : codes[static_cast<size_t>(kind_of(dtype))];
    const auto bits = static_cast<uint8_t>(8 * itemsize(dtype));
    if (given == nb::dlpack::dtype{static_cast<uint8_t>(code), bits, 1}) return dtype;
  }
  throw DtypeError("from_dlpack: no dtype of this library matches the elements");
}

/// `as` gives the elements another dtype of the same size.
Array upload_from(const HostArray& source, std::optional<Dtype> as, const Place& device) {
  const Dtype dtype = as.value_or(dtype_in(source.dtype()));
  if (itemsize(dtype) != itemsize(dtype_in(source.dtype()))) {
    throw DtypeError("upload: the sizes differ");
  }
  const Layout layout{{source.shape_ptr(), source.shape_ptr() + source.ndim()},
                      {source.stride_ptr(), source.stride_ptr() + source.ndim()}};
  const device::MayBlock copying;
  return upload(source.data(), dtype, layout, device_at(device));
}

}  // namespace

void bind_transfers(nb::module_& module) {
  module.def("upload", &upload_from, nb::arg().noconvert(), nb::arg().none(), nb::arg().none(),
             nb::sig("def upload(source: object, dtype: numpy.typing.DTypeLike | None, device: "
                     "Device | str | None, /) -> Array"));
  module.def(
      "download",
      [](const Array& x, const HostBytes& destination) {
        x.download(std::as_writable_bytes(std::span(destination.data(), destination.size())));
      },
      nb::arg(), nb::arg().noconvert(),
      nb::sig("def download(x: Array, destination: object, /) -> None"));
  module.def(
      "to_device",
      [](const Array& x, const Place& device) { return x.to_device(device_at(device)); }, Waits());
}

}  // namespace wgt::python
