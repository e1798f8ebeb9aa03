// Functions of several tensors, shapes or dtypes.

import { call, record } from "./runtime.js";
import type { Tensor } from "./tensor.js";
import type { Dims, Dtype } from "./types.js";

/** Joins tensors along an axis that they have. */
export function concat(tensors: readonly Tensor[], axis = 0): Tensor {
  return record("concat", tensors, axis);
}

/** Joins tensors along a new axis. */
export function stack(tensors: readonly Tensor[], axis = 0): Tensor {
  return record("stack", tensors, axis);
}

export function broadcastArrays(...tensors: Tensor[]): Tensor[] {
  return call("broadcast_arrays", tensors) as Tensor[];
}

export function broadcastShapes(...shapes: Dims[]): number[] {
  return call("broadcast_shapes", shapes) as number[];
}

/** One grid for each vector. Unless `cartesian` is false, the first two axes are swapped. */
export function meshgrid(vectors: readonly Tensor[], { cartesian = true } = {}): Tensor[] {
  return call("meshgrid", vectors, cartesian) as Tensor[];
}

/** The dtype in which tensors of two dtypes meet. */
export function resultType(a: Dtype, b: Dtype): Dtype {
  return call("result_type", a, b) as Dtype;
}

/** Whether NumPy counts the cast as safe. */
export function canCast(from: Dtype, to: Dtype): boolean {
  return call("can_cast", from, to) as boolean;
}
