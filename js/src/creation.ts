import { record } from "./runtime.js";
import type { Tensor } from "./tensor.js";
import type { Dims, Placement, Scalar } from "./types.js";

/** A number gives float32, a bigint int64, a boolean bool, and `{ re, im }` complex64. */
export function full(shape: Dims, value: Scalar, { dtype, device }: Placement = {}): Tensor {
  return record(
    "full",
    shape,
    value,
    dtype ?? (typeof value === "number" ? "float32" : undefined),
    device,
  );
}

export function zeros(shape: Dims, options?: Placement): Tensor {
  return full(shape, 0, options);
}

export function ones(shape: Dims, options?: Placement): Tensor {
  return full(shape, 1, options);
}

/** With the shape of `x`, and unless others are given, its dtype and device. */
export function fullLike(
  x: Tensor,
  value: Scalar,
  { dtype = x.dtype, device = x.device }: Placement = {},
): Tensor {
  return full(x.shape, value, { dtype, device });
}

export function zerosLike(x: Tensor, options?: Placement): Tensor {
  return fullLike(x, 0, options);
}

export function onesLike(x: Tensor, options?: Placement): Tensor {
  return fullLike(x, 1, options);
}

type Real = number | bigint;

/** Evenly spaced numbers, up to but excluding `stop`: int64 if all are whole, or else float32. */
export function arange(stop: Real, options?: Placement): Tensor;
export function arange(start: Real, stop: Real, options?: Placement): Tensor;
export function arange(start: Real, stop: Real, step: Real, options?: Placement): Tensor;
export function arange(...given: (Real | Placement | undefined)[]): Tensor {
  const last = given.at(-1);
  const hasOptions = typeof last === "object" || last === undefined;
  const { dtype, device } = hasOptions ? (last ?? {}) : {};
  const numbers = hasOptions ? given.slice(0, -1) : given;
  const [start, stop, step = 1] = numbers.length === 1 ? [0, ...numbers] : numbers;
  return record("arange", start, stop, step, dtype, device);
}

/** `count` evenly spaced numbers from `start`, up to `stop` or, without `endpoint`, one step short. */
export function linspace(
  start: Scalar,
  stop: Scalar,
  count: number,
  { endpoint = true, dtype, device }: Placement & { endpoint?: boolean } = {},
): Tensor {
  return record("linspace", start, stop, count, endpoint, dtype, device);
}

/** Ones on the diagonal that lies `k` places above the main one. */
export function eye(
  rows: number,
  { columns, k = 0, dtype = "float32", device }: Placement & { columns?: number; k?: number } = {},
): Tensor {
  return record("eye", rows, columns, k, dtype, device);
}

/** Zeroes what lies above the diagonal that is `k` places above the main one. */
export function tril(x: Tensor, k = 0): Tensor {
  return record("tril", x, k);
}

/** Zeroes what lies below it. */
export function triu(x: Tensor, k = 0): Tensor {
  return record("triu", x, k);
}
