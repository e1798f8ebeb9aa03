#include "wgtensor/gradient.hpp"

#include <algorithm>
#include <ranges>

#include "autograd/rules.hpp"
#include "core/text.hpp"
#include "device/trace.hpp"
#include "ops/record.hpp"
#include "wgtensor/creation.hpp"
#include "wgtensor/error.hpp"
#include "wgtensor/manipulation.hpp"

namespace wgt {
namespace {

using autograd::Cotangents;
using device::Tape;

/// A node of its own, so that other uses of the same values are told apart from it.
Array new_node(const Array& x) {
  return ops::record(x.device(), device::copy_of(device::edge_of(x)));
}

Arrays snapshots_of(const Arrays& arrays) {
  Arrays snapshots;
  for (const Array& x : arrays) snapshots.push_back(device::snapshot_of(x));
  return snapshots;
}

/// `giver` is who gave the cotangents.
void add_all(std::string_view giver, const Arrays& arrays, const Arrays& given,
             Cotangents& cotangents) {
  if (given.size() != arrays.size()) {
    throw ValueError(
        text("{}: there are {} cotangents for {} arrays", giver, given.size(), arrays.size()));
  }
  for (size_t i = 0; i < arrays.size(); ++i) {
    if (!cotangents.wants(arrays[i])) continue;
    ops::check_same_device(giver, arrays[i], given[i]);
    if (given[i].shape() != arrays[i].shape()) {
      throw ShapeError(text("{}: the cotangent for shape {} has shape {}", giver, arrays[i].shape(),
                            given[i].shape()));
    }
    if (is_complex(given[i].dtype()) && !is_complex(arrays[i].dtype())) {
      throw DtypeError(
          text("{}: the cotangent for {} is {}", giver, arrays[i].dtype(), given[i].dtype()));
    }
    cotangents.add(arrays[i], ops::as(device::snapshot_of(given[i]), arrays[i].dtype()));
  }
}

Arrays take_all(const Arrays& arrays, Cotangents& cotangents) {
  Arrays taken;
  for (const Array& x : arrays) taken.push_back(cotangents.take(x));
  return taken;
}

Arrays pull_back(const Tape& tape, const Arrays& inputs, const Arrays& outputs,
                 const Arrays& given) {
  Cotangents cotangents(tape);
  add_all("vjp", outputs, given, cotangents);
  for (const Tape::Step& step : std::views::reverse(tape.steps())) {
    if (std::ranges::none_of(step.results, [&](const Array& x) { return cotangents.has(x); })) {
      continue;
    }
    const Arrays found = take_all(step.results, cotangents);
    if (step.rule) {
      add_all("a gradient rule", step.inputs, step.rule(found), cotangents);
    } else {
      autograd::pull_back_node(step, found[0], cotangents);
    }
  }
  Arrays gradients;
  // Two may be views of one array, and the caller may write to either.
  for (const Array& gradient : take_all(inputs, cotangents)) gradients.push_back(copy(gradient));
  return gradients;
}

}  // namespace

Vjp vjp(const Function& function, const Arrays& inputs) {
  const auto tape = std::make_shared<Tape>();
  Arrays copies;
  for (const Array& x : inputs) {
    if (kind_of(x.dtype()) < Kind::floating) {
      throw DtypeError(
          text("grad: an input of {} has no gradient; capture it, or use astype", x.dtype()));
    }
    tape->follow(copies.emplace_back(new_node(x)));
  }
  const Arrays followed = snapshots_of(copies);
  const Tape::Scope recording(tape.get());
  const Arrays outputs = function(copies);
  return {outputs, [tape, followed, results = snapshots_of(outputs),
                    trace = device::Trace::current_id()](const Arrays& cotangents) {
            // Under another trace the tape's arrays would show stand-ins, which it does not follow.
            if (trace != device::Trace::current_id()) {
              throw ValueError(
                  "compile: a pull-back cannot enter or leave it; call vjp in the same function");
            }
            return pull_back(*tape, followed, results, cotangents);
          }};
}

std::function<ValueAndGrad(const Arrays&)> value_and_grad(Loss loss) {
  return [loss = std::move(loss)](const Arrays& inputs) {
    const auto [outputs, back] = vjp([&](const Arrays& x) { return Arrays{loss(x)}; }, inputs);
    const Array& value = outputs[0];
    if (value.size() != 1) {
      throw ShapeError(text("grad: the function gives shape {}, not one number; sum it, or use vjp",
                            value.shape()));
    }
    if (!is_floating(value.dtype())) {
      throw DtypeError(text("grad: the function gives {}, not a real float", value.dtype()));
    }
    return ValueAndGrad{value, back({ones(value.shape(), value.dtype(), value.device())})};
  };
}

Function grad(Loss loss) {
  return [both = value_and_grad(std::move(loss))](const Arrays& inputs) {
    return both(inputs).gradients;
  };
}

Array stop_gradient(const Array& x) {
  if (!Tape::is_recording()) return copy(x);
  const Tape::Scope untaped(nullptr);
  return new_node(x);
}

Arrays with_gradient(const Function& function, const Arrays& inputs, GradientRule rule) {
  if (!Tape::is_recording()) return function(inputs);
  Tape::Step step{.inputs = snapshots_of(inputs)};
  Arrays outputs;
  {
    const Tape::Scope untaped(nullptr);
    for (const Array& output : function(inputs)) outputs.push_back(new_node(output));
  }
  step.results = snapshots_of(outputs);
  step.rule = [rule = std::move(rule), given = step.inputs,
               results = step.results](const Arrays& cotangents) {
    return rule(snapshots_of(given), snapshots_of(results), snapshots_of(cotangents));
  };
  Tape::note(step);
  return outputs;
}

}  // namespace wgt
