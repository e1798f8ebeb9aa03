#include "kernels/rows.hpp"

#include <cstdlib>

#include "core/text.hpp"
#include "kernels/element.hpp"
#include "kernels/families.hpp"
#include "kernels/formula.hpp"

namespace wgt::kernels {
namespace {

using graph::Op;
using plan::Value;

/// How a reduction's values turn into what is combined, and back.
struct Carrier {
  std::string_view type;
  std::string enter;    ///< From the value `a`
  std::string combine;  ///< Of `a` and `b`
  std::string leave;    ///< From the total `a`
};

Carrier carrier_of(const Value& total) {
  const std::string flushed = total.exact && is_floating(total.dtype) ? "flush(a)" : "a";
  Carrier carrier{register_type(total.dtype), flushed,
                  formula(total.op, total.dtype, total.dtype, false), "a"};
  if (register_type(total.dtype) != "f32") return carrier;
  if (total.op == Op::minimum || total.op == Op::maximum) {
    const std::string_view name = primitive(total.op).name;
    carrier = {"i32", text("{}_key({})", name, flushed), formula(total.op, int32, int32, false),
               text("from_{}_key(a)", name)};
  } else if (total.exact && total.op == Op::multiply) {
    carrier.combine = formula(total.op, total.dtype, total.dtype, true);
  } else if (total.exact) {
    carrier.combine = text("flush({})", carrier.combine);
  }
  if (total.exact) carrier.leave = text("canonical({})", carrier.leave);
  return carrier;
}

/// The functions of one stage. All stages share one array, so totals travel as bits.
std::string stage_functions(const Step& step, int stage, const Value& total) {
  const Carrier carrier = carrier_of(total);
  const std::string_view type = register_type(total.dtype);
  std::string code = value_function(text("value_{}", stage), step, total.arguments[0]);
  code += text("fn enter_{}(a: {}) -> Total {\n  return bitcast<Total>({});\n}\n\n", stage, type,
               carrier.enter);
  code += text("fn term_{}(known: Known) -> Total {\n  return enter_{}(value_{}(known));\n}\n\n",
               stage, stage, stage);
  // A compiler may drop the sign of a literal zero.
  const bool is_float_sum = total.op == Op::add && type == "f32";
  code += text("fn identity_{}() -> Total {\n  return enter_{}({});\n}\n\n", stage, stage,
               is_float_sum ? "params.negative_zero"
                            : literal(total.dtype, identity_of(total.op, total.dtype)));
  code += text("fn combine_{}(earlier: Total, later: Total) -> Total {\n", stage);
  code += text("  let a = bitcast<{}>(earlier);\n  let b = bitcast<{}>(later);\n", carrier.type,
               carrier.type);
  code += text("  return bitcast<Total>({});\n}\n\n", carrier.combine);
  code +=
      text("fn finish_{}(total: Total) -> {} {\n  let a = bitcast<{}>(total);\n  return {};\n}\n\n",
           stage, type, carrier.type, carrier.leave);
  return code;
}

std::string staged_stores(Dtype dtype) {
  return text(
      "fn store_element(address: u32, bits: u32) {\n  {}\n}\n\n"
      "fn store_word(address: u32, bits: u32) {\n  {}\n}\n\n",
      store_one(dtype),
      itemsize(dtype) < 4 ? "atomicStore(&output[address], bits);" : store_one(dtype));
}

}  // namespace

int total_bytes(const Step& step) {
  return std::max(itemsize(step.values[step.totals()[0]].dtype), 4);
}

bool reduces_along_rows(const Step& step) {
  const Dims batch = step.axes(Role::batch);
  const Dims inner = step.axes(Role::inner);
  if (inner.empty() || step.count(Role::batch) < 8) return !inner.empty();
  const Strides& strides = step.largest_input().strides;
  const int64_t across = std::abs(strides[batch.back()]);
  return across == 0 || (strides[inner.back()] != 0 && std::abs(strides[inner.back()]) <= across);
}

RowTile tile_across(const Step& step, int64_t length, int64_t threads, int64_t teams) {
  RowTile tile{.is_along = false, .width = total_bytes(step) > 8 ? 1 : vector_width};
  teams = power_of_two_for(ceil_div(step.count(Role::batch), tile.width), 1, teams);
  tile.chunks = power_of_two_for(length, 1, 8);
  tile.lanes = power_of_two_for(ceil_div(length, tile.chunks), 1, threads / teams);
  tile.threads = std::max(tile.lanes * teams, usual_threads);
  return tile;
}

bool needs_staging(const Step& step) {
  const Dims order = joined(step.axes(Role::batch), step.axes(Role::inner));
  return step.varies(step.output, Role::inner) && !writes_vectors(step, Role::inner) &&
         total_bytes(step) == 4 && itemsize(step.output.dtype) <= 4 &&
         is_row_major(select_axes({step.shape, step.output.strides}, order));
}

KernelWriter start_row_kernel(const Step& step, const Geometry& geometry, const RowTile& tile) {
  KernelWriter writer(step, geometry,
                      {{Role::batch, tile.batch_width()}, {Role::inner, tile.inner_width()}},
                      {{Role::batch, std::min<int64_t>(tile.threads / tile.lanes, 32)}});
  writer.flag("is_along", tile.is_along);
  writer.count("threads", tile.threads);
  writer.count("lanes", tile.lanes);
  writer.count("chunks", tile.chunks);
  writer.count("batch_width", tile.batch_width());
  writer.count("inner_width", tile.inner_width());
  const std::vector<int> totals = step.totals();
  writer.code(text("alias Total = {};\n\n", bits_type(step.values[totals[0]].dtype)));
  for (int stage = 0; stage < std::ssize(totals); ++stage) {
    writer.code(stage_functions(step, stage, step.values[totals[stage]]));
  }
  writer.write_fetch("fetch", Role::batch, Role::inner, step.result(), true);
  writer.write_store(Role::batch, Role::inner);
  writer.count("per_word", std::max(4 / itemsize(step.output.dtype), 1));
  writer.code(tile.is_staged ? staged_stores(step.output.dtype) : "");
  return writer;
}

}  // namespace wgt::kernels
