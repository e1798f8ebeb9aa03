#include "casters.hpp"

#include "device/tape.hpp"

#include <algorithm>
#include <complex>

namespace wgt::python {
namespace {

constexpr size_t dtype_count = static_cast<size_t>(complex128) + 1;

/// Never released: the interpreter may be gone before static destructors run.
const std::array<nb::handle, dtype_count>& dtype_objects() {
  static std::array<nb::handle, dtype_count> objects;
  if (!objects.back().is_valid()) {
    nb::module_::import_("ml_dtypes");  // It gives NumPy the name "bfloat16".
    for (size_t i = 0; i < dtype_count; ++i) {
      objects[i] = helper("numpy", "dtype")(to_string(static_cast<Dtype>(i))).release();
    }
  }
  return objects;
}

bool parse_integer(nb::handle object, int64_t& integer) {
  const nb::object index = nb::steal(PyNumber_Index(object.ptr()));
  integer = index.is_valid() ? PyLong_AsLongLong(index.ptr()) : -1;
  if (integer != -1 || PyErr_Occurred() == nullptr) return true;
  PyErr_Clear();
  return false;
}

bool parse_python_integer(PyObject* object, Scalar& scalar) {
  int overflow = 0;
  scalar = static_cast<int64_t>(PyLong_AsLongLongAndOverflow(object, &overflow));
  if (overflow == 0) return true;
  scalar = static_cast<uint64_t>(PyLong_AsUnsignedLongLong(object));
  if (PyErr_Occurred() == nullptr) return true;
  PyErr_Clear();
  scalar = Scalar::wide_integer(PyLong_AsDouble(object));
  if (PyErr_Occurred() == nullptr) return true;
  PyErr_Clear();
  return false;
}

}  // namespace

bool parse_dtype(nb::handle object, Dtype& dtype) try {
  const auto& objects = dtype_objects();
  const auto* found =
      std::ranges::find_if(objects, [&](nb::handle known) { return known.is(object); });
  if (found == objects.end() && !object.is_none()) {
    const nb::object given = helper("numpy", "dtype")(object).attr("newbyteorder")("=");
    found = std::ranges::find_if(objects, [&](nb::handle known) { return known.equal(given); });
  }
  dtype = static_cast<Dtype>(found - objects.begin());
  return found != objects.end();
} catch (const nb::python_error&) {
  return false;
}

bool parse_dims(nb::handle object, Dims& dims) try {
  int64_t item = 0;
  dims = {};
  if (!nb::isinstance<nb::tuple>(object) && !nb::isinstance<nb::list>(object) &&
      parse_integer(object, item)) {
    dims = item;
    return true;
  }
  for (const nb::handle given : object) {
    if (!parse_integer(given, item)) return false;
    dims.push_back(item);
  }
  return true;
} catch (const nb::python_error&) {
  return false;
}

bool parse_scalar(nb::handle object, bool convert, Scalar& scalar) try {
  // As a number it would lose its gradient.
  if (nb::isinstance<Array>(object) && device::Tape::is_recording() &&
      kind_of(nb::inst_ptr<Array>(object)->dtype()) >= Kind::floating) {
    return false;
  }
  const nb::object item =
      convert && nb::hasattr(object, "item") ? object.attr("item")() : nb::borrow(object);
  PyObject* number = item.ptr();
  if (PyBool_Check(number)) {
    scalar = number == Py_True;
  } else if (PyLong_Check(number)) {
    return parse_python_integer(number, scalar);
  } else if (PyFloat_Check(number)) {
    scalar = PyFloat_AsDouble(number);
  } else if (PyComplex_Check(number)) {
    scalar = Scalar::complex(PyComplex_RealAsDouble(number), PyComplex_ImagAsDouble(number));
  } else {
    return false;
  }
  return true;
} catch (const nb::python_error&) {
  return false;
}

int64_t clamped_integer(nb::handle object) {
  const Py_ssize_t integer = PyNumber_AsSsize_t(object.ptr(), nullptr);
  if (integer == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return integer;
}

nb::handle dtype_object(Dtype dtype) { return dtype_objects()[static_cast<size_t>(dtype)]; }

nb::object tuple_of(const Dims& dims) {
  nb::object tuple = nb::steal(PyTuple_New(dims.size()));
  for (int i = 0; i < dims.size(); ++i) {
    PyTuple_SetItem(tuple.ptr(), i, PyLong_FromLongLong(dims[i]));
  }
  return tuple;
}

nb::typed<nb::tuple, Array, nb::ellipsis> tuple_of(const std::vector<Array>& arrays) {
  return nb::tuple(nb::cast(arrays));
}

nb::object number_in(const Array& x) {
  switch (kind_of(x.dtype())) {
    case Kind::boolean: return nb::bool_(x.item<bool>());
    case Kind::unsigned_integer: return nb::int_(x.item<uint64_t>());
    case Kind::signed_integer: return nb::int_(x.item<int64_t>());
    case Kind::floating: return nb::float_(x.item<double>());
    case Kind::complex: break;
  }
  const auto z = x.item<std::complex<double>>();
  return nb::steal(PyComplex_FromDoubles(z.real(), z.imag()));
}

Device device_at(const Place& place) {
  if (!place) return default_device();
  const auto* name = std::get_if<std::string>(&*place);
  return name == nullptr ? std::get<Device>(*place) : Device::open(*name);
}

}  // namespace wgt::python
