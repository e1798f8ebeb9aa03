// The public operations. The TypeScript functions supply the defaults.

#include "core/element.hpp"
#include "functions.hpp"
#include "ops/catalog.hpp"

namespace wgt::js {
namespace {

using X = const Array&;
using MaybeDtype = std::optional<Dtype>;

/// The result goes straight to the write, so that it can be in place.
void write_operation(X x, Argument operation, const Operand& y) {
  constexpr std::array table{add, subtract, multiply, divide};
  write_result(operation.text(), x,
               table[operation.choice({"add", "subtract", "multiply", "divide"})](x, y));
}

Array padded(X x, const std::vector<Dims>& pairs, Argument mode, const Scalar& value) {
  std::vector<std::array<int64_t, 2>> widths;
  for (const Dims& pair : pairs) {
    if (pair.size() > 2 || pair.empty()) {
      throw ValueError("pad: a width is a count, or a pair of counts");
    }
    widths.push_back({pair[0], pair.back()});
  }
  return pad(
      x, widths,
      static_cast<PadMode>(mode.choice({"constant", "edge", "reflect", "symmetric", "wrap"})),
      value);
}

Object new_generator(const Scalar& seed, Device device) {
  if (!is_integer(seed.kind()) || !fits(seed, uint64)) {
    throw ValueError("Generator: the seed must be an integer from 0 to 2^64 - 1");
  }
  return std::make_shared<random::Generator>(seed.bits(), device);
}

void define_elementwise() {
  for (const ops::UnaryFunction& row : ops::unary_functions) define(row.name, row.function);
  for (const ops::BinaryFunction& row : ops::binary_functions) define(row.name, row.function);
  define("astype", astype);
  define("clip", clip);
  define("prelu", prelu);
  define("round", round_to_places);
  define("where", where);
  define("assign", +[](X x, const Operand& value) { x.assign(value); });
  define("write_operation", write_operation);
  define("result_type", +[](Dtype a, Dtype b) { return result_type(a, b); });
  define("can_cast", can_cast);
}

void define_creation() {
  define("full", full);
  define<Array, const Scalar&, const Scalar&, const Scalar&, MaybeDtype, Device>("arange", arange);
  define("eye", eye);
  define("linspace", linspace);
  define("Generator", new_generator);
  define(
      "uniform", +[](Argument generator, const Shape& shape, Dtype dtype) {
        return generator.object<random::Generator>().uniform(shape, dtype);
      });
  define(
      "normal", +[](Argument generator, const Shape& shape, Dtype dtype) {
        return generator.object<random::Generator>().normal(shape, dtype);
      });
  define("tril", tril);
  define("triu", triu);
  define("meshgrid", meshgrid);
}

void define_manipulation() {
  define("reshape", reshape);
  define("permute_dims", permute_dims);
  define("transpose", +[](X x) { return x.T(); });
  define("matrix_transpose", +[](X x) { return x.mT(); });
  define("flip", flip);
  define("broadcast_to", broadcast_to);
  define("squeeze", squeeze);
  define("expand_dims", expand_dims);
  define("as_strided", as_strided);
  define("copy", +[](X x) { return copy(x); });
  define("concat", concat);
  define("stack", stack);
  define<Shape, const std::vector<Shape>&>("broadcast_shapes", broadcast_shapes);
  define("broadcast_arrays", broadcast_arrays);
  define("moveaxis", moveaxis);
  define("swapaxes", swapaxes);
  define("unstack", unstack);
  define("roll", roll);
  define("tile", tile);
  define("repeat", repeat);
  define("pad", padded);
}

void define_reductions() {
  define("sum", sum);
  define("prod", prod);
  define("count_nonzero", count_nonzero);
  define("min", min);
  define("max", max);
  define("argmin", argmin);
  define("argmax", argmax);
  define("any", any);
  define("all", all);
  define("mean", mean);
  define("var", var);
  define("std", wgt::std);
  define("vector_norm", vector_norm);
  define("softmax", softmax);
  define("log_softmax", log_softmax);
  define("cumulative_sum", cumulative_sum);
  define("cumulative_prod", cumulative_prod);
  define("diff", diff);
}

void define_products() {
  define("matmul", matmul);
  define("dot", dot);
  define("vecdot", vecdot);
  define("einsum", einsum);
  define(
      "tensordot", +[](X a, X b, Argument axes) {
        if (!axes.is_list()) return tensordot(a, b, axes.integer());
        const auto lists = axes.as<std::vector<Dims>>();
        if (lists.size() != 2) {
          throw ValueError("tensordot: the axes are a count, or a pair of lists");
        }
        return tensordot(a, b, lists[0], lists[1]);
      });
}

void define_indexing() {
  define("gather", gather);
  define("scatter", scatter);
  define("scatter_add", scatter_add);
  define("take", take);
  define("take_along_axis", take_along_axis);
  define("dynamic_slice", dynamic_slice);
  define("dynamic_update", dynamic_update);
  define("nonzero", nonzero);
  define("sort", sort);
  define("argsort", argsort);
  define("isin", isin);
  define(
      "top_k", +[](X x, int64_t k, int64_t axis, bool largest) {
        const TopK best = top_k(x, k, axis, largest);
        return std::vector{best.values, best.indices};
      });
  define(
      "searchsorted",
      +[](X sorted, const Operand& values, Argument side, const std::optional<Array>& sorter) {
        return searchsorted(sorted, values, static_cast<Side>(side.choice({"left", "right"})),
                            sorter);
      });
  define(
      "unique_all", +[](X x) {
        const Unique found = unique_all(x);
        return std::vector{found.values, found.indices, found.inverse_indices, found.counts};
      });
}

}  // namespace

void define_operations() {
  define_elementwise();
  define_creation();
  define_manipulation();
  define_reductions();
  define_products();
  define_indexing();
  define(
      "describe", +[](Writer& result, X x) {
        result.write_list(x.shape(), x.strides(), x.dtype(), x.device() == Device::host());
      });
  define<std::string, X>("to_string", to_string);
}

}  // namespace wgt::js
