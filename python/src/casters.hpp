#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <wgtensor/wgtensor.hpp>

namespace nb = nanobind;

// How Python's habits become the library's argument types. Each `parse` returns false, with no
// Python error set, if the object is not of its kind.
namespace wgt::python {

bool parse_dtype(nb::handle object, Dtype& dtype);
bool parse_dims(nb::handle object, Dims& dims);

/// Python's own numbers, and with `convert` NumPy's and arrays of one element too.
bool parse_scalar(nb::handle object, bool convert, Scalar& scalar);

/// Huge integers clamp, as they do in Python's own slices. Throws for what is not an integer.
int64_t clamped_integer(nb::handle object);

/// The NumPy dtype that stands for ours.
nb::handle dtype_object(Dtype dtype);
nb::object tuple_of(const Dims& dims);
nb::typed<nb::tuple, Array, nb::ellipsis> tuple_of(const std::vector<Array>& arrays);
nb::object number_in(const Array& x);

/// A function of one of the package's Python modules.
inline nb::object helper(const char* module, const char* name) {
  return nb::module_::import_(module).attr(name);
}

/// The argument `device=`.
using Place = std::optional<std::variant<Device, std::string>>;
Device device_at(const Place& place);

}  // namespace wgt::python

// nanobind sets the names and the signatures here.
// NOLINTBEGIN(misc-unused-parameters,readability-named-parameter)
namespace nanobind::detail {

template <>
struct type_caster<wgt::Dtype> {
  NB_TYPE_CASTER(wgt::Dtype, io_name("numpy.typing.DTypeLike", "numpy.dtype[typing.Any]"))
  bool from_python(handle source, uint32_t, cleanup_list*) noexcept {
    return wgt::python::parse_dtype(source, value);
  }
  static handle from_cpp(wgt::Dtype dtype, rv_policy, cleanup_list*) {
    return wgt::python::dtype_object(dtype).inc_ref();
  }
};

template <>
struct type_caster<wgt::Dims> {
  NB_TYPE_CASTER(wgt::Dims, io_name("int | collections.abc.Sequence[int]", "tuple[int, ...]"))
  bool from_python(handle source, uint32_t, cleanup_list*) noexcept {
    return wgt::python::parse_dims(source, value);
  }
  static handle from_cpp(const wgt::Dims& dims, rv_policy, cleanup_list*) {
    return wgt::python::tuple_of(dims).release();
  }
};

template <>
struct type_caster<wgt::Axes> {
  NB_TYPE_CASTER(wgt::Axes, const_name("int | collections.abc.Sequence[int]"))
  type_caster() : value(wgt::all_axes) {}
  bool from_python(handle source, uint32_t, cleanup_list*) noexcept {
    wgt::Dims listed;
    if (!source.is_none() && !wgt::python::parse_dims(source, listed)) return false;
    value = source.is_none() ? wgt::all_axes : listed;
    return true;
  }
};

template <>
struct type_caster<wgt::Scalar> {
  NB_TYPE_CASTER(wgt::Scalar, const_name("complex"))
  bool from_python(handle source, uint32_t, cleanup_list*) noexcept {
    return wgt::python::parse_scalar(source, true, value);
  }
};

}  // namespace nanobind::detail
// NOLINTEND(misc-unused-parameters,readability-named-parameter)
