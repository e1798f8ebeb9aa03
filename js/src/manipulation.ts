// These give views unless they say otherwise.

import { call, callAsync, record } from "./runtime.js";
import type { Tensor } from "./tensor.js";
import type { Axes, DeviceName, Dims, Scalar } from "./types.js";

/** One size may be -1. It copies if no strides can describe the new shape. */
export function reshape(x: Tensor, shape: Dims): Tensor {
  return record("reshape", x, shape);
}

export function permuteDims(x: Tensor, axes: Dims): Tensor {
  return record("permute_dims", x, axes);
}

/** The axes in this order, or reversed. */
export function transpose(x: Tensor, axes?: Dims): Tensor {
  return axes === undefined ? record("transpose", x) : permuteDims(x, axes);
}

export function moveaxis(x: Tensor, source: Dims, destination: Dims): Tensor {
  return record("moveaxis", x, source, destination);
}

export function swapaxes(x: Tensor, first: number, second: number): Tensor {
  return record("swapaxes", x, first, second);
}

export function flip(x: Tensor, axis?: Axes): Tensor {
  return record("flip", x, axis);
}

export function broadcastTo(x: Tensor, shape: Dims): Tensor {
  return record("broadcast_to", x, shape);
}

/** Removes these axes, which must have size 1, or else every axis of size 1. */
export function squeeze(x: Tensor, axis?: Axes): Tensor {
  return record("squeeze", x, axis);
}

/** Inserts axes of size 1, at these positions of the result. */
export function expandDims(x: Tensor, axis: Dims = 0): Tensor {
  return record("expand_dims", x, axis);
}

/** Any layout over the data behind `x`. `strides` and `offset` count elements, from its first. */
export function asStrided(x: Tensor, shape: Dims, strides: Dims, offset = 0): Tensor {
  return record("as_strided", x, shape, strides, offset);
}

/** Each item along an axis. */
export function unstack(x: Tensor, axis = 0): Tensor[] {
  return call("unstack", x, axis) as Tensor[];
}

/** A new, contiguous tensor. */
export function copy(x: Tensor): Tensor {
  return record("copy", x);
}

/** A copy on the other device, or a view if it is there already. */
export function toDevice(x: Tensor, device: DeviceName): Promise<Tensor> {
  return callAsync("to_device", x, device) as Promise<Tensor>;
}

/** A new tensor with the elements shifted around axes, or in row-major order. */
export function roll(x: Tensor, shift: Dims, axis?: Axes): Tensor {
  return record("roll", x, shift, axis);
}

/** A new tensor that repeats the whole along each axis. */
export function tile(x: Tensor, repetitions: Dims): Tensor {
  return record("tile", x, repetitions);
}

/** A new tensor that repeats each item along an axis, or of the flattened tensor. */
export function repeat(x: Tensor, count: number, axis?: number): Tensor {
  return record("repeat", x, count, axis);
}

/** `repeat` with a count for each item, on which the shape depends. */
export function repeatAsync(x: Tensor, counts: Tensor, axis?: number): Promise<Tensor> {
  return callAsync("repeat", x, counts, axis) as Promise<Tensor>;
}

export interface PadOptions {
  mode?: "constant" | "edge" | "reflect" | "symmetric" | "wrap";
  value?: Scalar;
}

/** A new tensor. `widths` is one count for all sides, or the counts before and after each axis. */
export function pad(
  x: Tensor,
  widths: number | readonly (readonly [number, number])[],
  { mode = "constant", value = 0 }: PadOptions = {},
): Tensor {
  return record("pad", x, typeof widths === "number" ? [[widths, widths]] : widths, mode, value);
}
