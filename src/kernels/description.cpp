#include "kernels/description.hpp"

#include "core/text.hpp"

namespace wgt::kernels {
namespace {

using plan::ValueKind;

std::string name_of(const plan::Value& value) {
  const std::string_view op = primitive(value.op).name;
  switch (value.kind) {
    case ValueKind::load:
    case ValueKind::constant: return "";
    case ValueKind::apply:
      return value.op == graph::Op::cast ? text("{}({})", op, value.dtype) : std::string(op);
    case ValueKind::reduce: return text("reduce({})", op);
    case ValueKind::scan: return text("scan({})", op);
    case ValueKind::product: return "matmul";
    case ValueKind::sort: return "sort";
    case ValueKind::gather: return "gather";
    case ValueKind::scatter: return "scatter";
  }
  return "";
}

/// An element of a table counts each time that it is looked up.
int64_t bytes_reached(const plan::Step& step, const plan::Operand& operand) {
  if (operand.slot == plan::no_slot) return 0;
  const int64_t count = step.routine               ? operand.size
                        : operand.table_length > 0 ? element_count(step.shape)
                                                   : step.reach(operand);
  return std::min(count, operand.size) * itemsize(operand.dtype);
}

}  // namespace

int64_t cost_of(const plan::Step& step) {
  int64_t each = 8;
  for (const plan::Value& value : step.values) {
    if (value.kind == ValueKind::product) {
      return element_count(step.shape) * (value.dtype == float64 ? 8 : value.exact ? 4 : 1);
    }
    if (value.kind == ValueKind::apply) {
      each += int64_t{4} * cost_of(value.op, value.dtype, value.exact);
    }
  }
  return std::min(element_count(step.shape), max_elements / 1024) * each;
}

KernelTime describe(const plan::Step& step, std::string_view kernel) {
  std::vector<std::string> names;
  for (const plan::Value& value : step.values) {
    if (std::string name = name_of(value); !name.empty()) names.push_back(std::move(name));
  }
  KernelTime work{.kernel = std::string(kernel),
                  .operations = step.values.size() == 1 ? "copy" : join(names, " "),
                  .shape = step.routine ? Shape(step.output.size) : step.shape,
                  .bytes = bytes_reached(step, step.output) * step.parts()};
  for (const plan::Operand& input : step.inputs) work.bytes += bytes_reached(step, input);
  return work;
}

}  // namespace wgt::kernels
