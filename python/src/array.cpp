#include "bindings.hpp"

namespace wgt::python {
namespace {

void bind_attributes(ArrayType& type) {
  type.def_prop_ro("shape", &Array::shape, "The size of each axis.")
      .def_prop_ro("ndim", &Array::ndim, "The number of axes.")
      .def_prop_ro("size", &Array::size, "The number of elements.")
      .def_prop_ro("dtype", &Array::dtype, "The NumPy dtype of the elements.")
      .def_prop_ro("device", &Array::device, "Where the elements are.")
      .def_prop_ro(
          "itemsize", [](const Array& x) { return itemsize(x.dtype()); },
          "The bytes in an element.")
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
  type.attr("__array_priority__") = 100;  // Dask picks the type of a product by it.
}

void bind_reading(ArrayType& type) {
  type.def("item", &number_in, nb::sig("def item(self) -> typing.Any"),
           "The only element, as a Python number.")
      .def("__bool__", [](const Array& x) { return static_cast<bool>(x); })
      .def("__int__", [](const Array& x) { return nb::int_(number_in(x)); })
      .def("__float__", [](const Array& x) { return nb::float_(number_in(x)); })
      .def(
          "__round__",
          [](const Array& x, std::optional<int> digits) {
            return helper("builtins", "round")(number_in(x), digits);
          },
          nb::arg() = nb::none(),
          nb::sig("def __round__(self, digits: int | None = None, /) -> typing.Any"))
      .def(
          "__complex__", [](const Array& x) { return helper("builtins", "complex")(number_in(x)); },
          nb::sig("def __complex__(self) -> complex"))
      .def("__index__",
           [](const Array& x) {
             const Kind kind = kind_of(x.dtype());
             if (x.ndim() > 0 || kind == Kind::boolean || kind >= Kind::floating) {
               throw DtypeError("only an integer array with no axes is an index");
             }
             return nb::int_(number_in(x));
           })
      .def("__str__", nb::overload_cast<const Array&>(&to_string))
      .def("__copy__", [](const Array& x) { return copy(x); })
      .def("__deepcopy__", [](const Array& x, nb::handle /*memo*/) { return copy(x); });
}

}  // namespace

void bind_array(ArrayType& type) {
  bind_attributes(type);
  bind_reading(type);
}

}  // namespace wgt::python
