#include "bindings.hpp"

namespace wgt::python {
namespace {

/// Makes a method of a function in wgtensor/_protocols.py.
void delegate(ArrayType& type, const char* name, const char* function, const char* signature, const char* doc) {
  type.def(name,
           [function](nb::handle self, const nb::args& arguments, const nb::kwargs& keywords) {
             return helper("wgtensor._protocols", function)(self, *arguments, **keywords);
           },
           nb::sig(signature), doc);
}

void bind_attributes(ArrayType& type) {
  type.def_prop_ro("shape", &Array::shape, "The size of each axis.")
      .def_prop_ro("ndim", &Array::ndim, "The number of axes.")
      .def_prop_ro("size", &Array::size, "The number of elements.")
      .def_prop_ro("dtype", &Array::dtype, "The NumPy dtype of the elements.")
      .def_prop_ro("device", &Array::device, "Where the elements are.")
      .def_prop_ro("itemsize", [](const Array& x) { return itemsize(x.dtype()); }, "The bytes in an element.")
      .def_prop_ro("nbytes", &Array::nbytes, "The bytes in all elements.")
      .def_prop_ro("T", &Array::T, "A view with all axes reversed.")
      .def_prop_ro("mT", &Array::mT, "A view with the last two axes swapped.")
      .def_prop_ro("real", &real, "The real parts, as a new array.")
      .def_prop_ro("imag", &imag, "The imaginary parts, as a new array.")
      .def("__len__", [](const Array& x) {
        if (x.ndim() == 0) throw DtypeError("an array with no axes has no length");
        return x.shape()[0];
      });
  type.attr("__hash__") = nb::none();
}

void bind_reading(ArrayType& type) {
  type.def("item", &number_in, "The only element, as a Python number.")
      .def("__bool__", [](const Array& x) { return static_cast<bool>(x); }, Waits())
      .def("__int__", [](const Array& x) { return nb::int_(number_in(x)); })
      .def("__float__", [](const Array& x) { return nb::float_(number_in(x)); })
      .def("__complex__", [](const Array& x) { return helper("builtins", "complex")(number_in(x)); },
           nb::sig("def __complex__(self) -> complex"))
      .def("__index__",
           [](const Array& x) {
             const Kind kind = kind_of(x.dtype());
             if (x.ndim() > 0 || kind == Kind::boolean || kind >= Kind::floating) {
               throw DtypeError("only an integer array with no axes is an index");
             }
             return nb::int_(number_in(x));
           })
      .def("__str__", nb::overload_cast<const Array&>(&to_string), Waits())
      .def("to_device",
           [](const Array& x, const Place& device, const std::optional<int>& stream) {
             if (stream) throw ValueError("to_device: there are no streams");
             return x.to_device(device_at(device));
           },
           nb::arg(), nb::kw_only(), "stream"_a = nb::none(), Waits(), "A copy on a device, or this array if it is there.")
      .def("__copy__", [](const Array& x) { return copy(x); })
      .def("__deepcopy__", [](const Array& x, nb::handle /*memo*/) { return copy(x); });
}

void bind_protocols(ArrayType& type) {
  delegate(type, "__repr__", "represent", "def __repr__(self) -> str", "The elements and the dtype.");
  delegate(type, "__format__", "format_array", "def __format__(self, spec: str, /) -> str", "Formats one element as a number.");
  delegate(type, "__iter__", "iterate", "def __iter__(self) -> collections.abc.Iterator[Array]", "The items of the first axis.");
  delegate(type, "__reduce__", "reduce", "def __reduce__(self) -> tuple[typing.Any, ...]", "Pickles the elements.");
  delegate(type, "tolist", "to_list", "def tolist(self) -> typing.Any", "The elements as nested lists of Python numbers.");
  delegate(type, "__array__", "to_numpy",
           "def __array__(self, dtype: numpy.typing.DTypeLike | None = None, copy: bool | None = None) -> numpy.typing.NDArray[typing.Any]",
           "A copy in host memory.");
  delegate(type, "__array_namespace__", "namespace",
           "def __array_namespace__(self, *, api_version: str | None = None) -> typing.Any", "The wgtensor module.");
  delegate(type, "__array_ufunc__", "call_ufunc",
           "def __array_ufunc__(self, ufunc: numpy.ufunc, method: str, *inputs: object, **keywords: object) -> typing.Any",
           "Runs a NumPy ufunc on the device.");
  delegate(type, "__array_function__", "call_function", "def __array_function__(self, *call: object) -> typing.Any",
           "Runs a NumPy function on the device.");
  delegate(type, "__dlpack__", "to_dlpack",
           "def __dlpack__(self, *, stream: None = None, max_version: tuple[int, int] | None = None, "
           "dl_device: tuple[int, int] | None = None, copy: bool | None = None) -> typing.Any",
           "A DLPack capsule of a copy in host memory.");
  delegate(type, "__dlpack_device__", "dlpack_device", "def __dlpack_device__(self) -> tuple[int, int]",
           "The CPU, through which DLPack goes.");
}

}  // namespace

void bind_array(ArrayType& type) {
  bind_attributes(type);
  bind_reading(type);
  bind_protocols(type);
}

}  // namespace wgt::python
