import { call } from "./runtime.js";
import type { Tensor } from "./tensor.js";
import type { DeviceName, Dims, Dtype, OnDevice } from "./types.js";

/** A stream of random numbers in which the n-th depends only on the seed and on n. */
export class Generator {
  private position = 0;
  private readonly device: DeviceName | undefined;

  constructor(
    readonly seed: number | bigint,
    { device }: OnDevice = {},
  ) {
    this.device = device;
  }

  /** Uniform on [0, 1). */
  uniform(shape: Dims, dtype: Dtype = "float32"): Tensor {
    return this.draw(false, shape, dtype);
  }

  /** Normal with mean 0 and variance 1. */
  normal(shape: Dims, dtype: Dtype = "float32"): Tensor {
    return this.draw(true, shape, dtype);
  }

  private draw(isNormal: boolean, shape: Dims, dtype: Dtype): Tensor {
    const [numbers, position] = call(
      "draw",
      this.seed,
      this.position,
      this.device,
      isNormal,
      shape,
      dtype,
    ) as [Tensor, number];
    this.position = position;
    return numbers;
  }
}
