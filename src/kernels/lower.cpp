#include "kernels/lower.hpp"

#include <numeric>

#include "core/text.hpp"
#include "kernels/families.hpp"
#include "kernels/windows.hpp"
#include "wgtensor/error.hpp"

namespace wgt::kernels {
namespace {

using plan::Value;
using plan::ValueKind;

Dims outer_axes(const Step& step) {
  return joined(joined(step.axes(Role::batch), step.axes(Role::row)), step.axes(Role::column));
}

/// What decides a step's kernel family.
ValueKind kind_of_work(const Step& step) {
  const std::vector<int> totals = step.totals();
  return totals.empty() ? ValueKind::apply : step.values[totals[0]].kind;
}

bool is_product(const Step& step) { return kind_of_work(step) == ValueKind::product; }

void replace_by_load(Step& step, int value, const Operand& operand) {
  step.inputs.push_back(operand);
  step.values[value] = {.kind = ValueKind::load,
                        .dtype = operand.dtype,
                        .source = static_cast<int>(step.inputs.size()) - 1};
}

void tidy(Step& step) {
  step.keep_only(step.result());
  step.simplify(step.output);
}

// Passes beget passes, but each leaves less to do.
// NOLINTBEGIN(misc-no-recursion)
class Lowering {
 public:
  Lowering(plan::Plan& plan, const Geometry& geometry) : plan_(plan), geometry_(geometry) {}

  std::vector<Launch> run() {
    for (const plan::Slot& slot : plan_.slots) check_size(slot.bytes);
    for (const Step& step : plan_.steps) {
      size_t first = launches_.size();
      lower_step(step);
      if (!step.renews_output()) continue;
      // Passes into scratch may come before it.
      while (launches_[first].bindings[0].slot != step.output.slot) ++first;
      launches_[first].renews_output = true;
    }
    return std::move(launches_);
  }

 private:
  void check_size(int64_t bytes) const {
    if (bytes <= geometry_.buffer_bytes) return;
    throw MemoryError(text(
        "eval: an array of {} bytes is larger than this device's largest buffer, {} bytes; work in "
        "pieces",
        bytes, geometry_.buffer_bytes));
  }

  /// A new buffer that is dense over the listed axes, each element `copies` times.
  Operand make_scratch(const Step& step, const Dims& axes, Dtype dtype, int64_t copies = 1) {
    const Layout dense = dense_layout(select_axes({step.shape, step.shape}, axes).shape);
    Operand scratch{.slot = static_cast<int>(plan_.slots.size()),
                    .dtype = dtype,
                    .strides = Strides::filled(step.shape.size(), 0),
                    .size = element_count(dense.shape) * copies};
    for (int i = 0; i < axes.size(); ++i) scratch.strides[axes[i]] = dense.strides[i];
    plan_.slots.push_back({.bytes = scratch.size * itemsize(dtype)});
    check_size(plan_.slots.back().bytes);
    return scratch;
  }

  void lower_step(Step step) {
    if (step.routine) {
      for (Launch& one : launch_routine(step, geometry_)) launches_.push_back(std::move(one));
      return;
    }
    if (step.totals().empty()) {
      launch(step);
      return;
    }
    if (!can_window(first_pass(step), geometry_.binding_bytes)) gather_rows(step);
    Step first = first_pass(step);
    if (!can_window(first, geometry_.binding_bytes)) {
      throw MemoryError(
          text("eval: rows of {} elements do not fit this device's largest binding, {} bytes; work "
               "in pieces",
               step.count(Role::inner), geometry_.binding_bytes));
    }
    if (first.part_length > 0 && has_too_many_subtotals(first)) {
      const Dims outer = outer_axes(step);
      const Step rest = cut(step, static_cast<int>(std::ranges::max(
                                      outer, {}, [&](int64_t axis) { return step.shape[axis]; })));
      lower_step(step);
      lower_step(rest);
    } else if (first.part_length > 0) {
      lower_in_parts(std::move(first), std::move(step));
    } else if (kind_of_work(step) == ValueKind::sort) {
      lower_sort(step);
    } else {
      launch(step);
    }
  }

  /// The step itself if a workgroup can finish a row. Otherwise it stops at the totals of parts.
  Step first_pass(Step step) const {
    if (step.is_resident()) return step;
    const int64_t span = is_product(step) ? matmul_span(step) : reduction_span(step, geometry_);
    if (span < step.count(Role::inner)) {
      step.part_length = span;
      step.keep_only(step.totals()[0]);
    }
    return step;
  }

