import { record } from "./runtime.js";
import type { Tensor } from "./tensor.js";
import type { Dims } from "./types.js";

/** The matrix product over the last two axes. The others broadcast. */
export function matmul(a: Tensor, b: Tensor): Tensor {
  return record("matmul", a, b);
}

/** NumPy's `dot`: for vectors and matrices, the same as `matmul`. */
export function dot(a: Tensor, b: Tensor): Tensor {
  return record("dot", a, b);
}

/** The sum of `conj(a) * b` along an axis. */
export function vecdot(a: Tensor, b: Tensor, axis = -1): Tensor {
  return record("vecdot", a, b, axis);
}

/** Sums products over the listed axes of each, or over the last few of `a` and the first of `b`. */
export function tensordot(a: Tensor, b: Tensor, axes: number | readonly [Dims, Dims] = 2): Tensor {
  return record("tensordot", a, b, axes);
}

export function einsum(subscripts: string, ...operands: Tensor[]): Tensor {
  return record("einsum", subscripts, operands);
}
