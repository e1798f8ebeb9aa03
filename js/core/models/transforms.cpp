#include "functions.hpp"

namespace wgt::js {
namespace {

void write_vjp(Writer& result, const Arrays& inputs, const Function& function) {
  const auto [outputs, pull_back] = vjp(function, inputs);
  result.write_list(outputs, Object(std::make_shared<Function>(pull_back)));
}

Arrays gradients(const Arrays& inputs, const Function& loss) {
  return grad([&](const Arrays& x) { return loss(x).at(0); })(inputs);
}

/// Each is a list of a name and a dtype.
std::vector<KernelArray> declared(const Argument& list) {
  std::vector<KernelArray> arrays;
  for (const Argument& pair : list.items()) {
    arrays.push_back({pair.items()[0].text(), pair.items()[1].dtype()});
  }
  return arrays;
}

void new_kernel(Writer& result, const std::string& body, Argument inputs, Argument outputs,
                const std::string& helpers, std::optional<int64_t> size) {
  const auto kernel = std::make_shared<Kernel>(
      KernelDefinition{body, declared(inputs), declared(outputs), helpers, size});
  result.write_list(Object(kernel), kernel->source());
}

/// The rule takes its three lists as one.
Arrays call_kernel(Argument kernel, const Arrays& inputs, const std::vector<Shape>& shapes,
                   std::optional<int64_t> threads, const std::optional<Function>& rule) {
  const GradientRule joining = [rule](Arrays all, const Arrays& outputs, const Arrays& cotangents) {
    for (const Arrays* more : {&outputs, &cotangents}) {
      all.insert(all.end(), more->begin(), more->end());
    }
    return rule.value_or(nullptr)(all);
  };
  return kernel.object<Kernel>().with_rule(rule ? joining : nullptr)(inputs, shapes, threads);
}

}  // namespace

void define_transforms() {
  define("vjp", write_vjp);
  define(
      "pull_back",
      +[](const Function& pull_back, const Arrays& cotangents) { return pull_back(cotangents); });
  define("grad", gradients);
  define("stop_gradient", stop_gradient);
  define("new_traces", +[]() -> Object { return std::make_shared<Traces>(); });
  define(
      "compile", +[](Argument traces, const Arrays& arguments, const Function& function) {
        return traces.object<Traces>().call(function, arguments);
      });
  define("Kernel", new_kernel);
  define("kernel", call_kernel);
}

}  // namespace wgt::js
