// _transforms.py flattens nests of arrays for these.

#include <nanobind/stl/function.h>
#include <nanobind/stl/pair.h>

#include "bindings.hpp"
#include "interpreter.hpp"

namespace wgt::python {
namespace {

template <class Result>
using Callable = nb::typed<nb::callable, Result(Arrays)>;

template <class Result>
std::function<Result(const Arrays&)> borrowed(const Callable<Result>& function) {
  return [&function](const Arrays& given) { return call_back<Result>(function, given); };
}

using Rule = nb::typed<nb::callable, Arrays(Arrays, Arrays, Arrays)>;

/// A tape may drop it on any thread, which nanobind's own wrapper allows for.
GradientRule kept(const Rule& rule) {
  return [owner = nb::cast<GradientRule>(rule), function = nb::handle(rule)](const auto&... given) {
    return call_back<Arrays>(function, given...);
  };
}

std::vector<KernelArray> declared(const std::vector<std::pair<std::string, Dtype>>& pairs) {
  std::vector<KernelArray> arrays;
  for (const auto& [name, dtype] : pairs) arrays.push_back({name, dtype});
  return arrays;
}

}  // namespace

void bind_transforms(nb::module_& module) {
  module.def("vjp", [](const Callable<Arrays>& function, const Arrays& inputs) {
    auto [outputs, pull_back] = vjp(borrowed(function), inputs);
    return std::pair(outputs, pull_back);
  });
  module.def("value_and_grad", [](const Callable<Array>& loss, const Arrays& inputs) {
    auto [value, gradients] = value_and_grad(borrowed(loss))(inputs);
    return std::pair(value, gradients);
  });
  module.def("stop_gradient", &stop_gradient, "The same values, through which no gradient flows.");
  nb::class_<Traces>(module, "Traces")
      .def(nb::init<>())
      .def("call", [](Traces& traces, const Callable<Arrays>& function, const Arrays& arguments) {
        return traces.call(borrowed(function), arguments);
      });

  using Declared = std::vector<std::pair<std::string, Dtype>>;
  nb::class_<Kernel>(module, "Kernel")
      .def("__init__",
           [](Kernel* self, const std::string& body, const Declared& inputs,
              const Declared& outputs, const std::string& helpers, std::optional<int64_t> size) {
             new (self) Kernel({body, declared(inputs), declared(outputs), helpers, size});
           })
      .def_prop_ro("source", &Kernel::source)
      // Python keeps the rule, so that its collector can see any cycle through it.
      .def("call", [](const Kernel& kernel, const Arrays& inputs, const std::vector<Shape>& shapes,
                      std::optional<int64_t> threads, const std::optional<Rule>& rule) {
        return kernel.with_rule(rule ? kept(*rule) : nullptr)(inputs, shapes, threads);
      });
}

}  // namespace wgt::python
