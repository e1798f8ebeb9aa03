#include "wgtensor/optimizers.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "device/tape.hpp"
#include "nn/floats.hpp"
#include "ops/write.hpp"

namespace wgt::nn {

using ops::as;

namespace {

double checked(std::string_view name, double value, double bound = INFINITY) {
  if (value >= 0 && value < bound) return value;
  throw ValueError(
      text("optimizer: {} is {}, not from 0 up to {}", name, Scalar(value), Scalar(bound)));
}

/// Of two views of one cell. Those that only partly overlap may go unnoticed.
bool share_elements(const Array& a, const Array& b) {
  return a.layout() == b.layout() || a.size() + b.size() > a.cell()->size;
}

Arrays checked(Arrays parameters) {
  if (parameters.empty()) throw ValueError("optimizer: there are no parameters");
  std::unordered_map<const device::Cell*, Arrays> views;
  for (const Array& parameter : parameters) {
    require_floats("optimizer", parameter);
    ops::check_writable("optimizer", parameter);
    ops::check_same_device("optimizer", parameters[0], parameter);
    const auto shares = [&](const Array& other) { return share_elements(parameter, other); };
    Arrays& earlier = views[parameter.cell().get()];
    if (std::ranges::any_of(earlier, shares)) {
      throw ValueError("optimizer: a parameter is given twice; list a tied one once");
    }
    earlier.push_back(parameter);
  }
  return parameters;
}

/// Moves a running mean toward `latest`.
void blend(const Array& running, const Operand& latest, double beta) {
  write_result("optimizer", running, running + (latest - running) * (1 - beta));
}

}  // namespace

Optimizer::Optimizer(Arrays parameters, double learning_rate)
    : parameters_(checked(std::move(parameters))),
      learning_rate_(new_number(checked("the learning rate", learning_rate))) {}

Array Optimizer::new_number(double value) const {
  Dtype dtype = float32;
  for (const Array& parameter : parameters_) dtype = result_type(dtype, parameter.dtype());
  return full({}, value, dtype, parameters_[0].device());
}

Arrays Optimizer::new_state() const {
  Arrays state;
  for (const Array& x : parameters_) {
    state.push_back(zeros(x.shape(), result_type(x.dtype(), float32), x.device()));
  }
  return state;
}

void Optimizer::set_learning_rate(double rate) {
  learning_rate_.assign(checked("the learning rate", rate));
}

void Optimizer::step(const Arrays& gradients) {
  if (gradients.size() != parameters_.size()) {
    throw ValueError(text("optimizer: there are {} gradients for {} parameters", gradients.size(),
                          parameters_.size()));
  }
  for (size_t i = 0; i < gradients.size(); ++i) {
    require_shape("optimizer", text("gradient {}", i), gradients[i], parameters_[i].shape());
    require_floats("optimizer", gradients[i]);
    ops::check_same_device("optimizer", gradients[i], parameters_[i]);
  }
  const device::Tape::Scope untaped(nullptr);
  // A compiled function takes all its memory before its first write.
  traces_.call(
      [this](const Arrays& given) {
        record_step(given);
        return Arrays{};
      },
      gradients);
}

void Optimizer::record_step(const Arrays& gradients) {
  // A gradient may be a view of a parameter that is written before it is read.
  Arrays given;
  for (const Array& gradient : gradients) given.push_back(device::snapshot_of(gradient));
  begin_step();
  for (size_t i = 0; i < gradients.size(); ++i) {
    const Array& parameter = parameters_[i];
    const Dtype dtype = result_type(parameter.dtype(), float32);
    // In a statement of its own, so that no temporary keeps the old values through the write.
    Array result =
        as(updated(i, as(parameter, dtype), as(given[i], dtype), as(learning_rate_, dtype)),
           parameter.dtype());
    write_result("optimizer", parameter, std::move(result));
  }
}

Sgd::Sgd(Arrays parameters, const SgdOptions& options)
    : Optimizer(std::move(parameters), options.learning_rate),
      options_(options),
      velocities_(new_state()) {
  checked("the momentum", options.momentum);
  if (options.nesterov && options.momentum == 0) {
    throw ValueError("optimizer: Nesterov's rule needs a momentum");
  }
  checked("the weight decay", options.weight_decay);
}

Array Sgd::updated(size_t index, const Array& parameter, const Array& gradient, const Array& rate) {
  Array slope =
      options_.weight_decay == 0 ? gradient : gradient + parameter * options_.weight_decay;
  if (options_.momentum != 0) {
    const Array& velocity = velocities_[index];
    write_result("optimizer", velocity, velocity * options_.momentum + slope);
    slope = options_.nesterov ? slope + velocity * options_.momentum : velocity;
  }
  return parameter - rate * slope;
}

AdamW::AdamW(Arrays parameters, const AdamWOptions& options)
    : Optimizer(std::move(parameters), options.learning_rate),
      options_(options),
      means_(new_state()),
      squares_(new_state()),
      mean_weight_(new_number(0)),
      square_weight_(new_number(0)) {
  checked("beta1", options.beta1, 1);
  checked("beta2", options.beta2, 1);
  checked("eps", options.eps);
  checked("the weight decay", options.weight_decay);
}

void AdamW::begin_step() {
  blend(mean_weight_, 1, options_.beta1);
  blend(square_weight_, 1, options_.beta2);
}

Array AdamW::updated(size_t index, const Array& parameter, const Array& gradient,
                     const Array& rate) {
  blend(means_[index], gradient, options_.beta1);
  blend(squares_[index], square(gradient), options_.beta2);
  const Dtype dtype = parameter.dtype();
  const Array spread = sqrt(squares_[index] / as(square_weight_, dtype)) + options_.eps;
  return parameter - rate * (means_[index] / as(mean_weight_, dtype) / spread +
                             parameter * options_.weight_decay);
}

}  // namespace wgt::nn
