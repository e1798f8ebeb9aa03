#include "bindings.hpp"

namespace wgt::python {
namespace {

struct Unary {
  const char* name;
  Array (*function)(const Array&);
  const char* doc;
  const char* method = nullptr;
};

struct Binary {
  const char* name;
  Array (*function)(const Operand&, const Operand&);
  const char* doc;
  const char* symbol = nullptr;  ///< "add" for `__add__`, `__radd__` and `__iadd__`
  bool compares = false;         ///< Then it has only the first of those
};

// clang-format off
constexpr auto unary_functions = std::to_array<Unary>({
  {"abs", abs, "The absolute value.", "__abs__"},
  {"acos", acos, "The inverse cosine."},
  {"acosh", acosh, "The inverse hyperbolic cosine."},
  {"asin", asin, "The inverse sine."},
  {"asinh", asinh, "The inverse hyperbolic sine."},
  {"atan", atan, "The inverse tangent."},
  {"atanh", atanh, "The inverse hyperbolic tangent."},
  {"bitwise_invert", bitwise_invert, "Flips every bit.", "__invert__"},
  {"ceil", ceil, "Rounds up."},
  {"conj", conj, "The complex conjugate.", "conj"},
  {"cos", cos, "The cosine."},
  {"cosh", cosh, "The hyperbolic cosine."},
  {"exp", exp, "e to the power x."},
  {"expm1", expm1, "exp(x) - 1, accurate near 0."},
  {"floor", floor, "Rounds down."},
  {"imag", imag, "The imaginary part."},
  {"isfinite", isfinite, "Whether it is neither infinite nor NaN."},
  {"isinf", isinf, "Whether it is infinite."},
  {"isnan", isnan, "Whether it is NaN."},
  {"log", log, "The natural logarithm."},
  {"log10", log10, "The logarithm to base 10."},
  {"log1p", log1p, "log(1 + x), accurate near 0."},
  {"log2", log2, "The logarithm to base 2."},
  {"logical_not", logical_not, "Whether it is zero."},
  {"negative", negative, "-x.", "__neg__"},
  {"positive", positive, "+x, a copy.", "__pos__"},
  {"real", real, "The real part."},
  {"reciprocal", reciprocal, "1 / x."},
  {"relu", relu, "maximum(x, 0)."},
  {"rsqrt", rsqrt, "1 / sqrt(x)."},
  {"sigmoid", sigmoid, "1 / (1 + exp(-x))."},
  {"sign", sign, "-1, 0, 1 or NaN; for a complex number, x / abs(x)."},
  {"signbit", signbit, "Whether the sign bit is set."},
  {"sin", sin, "The sine."},
  {"sinh", sinh, "The hyperbolic sine."},
  {"sqrt", sqrt, "The square root."},
  {"square", square, "x * x."},
  {"tan", tan, "The tangent."},
  {"tanh", tanh, "The hyperbolic tangent."},
  {"trunc", trunc, "Rounds toward zero."},
});

constexpr auto binary_functions = std::to_array<Binary>({
  {"add", add, "x1 + x2.", "add"},
  {"atan2", atan2, "The angle of the point with y = x1 and x = x2."},
  {"bitwise_and", bitwise_and, "x1 & x2.", "and"},
  {"bitwise_left_shift", bitwise_left_shift, "x1 << x2.", "lshift"},
  {"bitwise_or", bitwise_or, "x1 | x2.", "or"},
  {"bitwise_right_shift", bitwise_right_shift, "x1 >> x2.", "rshift"},
  {"bitwise_xor", bitwise_xor, "x1 ^ x2.", "xor"},
  {"copysign", copysign, "The size of x1 with the sign of x2."},
  {"divide", divide, "x1 / x2. Integers give float32.", "truediv"},
  {"equal", equal, "x1 == x2.", "eq", true},
  {"floor_divide", floor_divide, "x1 // x2. An integer divided by zero gives 0.", "floordiv"},
  {"greater", greater, "x1 > x2.", "gt", true},
  {"greater_equal", greater_equal, "x1 >= x2.", "ge", true},
  {"hypot", hypot, "sqrt(x1**2 + x2**2), without overflow."},
  {"less", less, "x1 < x2.", "lt", true},
  {"less_equal", less_equal, "x1 <= x2.", "le", true},
  {"logaddexp", logaddexp, "log(exp(x1) + exp(x2)), without overflow."},
  {"logical_and", logical_and, "Whether both are not zero."},
  {"logical_or", logical_or, "Whether either is not zero."},
  {"logical_xor", logical_xor, "Whether just one is not zero."},
  {"maximum", maximum, "The greater, or NaN if either is."},
  {"minimum", minimum, "The lesser, or NaN if either is."},
  {"multiply", multiply, "x1 * x2.", "mul"},
  {"nextafter", nextafter, "The float next to x1 in the direction of x2."},
  {"not_equal", not_equal, "x1 != x2.", "ne", true},
  {"pow", pow, "x1 ** x2.", "pow"},
  {"remainder", remainder, "x1 % x2, with the sign of x2.", "mod"},
  {"subtract", subtract, "x1 - x2.", "sub"},
});
// clang-format on

Array product(const Operand& a, const Operand& b) {
  if (a.array() == nullptr || b.array() == nullptr) {
    throw ShapeError("matmul: a number has no axes; use multiply");
  }
  return matmul(*a.array(), *b.array());
}

void bind_operator(ArrayType& type, const Binary& binary) {
  const auto name = [&](const std::string& prefix) { return "__" + prefix + binary.symbol + "__"; };
  type.def(name("").c_str(), loose_method(binary.function), nb::is_operator());
  if (binary.compares) return;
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
  for (const Unary& unary : unary_functions) {
    module.def(unary.name, loose(unary.function), unary.doc);
    if (unary.method != nullptr) type.def(unary.method, unary.function, unary.doc);
  }
  for (const Binary& binary : binary_functions) {
    module.def(binary.name, loose(binary.function), binary.doc);
    if (binary.symbol != nullptr) bind_operator(type, binary);
  }
  static constexpr Binary matrix_product{"matmul", product,
                                         "The matrix product over the last two axes.", "matmul"};
  module.def(matrix_product.name, loose(product), matrix_product.doc);
  bind_operator(type, matrix_product);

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