  /// Whether to take the rows in two halves, so that their subtotals fit one binding.
  bool has_too_many_subtotals(const Step& first) const {
    const int64_t rows = first.outer_count();
    const int64_t bytes = rows * first.parts() * itemsize(first.values.back().dtype);
    const auto halvings = static_cast<size_t>(bytes / geometry_.binding_bytes);
    return rows > 1 && bytes > geometry_.binding_bytes && halvings < max_windows;
  }

  void lower_in_parts(Step first, Step rest) {
    const int total = rest.totals()[0];
    const int64_t parts = first.parts();
    const Dims outer = outer_axes(first);
    Operand subtotals = make_scratch(first, outer, rest.values[total].dtype, parts);
    // The subtotals lie as the terms did, so that both passes follow memory.
    if (!is_product(first) && reduces_along_rows(first)) {
      for (int64_t& stride : subtotals.strides) stride *= parts;
      first.part_stride = 1;
    } else {
      first.part_stride = subtotals.size / parts;
    }
    first.output = subtotals;
    launch(first);

    const int64_t inner_axis = rest.axes(Role::inner).back();
    for (const int64_t axis : rest.axes(Role::inner)) rest.shape[axis] = 1;
    for (const int64_t axis : outer) rest.roles[axis] = Role::batch;
    rest.shape[inner_axis] = parts;
    subtotals.strides[inner_axis] = first.part_stride;
    read_terms_from(rest, total, subtotals);
    lower_step(std::move(rest));
  }

  void lower_sort(const Step& whole) {
    const int64_t length = whole.count(Role::inner);
    Step pass = whole;
    for (int64_t run = 1; run < length;) {
      const int64_t next_run = std::max(2 * run, sorted_tile(whole));
      pass.output = next_run >= length
                        ? whole.output
                        : make_scratch(whole, joined(outer_axes(whole), whole.axes(Role::inner)),
                                       whole.output.dtype);
      for (const Step& window : cut_into_windows(pass, geometry_)) {
        launches_.push_back(launch_sort(window, geometry_, run));
      }
      pass.inputs[0] = pass.output;
      run = next_run;
    }
  }

  /// Makes a total the reduction of an operand.
  static void read_terms_from(Step& step, int total, const Operand& terms) {
    step.values.insert(step.values.begin(), Value{});
    for (Value& value : step.values) {
      for (int& argument : value.arguments) ++argument;
    }
    replace_by_load(step, 0, terms);
    step.values[total + 1].kind = ValueKind::reduce;
    step.values[total + 1].arguments = {0};
    tidy(step);
  }

  /// Copies the inputs whose rows are spread wider than a binding to buffers where they are dense.
  /// If the rows still cannot be cut between parts, the terms themselves are stored.
  void gather_rows(Step& step) {
    const Step first = first_pass(step);
    for (int index = 0; index < std::ssize(step.values); ++index) {
      if (step.values[index].kind != ValueKind::load) continue;
      const Operand input = step.inputs[step.values[index].source];
      if (can_window(first, input, geometry_.binding_bytes)) continue;
      replace_by_load(step, index, store_densely(step, index, input.strides));
    }
    tidy(step);
    if (step.is_resident() || is_product(step) ||
        can_window(first_pass(step), geometry_.binding_bytes)) {
      return;
    }
    const int total = step.totals()[0];
    const Strides everywhere = Strides::filled(step.shape.size(), 1);
    read_terms_from(step, total, store_densely(step, step.values[total].arguments[0], everywhere));
  }

  /// Stores a value over the axes where `varying` is not 0, with the inner axes last.
  Operand store_densely(Step step, int value, const Strides& varying) {
    Dims axes;
    for (const int64_t axis : joined(outer_axes(step), step.axes(Role::inner))) {
      if (varying[axis] != 0) axes.push_back(axis);
    }
    Operand scratch = make_scratch(step, axes, step.values[value].dtype);
    step.output = scratch;
    step.keep_only(value);
    step.select(axes);
    step.roles.assign(axes.size(), Role::batch);
    tidy(step);
    launch(step);
    return scratch;
  }

  void launch(const Step& step) {
    for (const Step& window : cut_into_windows(step, geometry_)) {
      launches_.push_back(launch_window(window));
    }
  }

  Launch launch_window(const Step& step) const {
    switch (kind_of_work(step)) {
      case ValueKind::reduce: return launch_reduction(step, geometry_);
      case ValueKind::product: return launch_matmul(step, geometry_);
      case ValueKind::scan: return launch_scan(step, geometry_);
      default: return launch_map(step, geometry_);
    }
  }

  plan::Plan& plan_;
  const Geometry& geometry_;
  std::vector<Launch> launches_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::vector<Launch> lower(plan::Plan& plan, const Geometry& geometry) {
  return Lowering(plan, geometry).run();
}

}  // namespace wgt::kernels
