import { Handle } from "./handle.js";
import { call, currentCore, record } from "./runtime.js";
import type { Tensor } from "./tensor.js";
import type { Dims, Dtype, OnDevice } from "./types.js";

/** A stream of random numbers in which the n-th depends only on the seed and on n. */
export class Generator extends Handle {
  constructor(
    readonly seed: number | bigint,
    { device }: OnDevice = {},
  ) {
    super(currentCore(), call("Generator", seed, device) as number);
  }

  /** Uniform on [0, 1). */
  uniform(shape: Dims, dtype: Dtype = "float32"): Tensor {
    return record("uniform", this, shape, dtype);
  }

  /** Normal with mean 0 and variance 1. */
  normal(shape: Dims, dtype: Dtype = "float32"): Tensor {
    return record("normal", this, shape, dtype);
  }
}
