#include <cstdlib>

#include "core/text.hpp"
#include "kernels/element.hpp"
#include "kernels/families.hpp"
#include "kernels/formula.hpp"
#include "kernels/kernel_writer.hpp"

namespace wgt::kernels {
namespace {

using graph::Op;
using plan::Value;

/// Each level of the tree in workgroup memory joins this many neighbours.
constexpr int64_t radix = 8;

/// The constants of reduce.wgsl.
struct ReductionTile {
  bool is_along = true;
  int64_t threads = usual_threads;
  int64_t lanes = 1;
  int64_t chunks = 1;
  int width = vector_width;

  int batch_width() const { return is_along ? 1 : width; }
  int inner_width() const { return is_along ? width : 1; }
  int64_t rows() const { return threads / lanes * batch_width(); }
  int64_t span() const { return lanes * chunks * inner_width(); }

  /// The subtotals that each thread leaves in workgroup memory.
  int64_t runs() const { return is_along ? chunks : width; }
  int64_t run_length() const { return is_along ? width : chunks; }

  /// With all levels of the tree.
  int64_t shared_totals() const { return threads * runs() * radix / (radix - 1); }
  int64_t shared_bytes(int total_bytes) const { return shared_totals() * 33 / 32 * total_bytes; }
};

int total_bytes(const Step& step) {
  return std::max(itemsize(step.values[step.totals()[0]].dtype), 4);
}

ReductionTile tile_along(const Step& step, int64_t length, const Geometry& geometry) {
  ReductionTile tile;
  // Rows that cannot be written as vectors are better written by neighbouring threads.
  if (step.varies(step.output, Role::inner) && !writes_vectors(step, Role::inner) &&
      length <= usual_threads * radix) {
    tile.width = 1;
  }
  const int64_t runs = power_of_two_for(ceil_div(length, tile.width), 1, INT32_MAX);
  tile.chunks = runs >= 64 ? radix : std::clamp<int64_t>(runs / 4, 1, 4);
  if (step.is_resident()) tile.threads = std::max(runs / tile.chunks, usual_threads);
  while (tile.shared_bytes(total_bytes(step)) > geometry.shared_bytes) tile.chunks /= 2;
  tile.lanes = std::min(runs / tile.chunks, tile.threads);
  return tile;
}

ReductionTile tile_across(const Step& step, int64_t length) {
  ReductionTile tile{.is_along = false};
  const int64_t teams = power_of_two_for(ceil_div(step.count(Role::batch), tile.width), 1, 16);
  tile.chunks = power_of_two_for(length, 1, radix);
  tile.lanes = power_of_two_for(ceil_div(length, tile.chunks), 1, usual_threads / teams);
  return tile;
}

/// A tile that holds whole rows, or whole parts of them. One along the rows always does.
ReductionTile choose_tile(const Step& step, const Geometry& geometry) {
  const int64_t length = step.part_length > 0 ? step.part_length : step.count(Role::inner);
  const ReductionTile across = tile_across(step, length);
  const bool goes_across = !reduces_along_rows(step) && across.span() >= length;
  return goes_across ? across : tile_along(step, length, geometry);
}

/// The tree of neighbours over `count` of `terms`, from `first`.
// NOLINTNEXTLINE(misc-no-recursion): at most four deep.
std::string tree(int stage, int64_t first, int64_t count) {
  if (count == 1) return text("terms[{}]", first);
  return text("combine_{}({}, {})", stage, tree(stage, first, count / 2),
              tree(stage, first + count / 2, count / 2));
}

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
  if (!is_floating(total.dtype)) return carrier;
  if (total.op == Op::minimum || total.op == Op::maximum) {
    const std::string_view name = primitive(total.op).name;
    carrier = {"i32", text("{}_key({})", name, flushed), formula(total.op, int32, int32, false),
               "from_key(a)"};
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
  const bool is_float_sum = total.op == Op::add && is_floating(total.dtype);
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

}  // namespace

bool reduces_along_rows(const Step& step) {
  const Dims batch = step.axes(Role::batch);
  const Dims inner = step.axes(Role::inner);
  if (inner.empty() || step.count(Role::batch) < 8) return !inner.empty();
  const Strides& strides = step.largest_input().strides;
  const int64_t across = std::abs(strides[batch.back()]);
  return across == 0 || (strides[inner.back()] != 0 && std::abs(strides[inner.back()]) <= across);
}

int64_t reduction_span(const Step& step, const Geometry& geometry) {
  const int64_t length = step.count(Role::inner);
  const bool goes_across = !reduces_along_rows(step) && !step.is_resident();
  return (goes_across ? tile_across(step, length) : tile_along(step, length, geometry)).span();
}

int64_t longest_resident_row(const Geometry& geometry) {
  ReductionTile tile{.chunks = radix};
  const auto doubled = [&] { return ReductionTile{.threads = tile.threads * 2, .chunks = radix}; };
  while (doubled().threads <= geometry.threads &&
         doubled().shared_bytes(4) <= geometry.shared_bytes) {
    tile = doubled();
  }
  return tile.threads * tile.chunks * tile.width;
}

Launch launch_reduction(const Step& step, const Geometry& geometry) {
  const ReductionTile tile = choose_tile(step, geometry);
  int64_t top_length = tile.lanes * (tile.is_along ? tile.chunks : 1);
  int levels = 0;
  for (; top_length > radix; top_length /= radix) ++levels;
  const bool stores_rows = step.varies(step.output, Role::inner);
  const int64_t row_tiles = ceil_div(step.count(Role::batch), tile.rows());
  const std::vector<int> totals = step.totals();

  KernelWriter writer(step, geometry,
                      {{Role::batch, tile.batch_width()}, {Role::inner, tile.inner_width()}});
  writer.flag("is_along", tile.is_along);
  writer.flag("stores_rows", stores_rows);
  writer.count("threads", tile.threads);
  writer.count("lanes", tile.lanes);
  writer.count("chunks", tile.chunks);
  writer.count("stored_chunks", stores_rows ? tile.chunks : 1);
  writer.count("batch_width", tile.batch_width());
  writer.count("inner_width", tile.inner_width());
  writer.count("runs", tile.runs());
  writer.count("run_length", tile.run_length());
  writer.count("shared_totals", tile.shared_totals());
  writer.count("levels", levels);
  writer.count("top_length", top_length);
  writer.count("stages", std::ssize(totals));
  writer.parameter("row_tiles", row_tiles);
  writer.parameter("part_stride", step.part_stride);

  writer.code(text("alias Total = {};\n\n", total_bytes(step) == 8 ? "vec2u" : "u32"));
  for (int stage = 0; stage < std::ssize(totals); ++stage) {
    writer.code(stage_functions(step, stage, step.values[totals[stage]]));
    for (const auto& [name, count] :
         {std::pair{"run", tile.run_length()}, {"level", radix}, {"top", top_length}}) {
      writer.code(text("fn fold_{}_{}(terms: array<Total, {}>) -> Total {\n  return {};\n}\n\n",
                       name, stage, count, tree(stage, 0, count)));
    }
  }
  writer.write_fetch("fetch", Role::batch, Role::inner, static_cast<int>(step.values.size()) - 1,
                     true);
  writer.write_store(Role::batch, Role::inner);
  return std::move(writer).finish({"reduce"}, row_tiles * step.parts());
}

}  // namespace wgt::kernels
