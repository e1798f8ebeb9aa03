// NaN is greatest, and every sort is stable. The functions on sets flatten their inputs.

import { call, callAsync, record } from "./runtime.js";
import type { Tensor } from "./tensor.js";
import type { Operand } from "./types.js";

export function sort(x: Tensor, axis = -1, { descending = false } = {}): Tensor {
  return record("sort", x, axis, descending);
}

export function argsort(x: Tensor, axis = -1, { descending = false } = {}): Tensor {
  return record("argsort", x, axis, descending);
}

/** The `k` greatest or least elements along an axis, best first. */
export function topK(
  x: Tensor,
  k: number,
  { axis = -1, largest = true } = {},
): { values: Tensor; indices: Tensor } {
  const [values, indices] = call("top_k", x, k, axis, largest) as Tensor[];
  return { values, indices };
}

/** Where each value would go in a vector that is sorted, or that `sorter` sorts. */
export function searchsorted(
  sorted: Tensor,
  values: Operand,
  { side = "left", sorter }: { side?: "left" | "right"; sorter?: Tensor } = {},
): Tensor {
  return record("searchsorted", sorted, values, side, sorter);
}

/** Whether each element equals any candidate, or with `invert` none. */
export function isin(elements: Operand, candidates: Operand, { invert = false } = {}): Tensor {
  return record("isin", elements, candidates, invert);
}

export interface Unique {
  /** Ascending. Each NaN is distinct. */
  values: Tensor;
  /** Of each value's first occurrence. */
  indices: Tensor;
  /** Into `values`, in the input's shape. */
  inverseIndices: Tensor;
  counts: Tensor;
}

/** Each part is computed only if it is read. */
export async function uniqueAll(x: Tensor): Promise<Unique> {
  const [values, indices, inverseIndices, counts] = (await callAsync("unique_all", x)) as Tensor[];
  return { values, indices, inverseIndices, counts };
}
