#pragma once

#include "wgtensor/compile.hpp"

// PyTorch's update rules. An optimizer writes to the parameters that it was given, and keeps all
// its state in arrays, so that a step can be part of a compiled function. Make it outside that
// function.
namespace wgt::nn {

class Optimizer {
 public:
  Optimizer(const Optimizer&) = delete;
  Optimizer& operator=(const Optimizer&) = delete;
  virtual ~Optimizer() = default;

  /// Takes a gradient for each parameter. If it throws, nothing has changed.
  void step(const Arrays& gradients);

  /// Compiled steps follow it too.
  void set_learning_rate(double rate);

 protected:
  Optimizer(Arrays parameters, double learning_rate);

  /// Zeros for each parameter, in float32 at the least.
  Arrays new_state() const;

  /// Called once in each step, before `updated`.
  virtual void begin_step() {}

  /// Advances the state for one parameter, and returns its new values. All arguments share a dtype.
  virtual Array updated(size_t index, const Array& parameter, const Array& gradient,
                        const Array& rate) = 0;

  /// A number on the parameters' device, in the widest of their dtypes and float32.
  Array new_number(double value) const;

 private:
  void record_step(const Arrays& gradients);

  Arrays parameters_;
  Array learning_rate_;
  Traces traces_;
};

struct SgdOptions {
  double learning_rate = 1e-3;
  double momentum = 0;
  double weight_decay = 0;
  bool nesterov = false;
};

class Sgd final : public Optimizer {
 public:
  explicit Sgd(Arrays parameters, const SgdOptions& options = {});

 protected:
  Array updated(size_t index, const Array& parameter, const Array& gradient,
                const Array& rate) override;

 private:
  SgdOptions options_;
  Arrays velocities_;
};

struct AdamWOptions {
  double learning_rate = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double eps = 1e-8;
  double weight_decay = 0.01;
};

class AdamW final : public Optimizer {
 public:
  explicit AdamW(Arrays parameters, const AdamWOptions& options = {});

 protected:
  void begin_step() override;
  Array updated(size_t index, const Array& parameter, const Array& gradient,
                const Array& rate) override;

 private:
  AdamWOptions options_;
  Arrays means_;
  Arrays squares_;
  Array mean_weight_;  ///< What the running means would be if every gradient were 1
  Array square_weight_;
};

}  // namespace wgt::nn
