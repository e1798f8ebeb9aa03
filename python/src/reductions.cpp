#include "bindings.hpp"

namespace wgt::python {
namespace {

using MaybeDtype = std::optional<Dtype>;

// These take their parameters in NumPy's order.

template <Array (*function)(const Array&, const Axes&, bool, MaybeDtype)>
Array typed(const Array& x, const Axes& axes, MaybeDtype dtype, bool keepdims) {
  return function(x, axes, keepdims, dtype);
}

Array typed_mean(const Array& x, const Axes& axes, MaybeDtype dtype, bool keepdims) {
  return mean(dtype ? astype(x, *dtype) : x, axes, keepdims);
}

template <Array (*function)(const Array&, const Axes&, bool, double)>
Array spread(const Array& x, const Axes& axes, double correction, bool keepdims,
             std::optional<double> ddof) {
  return function(x, axes, keepdims, ddof.value_or(correction));
}

void bind_totals(nb::module_& module, ArrayType& type) {
  const auto bind_plain = [&](const char* name, Array (*function)(const Array&, const Axes&, bool),
                              const char* doc) {
    def_both(module, type, name, function, "axis"_a = nb::none(), nb::kw_only(),
             "keepdims"_a = false, doc);
  };
  bind_plain("min", min, "The least element, or NaN if any is.");
  bind_plain("max", max, "The greatest element, or NaN if any is.");
  bind_plain("argmin", argmin, "The position of the first least element.");
  bind_plain("argmax", argmax, "The position of the first greatest element.");
  bind_plain("any", any, "Whether any element is not zero.");
  bind_plain("all", all, "Whether no element is zero.");
  module.def("count_nonzero", &count_nonzero, nb::arg(), "axis"_a = nb::none(), nb::kw_only(),
             "keepdims"_a = false, "How many elements are not zero.");

  const auto bind_typed = [&](const char* name, auto function, const char* doc) {
    def_both(module, type, name, function, "axis"_a = nb::none(), "dtype"_a = nb::none(),
             nb::kw_only(), "keepdims"_a = false, doc);
  };
  bind_typed("sum", typed<sum>, "The pairwise sum. Integers are summed in 64 bits.");
  bind_typed("prod", typed<prod>, "The product. Integers are multiplied in 64 bits.");
  bind_typed("mean", typed_mean, "The arithmetic mean. Integers give float32.");

  const auto bind_spread = [&](const char* name, auto function, const char* doc) {
    def_both(module, type, name, function, "axis"_a = nb::none(), nb::kw_only(),
             "correction"_a = 0.0, "keepdims"_a = false, "ddof"_a = nb::none(), doc);
  };
  bind_spread("var", spread<var>,
              "The variance, dividing by the count less correction (NumPy's ddof).");
  bind_spread("std", spread<wgt::std>,
              "The standard deviation, dividing by the count less correction (NumPy's ddof).");

  module.def("vector_norm", &vector_norm, nb::arg(), "axis"_a = nb::none(), nb::kw_only(),
             "keepdims"_a = false, "ord"_a = 2.0, "sum(abs(x)**ord) ** (1 / ord).");
  module.def("softmax", &softmax, nb::arg(), "axis"_a.none() = -1,
             "exp(x) / sum(exp(x)), without overflow.");
  module.def("log_softmax", &log_softmax, nb::arg(), "axis"_a.none() = -1,
             "The logarithm of softmax.");
}

void bind_running(nb::module_& module, ArrayType& type, const char* name, const char* method,
                  decltype(&cumulative_sum) function, const char* doc) {
  module.def(name, function, nb::arg(), "axis"_a = nb::none(), "dtype"_a = nb::none(),
             nb::kw_only(), "include_initial"_a = false, doc);
  type.def(
      method,
      [function](const Array& x, std::optional<int64_t> axis, MaybeDtype dtype) {
        return function(axis ? x : reshape(x, -1), axis, dtype, false);
      },
      "axis"_a = nb::none(), "dtype"_a = nb::none(), doc);
}

}  // namespace

void bind_reductions(nb::module_& module, ArrayType& type) {
  bind_totals(module, type);
  bind_running(module, type, "cumulative_sum", "cumsum", cumulative_sum,
               "The running sums along an axis.");
  bind_running(module, type, "cumulative_prod", "cumprod", cumulative_prod,
               "The running products along an axis.");
  module.def(
      "diff",
      loose(
          +[](const Array& x, int64_t n, int64_t axis, const std::optional<Operand>& prepend,
              const std::optional<Operand>& append) { return diff(x, axis, n, prepend, append); }),
      nb::arg(), "n"_a = 1, "axis"_a = -1, "prepend"_a = nb::none(), "append"_a = nb::none(),
      "The n-th differences of neighbours along an axis.");
  def_both(module, type, "dot", dot, nb::arg(),
           "numpy.dot: for vectors and matrices, the same as matmul.");
  module.def("vecdot", &vecdot, nb::arg(), nb::arg(), nb::kw_only(), "axis"_a = -1,
             "The sum of conj(x1) * x2 along an axis.");
  module.def("tensordot", nb::overload_cast<const Array&, const Array&, int64_t>(&tensordot));
  module.def("tensordot",
             nb::overload_cast<const Array&, const Array&, const Dims&, const Dims&>(&tensordot));
  module.def("einsum", &einsum);
}

}  // namespace wgt::python
