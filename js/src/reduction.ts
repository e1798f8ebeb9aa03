import { record } from "./runtime.js";
import type { Tensor } from "./tensor.js";
import type { Axes, Dtype, Operand } from "./types.js";

export interface ReduceOptions {
  /** Whether the reduced axes stay in the result, with size 1. */
  keepdims?: boolean;
}

type Reduction<More = unknown> = (x: Tensor, axis?: Axes, options?: ReduceOptions & More) => Tensor;

function plain(name: string): Reduction {
  return (x, axis, { keepdims = false } = {}) => record(name, x, axis, keepdims);
}

function typed(name: string): Reduction<{ dtype?: Dtype }> {
  return (x, axis, { keepdims = false, dtype } = {}) => record(name, x, axis, keepdims, dtype);
}

function spread(name: string): Reduction<{ correction?: number }> {
  return (x, axis, { keepdims = false, correction = 0 } = {}) =>
    record(name, x, axis, keepdims, correction);
}

function running(
  name: string,
): (x: Tensor, axis?: number, options?: { dtype?: Dtype; includeInitial?: boolean }) => Tensor {
  return (x, axis, { dtype, includeInitial = false } = {}) =>
    record(name, x, axis, dtype, includeInitial);
}

/** The pairwise sum. Integers are summed in 64 bits. */
export const sum = typed("sum");
/** The product. Integers are multiplied in 64 bits. */
export const prod = typed("prod");
/** How many elements are not zero. */
export const countNonzero = plain("count_nonzero");
/** The least element, or NaN if any is. */
export const min = plain("min");
/** The greatest element, or NaN if any is. */
export const max = plain("max");
/** The int64 position of the first least element. */
export const argmin = plain("argmin");
/** The int64 position of the first greatest element. */
export const argmax = plain("argmax");
/** Whether any element is not zero. */
export const any = plain("any");
/** Whether no element is zero. */
export const all = plain("all");
/** The arithmetic mean. Integers give float32. */
export const mean = plain("mean");
/** The standard deviation, dividing by the count less `correction`. */
export const std = spread("std");
/** The running sums along an axis. A vector needs none. */
export const cumulativeSum = running("cumulative_sum");
/** The running products along an axis. A vector needs none. */
export const cumulativeProd = running("cumulative_prod");
/** The variance, dividing by the count less `correction`. */
const variance = spread("var");
export { variance as var };

/** `sum(abs(x) ** ord) ** (1 / ord)`. */
export function vectorNorm(
  x: Tensor,
  axis?: Axes,
  { keepdims = false, ord = 2 }: ReduceOptions & { ord?: number } = {},
): Tensor {
  return record("vector_norm", x, axis, keepdims, ord);
}

/** `exp(x) / sum(exp(x))`, without overflow. */
export function softmax(x: Tensor, axis: Axes = -1): Tensor {
  return record("softmax", x, axis);
}

export function logSoftmax(x: Tensor, axis: Axes = -1): Tensor {
  return record("log_softmax", x, axis);
}

/** The `n`-th differences of neighbours, after joining any items before and after. */
export function diff(
  x: Tensor,
  axis = -1,
  { n = 1, prepend, append }: { n?: number; prepend?: Operand; append?: Operand } = {},
): Tensor {
  return record("diff", x, axis, n, prepend, append);
}
