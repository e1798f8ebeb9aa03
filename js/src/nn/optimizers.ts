// PyTorch's update rules, for any nest of parameters.

import { Handle } from "../handle.js";
import { flatten, type Structure, tensorsLike } from "../nests.js";
import { call, currentCore } from "../runtime.js";

/** Writes to its parameters. Make it outside any compiled function; its steps may be inside. */
export class Optimizer<Parameters> extends Handle {
  private readonly structure: Structure;

  protected constructor(name: string, parameters: Parameters, settings: unknown[]) {
    const [tensors, structure] = flatten(parameters);
    super(currentCore(), call(name, tensors, ...settings) as number);
    this.structure = structure;
  }

  step(gradients: Parameters): void {
    call("step", this, tensorsLike("step", this.structure, gradients));
  }

  /** Compiled steps follow it too. */
  setLearningRate(lr: number): void {
    call("set_learning_rate", this, lr);
  }
}

/** Gradient descent, with momentum. */
export class SGD<Parameters> extends Optimizer<Parameters> {
  constructor(
    parameters: Parameters,
    { lr = 1e-3, momentum = 0, weightDecay = 0, nesterov = false } = {},
  ) {
    super("SGD", parameters, [lr, momentum, weightDecay, nesterov]);
  }
}

/** Adam, with weight decay apart from the gradient. */
export class AdamW<Parameters> extends Optimizer<Parameters> {
  constructor(
    parameters: Parameters,
    { lr = 1e-3, betas = [0.9, 0.999], eps = 1e-8, weightDecay = 0.01 } = {},
  ) {
    super("AdamW", parameters, [lr, betas[0], betas[1], eps, weightDecay]);
  }
}
