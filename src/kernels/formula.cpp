#include "kernels/formula.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "kernels/element.hpp"
#include "kernels/library.hpp"
#include "kernels/tokens.hpp"

namespace wgt::kernels {
namespace {

using graph::Op;
using plan::Step;
using plan::Value;
using plan::ValueKind;

bool flushes(Op op, Dtype argument, bool exact) {
  return exact && is_floating(argument) && !primitive(op).wgsl.exact.empty();
}

/// A formula for floats, applied to operands that are held as words.
std::string through_words(std::string_view code, std::string_view unpack, std::string_view pack) {
  const std::string unpacked = replace_words(code, [&](std::string_view word) {
    return word == "a" || word == "b" ? text("{}({})", unpack, word) : std::string(word);
  });
  return text("{}({})", pack, unpacked);
}

std::string table_formula(Op op, Dtype argument, bool exact) {
  const graph::WgslFormulas& wgsl = primitive(op).wgsl;
  if (flushes(op, argument, exact)) return text("flush({})", wgsl.exact);
  if (argument == complex64) return through_words(wgsl.complex, "bitcast<vec2f>", "bitcast<vec2u>");
  if (argument == complex128) {
    return through_words(in_float64(wgsl.complex), "to_doubles", "from_doubles");
  }
  if (argument == float64) {
    const bool compares = primitive(op).rule == graph::Rule::comparison;
    return through_words(in_float64(wgsl.real), "to_double", compares ? "" : "from_double");
  }
  const bool is_wide = itemsize(argument) > 4;
  std::string result(is_wide ? wgsl.wide : is_floating(argument) ? wgsl.real : wgsl.word);
  if (const size_t at = result.find('$'); at != std::string::npos) {
    result.replace(at, 1, !is_wide ? register_type(argument) : argument == int64 ? "i64" : "u64");
  }
  return result;
}

std::string rounded_formula(Op op, Dtype argument, Dtype result, bool exact) {
  switch (op) {
    case Op::cast: return cast(argument, result, "a");
    case Op::reinterpret: return decode(result, text("({})", encode(argument, "a")));
    case Op::imag: return parts_of(argument, "a")[1];
    case Op::make_complex: return join_parts(result, "a", "b");
    case Op::select: return "select(b, a, c != 0u)";
    // These return one of their arguments, or its negative, which needs no rounding.
    case Op::minimum:
    case Op::maximum:
    case Op::negative:
    case Op::abs:
    case Op::copysign:
      if (is_floating(result)) return table_formula(op, argument, exact);
      [[fallthrough]];
    default: return narrow(result, table_formula(op, argument, exact));
  }
}

std::vector<Dtype> argument_dtypes(const Step& step, const Value& value) {
  std::vector<Dtype> dtypes;
  for (const int argument : value.arguments) dtypes.push_back(step.values[argument].dtype);
  return dtypes;
}

std::string operation_name(const Step& step, const Value& value) {
  const std::string name = text("{}{}_{}", value.exact ? "exact_" : "", primitive(value.op).name,
                                step.values[value.arguments[0]].dtype);
  return value.op == Op::cast || value.op == Op::reinterpret ? text("{}_to_{}", name, value.dtype)
                                                             : name;
}

std::string constant_bits(int index, Dtype dtype) {
  std::vector<std::string> words;
  for (int word = 0; word * 4 < itemsize(dtype); ++word) {
    words.push_back("params." + constant_word(index, word));
  }
  return words.size() == 1 ? words[0] : text("{}({})", bits_type(dtype), join(words, ", "));
}

std::string expression(const Step& step, int index) {
  const Value& value = step.values[index];
  if (value.kind == ValueKind::load) {
    return decode(value.dtype, text("known.input{}", value.source));
  }
  if (value.kind == ValueKind::constant) {
    return decode(value.dtype, constant_bits(index, value.dtype));
  }
  if (value.kind == ValueKind::gather) {
    return decode(value.dtype, text("look_up_input{}(v{})", value.source, value.arguments[0]));
  }
  if (value.is_total()) {
    const std::vector<int> totals = step.totals();
    return text("known.total_{}", std::ranges::find(totals, index) - totals.begin());
  }
  std::vector<std::string> arguments;
  for (const int argument : value.arguments) arguments.push_back(text("v{}", argument));
  return text("{}({})", operation_name(step, value), join(arguments, ", "));
}

}  // namespace

std::string formula(Op op, Dtype argument, Dtype result, bool exact) {
  const std::string value = rounded_formula(op, argument, result, exact);
  return exact && register_type(result) == "f32" ? text("canonical({})", value) : value;
}

std::string formula_function(std::string_view name, Op op, const std::vector<Dtype>& arguments,
                             Dtype result, bool exact) {
  constexpr std::array names{"a", "b", "c"};
  const bool is_flushed = flushes(op, arguments[0], exact);
  std::vector<std::string> parameters;
  std::string body;
  for (size_t i = 0; i < arguments.size(); ++i) {
    parameters.push_back(
        text("{}{}: {}", is_flushed ? "given_" : "", names[i], register_type(arguments[i])));
    if (is_flushed) body += text("  let {} = flush(given_{});\n", names[i], names[i]);
  }
  return text("fn {}({}) -> {} {\n{}  return {};\n}\n\n", name, join(parameters, ", "),
              register_type(result), body, formula(op, arguments[0], result, exact));
}

std::string write_operations(const Step& step) {
  std::string code = "struct Known {\n";
  for (size_t i = 0; i < step.inputs.size(); ++i) {
    code += text("  input{}: {},\n", i, bits_type(step.inputs[i].dtype));
  }
  const std::vector<int> totals = step.totals();
  for (size_t i = 0; i < totals.size(); ++i) {
    code += text("  total_{}: {},\n", i, register_type(step.values[totals[i]].dtype));
  }
  code += step.inputs.empty() && totals.empty() ? "  nothing: u32,\n}\n\n" : "}\n\n";

  std::set<std::string> written;
  for (const Value& value : step.values) {
    if (value.kind != ValueKind::apply) continue;
    const std::string name = operation_name(step, value);
    if (!written.insert(name).second) continue;
    code +=
        formula_function(name, value.op, argument_dtypes(step, value), value.dtype, value.exact);
  }
  return code;
}

std::string value_function(std::string_view name, const Step& step, int value) {
  std::string code =
      text("fn {}(known: Known) -> {} {\n", name, register_type(step.values[value].dtype));
  const std::vector<bool> needed = step.needs(value, false);
  for (int index = 0; index <= value; ++index) {
    if (needed[index]) code += text("  let v{} = {};\n", index, expression(step, index));
  }
  return code + text("  return v{};\n}\n\n", value);
}

std::string constant_word(int value, int word) { return text("constant{}_word{}", value, word); }

}  // namespace wgt::kernels
