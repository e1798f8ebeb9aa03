#include "bindings.hpp"
#include "ops/catalog.hpp"

namespace wgt::python {
namespace {

struct Operator {
  const char* symbol;  ///< "add" for `__add__`, `__radd__` and `__iadd__`
  const char* name;
  Array (*function)(const Operand&, const Operand&);
};

Array product(const Operand& a, const Operand& b) {
  if (a.array() == nullptr || b.array() == nullptr) {
    throw ShapeError("matmul: a number has no axes; use multiply");
  }
  return matmul(*a.array(), *b.array());
}

// clang-format off
constexpr auto operators = std::to_array<Operator>({
  {"add", "add", add},
  {"and", "bitwise_and", bitwise_and},
  {"lshift", "bitwise_left_shift", bitwise_left_shift},
  {"or", "bitwise_or", bitwise_or},
  {"rshift", "bitwise_right_shift", bitwise_right_shift},
  {"xor", "bitwise_xor", bitwise_xor},
  {"truediv", "divide", divide},
  {"floordiv", "floor_divide", floor_divide},
  {"mul", "multiply", multiply},
  {"pow", "pow", pow},
  {"mod", "remainder", remainder},
  {"sub", "subtract", subtract},
  {"matmul", "matmul", product},
});
// clang-format on

void bind_operator(ArrayType& type, const Operator& binary) {
  const auto name = [&](const std::string& prefix) { return "__" + prefix + binary.symbol + "__"; };
  type.def(name("").c_str(), loose_method(binary.function), nb::is_operator());
  type.def(
      name("r").c_str(),
      [function = loose(binary.function)](const Array& x, Loose& y) {
        Loose self{.array = &x};
        return function(y, self);
      },
      nb::is_operator());
  type.def(
      name("i").c_str(),
      [&binary](const Array& x, Loose& y) -> const Array& {
        write_result(binary.name, x, loose_method(binary.function)(x, y));
        return x;  // NOLINT(bugprone-return-const-ref-from-parameter): Python holds it.
      },
      nb::is_operator(), nb::rv_policy::none);
}

}  // namespace

void bind_elementwise(nb::module_& module, ArrayType& type) {
  for (const auto& [name, function, doc] : ops::unary_functions) {
    module.def(name, loose(function), doc);
  }
  for (const auto& [name, function, doc] : ops::binary_functions) {
    module.def(name, loose(function), doc);
  }
  module.def("matmul", loose(product), "The matrix product over the last two axes.");

  type.def("__abs__", &wgt::abs)
      .def("__invert__", bitwise_invert)
      .def("__neg__", negative)
      .def("__pos__", positive);
  type.def("conj", conj, "The complex conjugate.");
  for (const Operator& binary : operators) bind_operator(type, binary);
  for (const auto& [name, function] : {std::pair{"__eq__", &equal},
                                       {"__gt__", &greater},
                                       {"__ge__", &greater_equal},
                                       {"__lt__", &less},
                                       {"__le__", &less_equal},
                                       {"__ne__", &not_equal}}) {
    type.def(name, loose_method(function), nb::is_operator());
  }

  def_both(module, type, "clip", &clip, "min"_a = nb::none(), "max"_a = nb::none(),
           "Keeps elements within bounds.");
  def_both(module, type, "round", round_to_places, "decimals"_a = 0,
           "Rounds to the nearest, and ties to the even one.");
  module.def("prelu", loose(prelu), "x where it is not negative, and slope * x elsewhere.");
  module.def("where", loose(where),
             "The second argument where the first holds, and otherwise the third.");
  module.def(
      "where", [](const Array& x) { return tuple_of(nonzero(x)); }, "With one argument, nonzero.");
  type.def("__divmod__", loose_method(+[](const Operand& a, const Operand& b) {
             return tuple_of({floor_divide(a, b), a % b});
           }),
           nb::is_operator());
  def_both(
      module, type, "astype",
      [](const Array& x, Dtype dtype, bool copies, const Place& device) {
        const Array moved = device ? x.to_device(device_at(device)) : x;
        return copies || dtype != x.dtype() ? astype(moved, dtype) : moved;
      },
      nb::arg(), nb::kw_only(), "copy"_a = true, "device"_a = nb::none(),
      "Casts. Floats saturate to an integer's range, and complex numbers lose their imaginary "
      "part.");
  module.def("promote", nb::overload_cast<Dtype, Dtype>(&result_type));
  module.def("promote_with_number", nb::overload_cast<Dtype, const Scalar&>(&result_type));
  module.def("can_cast", &can_cast);
}

}  // namespace wgt::python
