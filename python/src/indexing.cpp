#include "bindings.hpp"

namespace wgt::python {
namespace {

Slice slice_in(nb::handle slice) {
  const auto part = [&](const char* name) {
    const nb::object given = slice.attr(name);
    return given.is_none() ? std::nullopt : std::optional(clamped_integer(given));
  };
  return {part("start"), part("stop"), part("step").value_or(1)};
}

Selector selector_in(nb::handle item, const Array& x) {
  if (PyLong_CheckExact(item.ptr())) return Index(clamped_integer(item));
  if (nb::isinstance<nb::slice>(item)) return Index(slice_in(item));
  if (item.is_none()) return Index(newaxis);
  if (item.is(nb::ellipsis())) return Index(ellipsis);
  if (nb::isinstance<Array>(item)) return nb::cast<Array>(item);
  const nb::object converted = helper("wgtensor._conversion", "as_index")(item, x.device());
  if (nb::isinstance<Array>(converted)) return nb::cast<Array>(converted);
  return Index(clamped_integer(converted));
}

std::vector<Selector> selectors_in(nb::handle key, const Array& x) {
  if (!nb::isinstance<nb::tuple>(key)) return {selector_in(key, x)};
  std::vector<Selector> selectors;
  for (const nb::handle item : key) selectors.push_back(selector_in(item, x));
  return selectors;
}

Array get_item(const Array& x, nb::handle key) {
  const std::vector<Selector> selectors = selectors_in(key, x);
  const Array part = gather(x, selectors);
  // NumPy gives one element as a scalar, which later writes leave alone: `x[0], x[1] = x[1], x[0]`.
  return part.ndim() == 0 && std::ssize(selectors) == x.ndim() ? copy(part) : part;
}

template <void (*write)(const Array&, const std::vector<Selector>&, const Operand&)>
void write_items(const Array& x, nb::handle key, Loose& value) {
  Company company;
  company.meet(Loose{.array = &x});
  const bool assigns = write == scatter;
  write(x, selectors_in(key, x),
        company.operand(value, assigns ? std::optional(x.dtype()) : std::nullopt));
}

/// Takes NumPy's arguments too. Every kind of sort is the stable one.
template <Array (*function)(const Array&, int64_t, bool)>
Array sort_as_asked(const Array& x, std::optional<int64_t> axis,
                    const std::optional<std::string>& /*kind*/, bool descending,
                    std::optional<bool> /*stable*/) {
  return function(axis ? x : reshape(x, -1), axis.value_or(0), descending);
}

void bind_sorting(nb::module_& module, ArrayType& type) {
  module.def("sort", loose(sort_as_asked<sort>), nb::arg(), "axis"_a.none() = -1,
             "kind"_a = nb::none(), nb::kw_only(), "descending"_a = false, "stable"_a.none() = true,
             "A sorted copy. NaN is greatest, and every sort is stable.");
  def_both(module, type, "argsort", sort_as_asked<argsort>, "axis"_a.none() = -1,
           "kind"_a = nb::none(), nb::kw_only(), "descending"_a = false, "stable"_a.none() = true,
           "The indices that sort an axis, stably.");
  type.def(
      "sort", [](const Array& x, int64_t axis) { x.assign(sort(x, axis)); }, "axis"_a = -1,
      "Sorts in place.");
  module.def("top_k", [](const Array& x, int64_t k, int64_t axis, bool largest) {
    const TopK best = top_k(x, k, axis, largest);
    return std::vector{best.values, best.indices};
  });
  module.def("searchsorted",
             loose(+[](const Array& sorted, const Operand& values, std::string_view side,
                       const std::optional<Array>& sorter) {
               if (side != "left" && side != "right") {
                 throw ValueError("searchsorted: side is 'left' or 'right'");
               }
               return searchsorted(sorted, values, side == "left" ? Side::left : Side::right,
                                   sorter);
             }),
             nb::arg(), nb::arg(), "side"_a = "left", "sorter"_a = nb::none(),
             "Where each value would go in a sorted vector.");
  module.def("unique_all", [](const Array& x) {
    const Unique found = unique_all(x);
    return std::vector{found.values, found.indices, found.inverse_indices, found.counts};
  });
  module.def("isin", loose(isin), nb::arg(), nb::arg(), nb::kw_only(), "invert"_a = false,
             "Whether each element of the first equals any of the second.");
}

}  // namespace

void bind_indexing(nb::module_& module, ArrayType& type) {
  type.def("__getitem__", &get_item, nb::arg().none(),
           nb::sig("def __getitem__(self, key: object, /) -> Array"));
  type.def(
      "__setitem__", &write_items<scatter>, nb::arg().none(), nb::arg(),
      nb::sig(
          "def __setitem__(self, key: object, value: Array | numpy.typing.ArrayLike, /) -> None"));
  type.def("__contains__", loose_method(+[](const Array& x, const Operand& value) {
             return static_cast<bool>(any(x == value));
           }));
  type.def("fill", loose_method(+[](const Array& x, const Operand& value) {
             if (value.array() != nullptr && value.array()->ndim() > 0) {
               throw ShapeError("fill: the value must have no axes");
             }
             x.assign(value);
           }),
           "Sets every element.");
  module.def("scatter_add", &write_items<scatter_add>, nb::arg(), nb::arg().none(), nb::arg(),
             "scatter_add(x, index, values) is numpy.add.at: x[index] += values, once for each "
             "time that an index "
             "occurs. The order of the sums depends only on the indices.");
  def_both(module, type, "take", &take, nb::arg(), "axis"_a = nb::none(),
           "The items at some indices along an axis.");
  module.def("take_along_axis", loose(take_along_axis), nb::arg(), nb::arg(), "axis"_a = -1,
             "One element along an axis for each index, as argsort gives them.");
  def_both(
      module, type, "nonzero", [](const Array& x) { return tuple_of(nonzero(x)); },
      "The coordinates of the elements that are not zero.");
  module.def("dynamic_slice", loose(dynamic_slice), nb::arg(), "start"_a, "size"_a, "axis"_a = 0,
             "A copy of size items along an axis, from a start that is an array, which compile "
             "does not fix.");
  module.def("dynamic_update", loose_method(dynamic_update), nb::arg(), "start"_a, "values"_a,
             "axis"_a = 0, "Writes values to x along an axis, from a start that is an array.");
  bind_sorting(module, type);
}

}  // namespace wgt::python
