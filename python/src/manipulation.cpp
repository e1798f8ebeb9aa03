#include <nanobind/stl/array.h>

#include <map>

#include "bindings.hpp"

namespace wgt::python {
namespace {

/// NumPy's methods take `(2, 3)` and `2, 3` alike.
Dims dims_in(const nb::args& given) {
  Dims dims;
  if (!parse_dims(given.size() == 1 ? nb::handle(given[0]) : nb::handle(given), dims)) {
    throw DtypeError("sizes and axes must be integers");
  }
  return dims;
}

Array reshaped(const Array& x, const Shape& shape, std::optional<bool> copies) {
  Array result = reshape(copies.value_or(false) ? copy(x) : x, shape);
  if (copies == false && result.cell() != x.cell()) {
    throw ValueError("reshape: this shape needs a copy");
  }
  return result;
}

Array padded(const Array& x, const std::vector<std::array<int64_t, 2>>& widths,
             const std::string& mode, const Scalar& value) {
  const std::map<std::string, PadMode> modes{{"constant", PadMode::constant},
                                             {"edge", PadMode::edge},
                                             {"reflect", PadMode::reflect},
                                             {"symmetric", PadMode::symmetric},
                                             {"wrap", PadMode::wrap}};
  if (!modes.contains(mode)) {
    throw ValueError("pad: the mode is constant, edge, reflect, symmetric or wrap");
  }
  return pad(x, widths, modes.at(mode), value);
}

void bind_views(nb::module_& module, ArrayType& type) {
  module.def("reshape", &reshaped, nb::arg(), "shape"_a, nb::kw_only(), "copy"_a = nb::none(),
             "The elements in another shape: a view if strides allow. One size may be -1.");
  type.def(
      "reshape", [](const Array& x, const nb::args& shape) { return reshape(x, dims_in(shape)); },
      nb::sig("def reshape(self, *shape: int | collections.abc.Sequence[int]) -> Array"),
      "The elements in another shape: a view if strides allow. One size may be -1.");
  type.def(
      "transpose",
      [](const Array& x, const nb::args& axes) {
        return axes.empty() ? x.T() : transpose(x, dims_in(axes));
      },
      nb::sig("def transpose(self, *axes: int | collections.abc.Sequence[int]) -> Array"),
      "A view with the axes in this order, or reversed.");
  type.def(
      "ravel", [](const Array& x) { return reshape(x, -1); },
      "The elements as a vector: a view if strides allow.");
  type.def(
      "flatten", [](const Array& x) { return reshaped(x, -1, true); },
      "The elements as a new vector.");
  module.def("permute_dims", &permute_dims, nb::arg(), "axes"_a,
             "A view with the axes in this order.");
  module.def(
      "matrix_transpose", [](const Array& x) { return x.mT(); },
      "A view with the last two axes swapped.");
  module.def("moveaxis", &moveaxis, nb::arg(), "source"_a, "destination"_a,
             "A view with some axes in new places.");
  def_both(module, type, "swapaxes", swapaxes, nb::arg(), nb::arg(),
           "A view with two axes swapped.");
  module.def("flip", &flip, nb::arg(), "axis"_a = nb::none(), "A view with axes running backward.");
  module.def("broadcast_to", &broadcast_to, nb::arg(), "shape"_a,
             "A view that repeats elements to fill a shape.");
  module.def("expand_dims", &expand_dims, nb::arg(), "axis"_a = 0,
             "A view with new axes of size 1.");
  def_both(module, type, "squeeze", &squeeze, "axis"_a = nb::none(),
           "A view without axes of size 1.");
  module.def(
      "unstack", [](const Array& x, int64_t axis) { return tuple_of(unstack(x, axis)); }, nb::arg(),
      "axis"_a = 0, "A view of each item along an axis.");
  module.def("broadcast_arrays", &broadcast_arrays);
  module.def("broadcast_shapes", &broadcast_shapes);
}

}  // namespace

void bind_manipulation(nb::module_& module, ArrayType& type) {
  bind_views(module, type);
  def_both(
      module, type, "copy", [](const Array& x) { return copy(x); },
      "A new array with the same elements.");
  module.def(
      "concat",
      [](std::vector<Array> arrays, std::optional<int64_t> axis) {
        for (Array& x : arrays) x = axis ? x : reshape(x, -1);
        return concat(arrays, axis.value_or(0));
      },
      nb::arg(), "axis"_a.none() = 0, "Joins arrays along an axis, or flattened if it is None.");
  module.def("stack", &stack, nb::arg(), "axis"_a = 0, "Joins arrays along a new axis.");
  module.def("roll", &roll, nb::arg(), "shift"_a, "axis"_a = nb::none(),
             "Shifts elements around axes.");
  module.def("tile", &tile, "Repeats the whole array along each axis.");
  def_both(module, type, "repeat", &repeat, nb::arg(), "axis"_a = nb::none(),
           "Repeats each item along an axis.");
  module.def("pad", &padded);
}

}  // namespace wgt::python
