#include "kernels/kernel_writer.hpp"

#include <algorithm>
#include <bit>

#include "core/text.hpp"
#include "kernels/description.hpp"
#include "kernels/element.hpp"
#include "kernels/formula.hpp"

namespace wgt::kernels {
namespace {

std::string_view name_of(Role role) {
  constexpr std::array<std::string_view, plan::all_roles.size()> names{"batch", "row", "column",
                                                                       "inner"};
  return names[static_cast<size_t>(role)];
}

std::string_view vector_type(Dtype dtype) {
  constexpr std::array<std::string_view, 5> types{"u32", "vec2u", "vec4u", "array<vec4u, 2>",
                                                  "array<vec4u, 4>"};
  return types[std::countr_zero(static_cast<unsigned>(itemsize(dtype)))];
}

/// A loop that `wgsl_of` writes out, around lines that are already indented.
std::string unrolled(int indent, std::string_view variable, int bound, const std::string& body) {
  const std::string space(indent, ' ');
  return text("{}for (var {} = 0u; {} < {}; {}++) {  // unroll\n{}{}}\n", space, variable, variable,
              bound, variable, body, space);
}

std::string address(const std::string& name, std::string_view down, std::string_view across) {
  return text("base.{} + down.at[{}].{} + across.at[{}].{}", name, down, name, across, name);
}

}  // namespace

KernelWriter::KernelWriter(const Step& step, const Geometry& geometry,
                           const std::map<Role, int>& widths,
                           const std::map<Role, int64_t>& spreads)
    : step_(step), geometry_(geometry), widths_(widths) {
  parameter_fields_ = "  one: f32,\n  minus_one: f32,\n  negative_zero: f32,\n";
  launch_.parameters = {std::bit_cast<uint32_t>(1.0F), std::bit_cast<uint32_t>(-1.0F),
                        std::bit_cast<uint32_t>(-0.0F)};
  declare_constants();
  bind_output();
  for (int index = 0; index < std::ssize(step.inputs); ++index) bind_input(index);
  write_positions();
  for (const auto& [role, width] : widths) {
    write_locate(role);
    const bool is_spread = spreads.contains(role) && width > 1 &&
                           std::ranges::count(accesses_, role, &Access::vector_role) == 0;
    write_span(role, is_spread ? spreads.at(role) : 1);
  }
  code_ += write_operations(step);
}

void KernelWriter::parameter(const std::string& name, int64_t value) {
  parameter_fields_ += text("  {}: u32,\n", name);
  launch_.parameters.push_back(static_cast<uint32_t>(value));
}

void KernelWriter::declare_constants() {
  for (int index = 0; index < std::ssize(step_.values); ++index) {
    const plan::Value& value = step_.values[index];
    if (value.kind != plan::ValueKind::constant) continue;
    launch_.patches.push_back({value.source, static_cast<int>(launch_.parameters.size())});
    for (int word = 0; word * 4 < itemsize(value.dtype); ++word) {
      parameter(constant_word(index, word), 0);
    }
  }
}

void KernelWriter::bind_output() {
  const Dtype dtype = step_.output.dtype;
  const Binding binding = output_binding(step_, geometry_.binding_bytes);
  Access access{"output", &step_.output, "output"};
  access.origin = step_.output.offset - binding.offset / itemsize(dtype);
  for (const auto& [role, width] : widths_) {
    if (width > 1 && writes_vectors(step_, role)) access.vector_role = role;
  }
  const std::string_view element = access.vector_role    ? vector_type(dtype)
                                   : itemsize(dtype) < 4 ? "atomic<u32>"
                                                         : bits_type(dtype);
  code_ += text("@group(0) @binding(1) var<storage, read_write> output: array<{}>;\n", element);
  launch_.bindings.push_back(binding);
  accesses_.push_back(access);
}

void KernelWriter::bind_input(int index) {
  const Operand& input = step_.inputs[index];
  // One buffer cannot be bound for reading and for writing, so an update reads through `output`.
  Access access = input.slot == step_.output.slot ? accesses_[0] : Access{};
  access.name = text("input{}", index);
  access.operand = &input;
  if (input.slot == plan::no_slot) {
    const int64_t lowest = extent_of(step_.shape, input.strides, input.offset).lowest;
    access.origin = input.offset - lowest;
    parameter(access.name + "_low", lowest);
    parameter(access.name + "_high", lowest >> 32);
  } else if (access.buffer.empty()) {
    const Binding binding = binding_for(step_.shape, input, geometry_.binding_bytes);
    access.buffer = access.name;
    access.origin = input.offset - binding.offset / itemsize(input.dtype);
    for (const auto& [role, width] : widths_) {
      if (width > 1 && reads_vectors(step_, input, role)) access.vector_role = role;
    }
    launch_.bindings.push_back(binding);
    code_ +=
        text("@group(0) @binding({}) var<storage> {}: array<{}>;\n", launch_.bindings.size(),
             access.name, access.vector_role ? vector_type(input.dtype) : bits_type(input.dtype));
  }
  accesses_.push_back(access);
  if (input.table_length > 0) write_look_up(access);
}

// An index out of range is reported elsewhere. Here it only must not leave the table.
void KernelWriter::write_look_up(const Access& table) {
  parameter(table.name + "_last", table.operand->table_length - 1);
  code_ +=
      text("fn look_up_{}(position: u32) -> {} {\n", table.name, bits_type(table.operand->dtype));
  code_ += text("  let address = params.{}_origin + min(position, params.{}_last);\n", table.name,
                table.name);
  code_ += text("  return {};\n}\n", load_expression(table));
}

void KernelWriter::write_positions() {
  std::vector<std::string> origins;
  code_ += "\nstruct Position {\n";
  for (const Access& access : accesses_) {
    code_ += text("  {}: u32,\n", access.name);
    parameter(access.name + "_origin", access.origin);
    origins.push_back(text("params.{}_origin", access.name));
  }
  code_ += "}\n\nstruct Span {\n  at: array<Position, 4>,\n  valid: u32,\n}\n\n";
  code_ += text("fn origin() -> Position {\n  return Position({});\n}\n\n", join(origins, ", "));
}

// A product locates its inner positions at every step, so short ones divide by multiplying.
std::string KernelWriter::quotient(Role role, const std::string& axis, int64_t size) {
  constexpr int index_bits = 15;
  if (role != Role::inner || step_.count(role) > 1 << index_bits) {
    return text("rest / params.{}_size", axis);
  }
  const auto shift = index_bits + std::bit_width(static_cast<uint64_t>(size - 1));
  parameter(axis + "_factor", ceil_div(int64_t{1} << shift, size));
  parameter(axis + "_shift", shift);
  return text("(rest * params.{}_factor) >> params.{}_shift", axis, axis);
}

// `step` moves along the last axis without a division. Zero strides are left out of the text, so
// that the compiler can see which loads repeat.
void KernelWriter::write_locate(Role role) {
  const std::string_view name = name_of(role);
  code_ += text("fn locate_{}(start: Position, index: u32, step: u32) -> Position {\n", name);
  code_ += "  var at = start;\n  var rest = index;\n";
  const Dims axes = step_.axes(role);
  for (int i = axes.size() - 1; i >= 0; --i) {
    const std::string axis = text("{}{}", name, i);
    const std::string moved = i == axes.size() - 1 ? " + step" : "";
    if (i == 0) {
      code_ += text("  let {} = rest{};\n", axis, moved);
    } else {
      parameter(axis + "_size", step_.shape[axes[i]]);
      code_ += text("  let {}_turns = {};\n", axis, quotient(role, axis, step_.shape[axes[i]]));
      code_ += text("  let {} = rest - {}_turns * params.{}_size{};\n  rest = {}_turns;\n", axis,
                    axis, axis, moved, axis);
    }
    for (const Access& access : accesses_) {
      const int64_t stride = access.operand->strides[axes[i]];
      if (stride == 0 && !step_.is_general) continue;
      parameter(text("{}_{}_stride", access.name, axis), stride);
      code_ += text("  at.{} += {} * params.{}_{}_stride;\n", access.name, axis, access.name, axis);
    }
  }
  code_ += "  return at;\n}\n\n";
}

void KernelWriter::write_span(Role role, int64_t spread) {
  const std::string_view name = name_of(role);
  const int width = widths_.at(role);
  const Dims axes = step_.axes(role);
  const bool stays_on_last_axis =
      spread == 1 && axes.size() > 1 && step_.shape[axes.back()] % width == 0;
  const auto write_positions = [&](const std::string& index) {
    code_ += unrolled(2, "i", width,
                      text("    span.at[i] = locate_{}(Position(), {});\n", name,
                           stays_on_last_axis ? "first, i" : index + ", 0u"));
    code_ += "  return span;\n}\n\n";
  };
  parameter(text("{}_count", name), step_.count(role));
  code_ +=
      text("fn span_{}(run: u32) -> Span {\n  let count = params.{}_count;\n  var span: Span;\n",
           name, name);
  if (spread > 1) {
    code_ += text("  let first = run / {}u * {}u + run % {}u;\n", spread, spread * width, spread);
    code_ += text("  span.valid = (count - min(first, count) + {}u) / {}u;\n", spread - 1, spread);
  } else {
    code_ += text("  let first = min(run, (count - 1u) / {}u) * {}u;\n", width, width);
    code_ += text("  span.valid = count - min(run * {}u, count);\n", width);
  }
  write_positions(text("min(first + i * {}u, count - 1u)", spread));
  if (role != Role::inner) return;
  code_ += text(
      "fn inside_inner(run: u32) -> Span {\n  let first = run * {}u;\n  var span: Span;\n  "
      "span.valid = {}u;\n",
      width, width);
  write_positions("first + i");
}

std::string KernelWriter::load_expression(const Access& access) {
  const int item = itemsize(access.operand->dtype);
  if (access.buffer.empty()) {
    return item == 4 ? text("params.{}_low + address", access.name)
                     : text("add_64(vec2u(params.{}_low, params.{}_high), vec2u(address, 0u))",
                            access.name, access.name);
  }
  if (access.vector_role) return text("split_{}({}[address / 4u])", item, access.buffer);
  if (item >= 4) return text("{}[address]", access.buffer);
  const std::string word = text("{}[address / {}u]", access.buffer, 4 / item);
  return text(
      access.buffer == "output" ? "pick_{}(atomicLoad(&{}), address)" : "pick_{}({}, address)",
      item, word);
}

void KernelWriter::write_fetch(std::string_view name, Role down, Role across, int value,
                               bool through_totals) {
  const int height = widths_.at(down);
  const int width = widths_.at(across);
  code_ += text("fn {}(base: Position, down: Span, across: Span) -> Block {\n", name);
  code_ += "  var block: Block;\n";
  const std::vector<bool> needed = step_.needs(value, through_totals);
  for (int index = 0; index <= value; ++index) {
    if (!needed[index] || step_.values[index].kind != plan::ValueKind::load) continue;
    const Access& access = accesses_[step_.values[index].source + 1];
    const std::string field = text("      block[i * {}u + j].{}", width, access.name);
    const auto load = [&](int indent, std::string_view i, std::string_view j) {
      const std::string space(indent, ' ');
      return text("{}let address = {};\n{}let bits = {};\n", space, address(access.name, i, j),
                  space, load_expression(access));
    };
    if (access.vector_role == across) {
      code_ += unrolled(2, "i", height,
                        load(4, "i", "0") + unrolled(4, "j", width, field + " = bits[j];\n"));
    } else if (access.vector_role == down) {
      code_ += unrolled(2, "j", width,
                        load(4, "0", "j") + unrolled(4, "i", height, field + " = bits[i];\n"));
    } else {
      code_ += unrolled(2, "i", height,
                        unrolled(4, "j", width, load(6, "i", "j") + field + " = bits;\n"));
    }
  }
  code_ += "  return block;\n}\n\n";
}

std::string KernelWriter::store_statement() const {
  const Dtype dtype = step_.output.dtype;
  if (!accesses_[0].vector_role) return store_one(dtype);
  return text("output[address / 4u] = join_{}(bits);", itemsize(dtype));
}

void KernelWriter::write_store(Role down, Role across) {
  const int width = widths_.at(across);
  code_ += text("alias Block = array<Known, {}>;\n\n", widths_.at(down) * width);
  const plan::Value& last = step_.values.back();
  const bool scatters = last.kind == plan::ValueKind::scatter;
  code_ += value_function("result", step_, scatters ? last.arguments[0] : step_.result());
  // Not &&, which branches: each in a loop doubles the time that SwiftShader takes to compile it.
  std::string guard = "(i < down.valid) & (j < across.valid)";
  std::string target = address("output", "i", "j");
  if (scatters) {
    parameter("output_length", step_.output.table_length);
    code_ += value_function("position", step_, last.arguments[1]);
    const std::string position = text("position(block[i * {}u + j])", width);
    guard += text(" & ({} < params.output_length)", position);
    target += " + " + position;
  }
  code_ += text("fn result_bits(known: Known) -> {} {\n  return {};\n}\n\n",
                bits_type(step_.output.dtype), encode(step_.output.dtype, "result(known)"));

  // One store covers a whole span if it is a vector, or if the output does not vary along it.
  const std::optional<Role> vector_role = accesses_[0].vector_role;
  const auto stores = [&](Role role) {
    const bool is_reduced = role == Role::inner && !step_.varies(step_.output, role);
    return role == vector_role || is_reduced ? 1 : widths_.at(role);
  };
  std::vector<std::string> elements;
  for (int k = 0; k < (vector_role ? vector_width : 1); ++k) {
    const int offset = vector_role == down ? k * width : k;
    elements.push_back(text("result_bits(block[i * {}u + j + {}u])", width, offset));
  }
  const std::string body = text(
      "      if ({}) {\n        let address = {};\n"
      "        let bits = {};\n        {}\n      }\n",
      guard, target, vector_role ? text("array({})", join(elements, ", ")) : elements[0],
      store_statement());
  code_ += "fn store(base: Position, down: Span, across: Span, block: Block) {\n";
  code_ += unrolled(2, "i", stores(down), unrolled(4, "j", stores(across), body)) + "}\n\n";
}

Launch KernelWriter::finish(std::vector<std::string_view> family, int64_t tiles) && {
  launch_.grid = geometry_.grid_for(tiles);
  parameter("tiles", tiles);
  parameter("grid_width", launch_.grid[0]);
  launch_.cost = cost_of(step_);
  launch_.work = describe(step_, family[0]);
  launch_.shader.family = std::move(family);
  launch_.shader.inputs = static_cast<int>(launch_.bindings.size()) - 1;
  launch_.shader.generated =
      text("struct Params {\n{}}\n\n@group(0) @binding(0) var<uniform> params: Params;\n{}",
           parameter_fields_, code_);
  return std::move(launch_);
}

}  // namespace wgt::kernels
