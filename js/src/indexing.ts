// Only the device can see an index that is out of range. Reading a result that depends on one
// rejects. A write through one changes nothing, and the next read of its target rejects.

import { scope } from "./handle.js";
import { call, callAsync, currentCore, record } from "./runtime.js";
import { asIndices, encodeSelectors, type Indices, type Selector } from "./selectors.js";
import type { Tensor } from "./tensor.js";
import type { Operand } from "./types.js";

/** NumPy's `x[selectors]`: a view unless there are tensors or lists among them. */
export function at(x: Tensor, ...selectors: Selector[]): Tensor {
  return gather(x, selectors);
}

/** `at` with a list of selectors. */
export function gather(x: Tensor, selectors: readonly Selector[]): Tensor {
  return scope(() => record("gather", x, encodeSelectors(x, selectors)));
}

/** `gather` with masks, on which the shape depends. */
export async function gatherAsync(x: Tensor, selectors: readonly Selector[]): Promise<Tensor> {
  return scope(() => callAsync("gather", x, encodeSelectors(x, selectors))) as Promise<Tensor>;
}

/** The items at `indices` along an axis, or of the flattened tensor. */
export function take(x: Tensor, indices: Indices, axis?: number): Tensor {
  return scope(() => record("take", x, asIndices(indices, x.device), axis));
}

/** One element along an axis for each index, as `argsort` gives them. */
export function takeAlongAxis(x: Tensor, indices: Indices, axis = -1): Tensor {
  return scope(() => record("take_along_axis", x, asIndices(indices, x.device), axis));
}

/** A copy of `size` items along an axis, from a start that is a tensor, which `compile` does not fix. */
export function dynamicSlice(x: Tensor, start: Tensor, size: number, axis = 0): Tensor {
  return record("dynamic_slice", x, start, size, axis);
}

/** Writes `values`, which has the rank of `x`, to such a slice. */
export function dynamicUpdate(x: Tensor, start: Tensor, values: Tensor, axis = 0): void {
  call("dynamic_update", x, start, values, axis);
}

/** The coordinates of the elements that are not zero, one int64 vector for each axis. */
export function nonzero(x: Tensor): Promise<Tensor[]> {
  return callAsync("nonzero", x) as Promise<Tensor[]>;
}

/** Writes `value`, broadcast and cast, to every element. Every view of the same data sees it. */
export function assign(x: Tensor, value: Operand): void {
  call("assign", x, value);
}

function inPlace(operation: string): (x: Tensor, y: Operand) => void {
  return (x, y) => void call("write_operation", x, operation, y);
}

/** NumPy's `x += y`. */
export const addAssign = inPlace("add");
/** NumPy's `x -= y`. */
export const subtractAssign = inPlace("subtract");
/** NumPy's `x *= y`. */
export const multiplyAssign = inPlace("multiply");
/** NumPy's `x /= y`. */
export const divideAssign = inPlace("divide");

type Write<Result> = (x: Tensor, selectors: readonly Selector[], value: Operand) => Result;

function write(name: string): Write<void> {
  return (x, selectors, value) =>
    void scope(() => call(name, x, encodeSelectors(x, selectors), value));
}

function writeAsync(name: string): Write<Promise<void>> {
  return async (x, selectors, value) => {
    await scope(() =>
      currentCore().callAsync(name, [x, encodeSelectors(x, selectors), value], true),
    );
  };
}

/** NumPy's `x[selectors] = value`. Where an element is selected twice, the later value stays. */
export const scatter = write("scatter");
/** NumPy's `add.at(x, selectors, value)`. The order of the sums depends only on the indices. */
export const scatterAdd = write("scatter_add");
/** `scatter` with masks. Await it before `x` is used again. */
export const scatterAsync = writeAsync("scatter");
/** `scatterAdd` with masks. Await it before `x` is used again. */
export const scatterAddAsync = writeAsync("scatter_add");
