// Convolutions and pools, for [batch, channels, spatial axes...]. The batch may be left out.

import { failure } from "../errors.js";
import { record } from "../runtime.js";
import type { Tensor } from "../tensor.js";
import type { Dims } from "../types.js";

export interface ConvOptions {
  bias?: Tensor;
  stride?: Dims;
  padding?: Dims | "valid" | "same";
  dilation?: Dims;
  groups?: number;
}

export interface ConvTransposeOptions extends ConvOptions {
  padding?: Dims;
  outputPadding?: Dims;
}

export interface PoolOptions {
  /** The window's size, unless it is given. */
  stride?: Dims;
  padding?: Dims;
  ceilMode?: boolean;
}

type Conv<Options> = (x: Tensor, weight: Tensor, options?: Options) => Tensor;
type Pool<Options> = (x: Tensor, size: Dims, options?: PoolOptions & Options) => Tensor;

function requireRank(caller: string, x: Tensor, ...ranks: number[]): void {
  if (ranks.includes(x.ndim)) return;
  throw failure(
    "ShapeError",
    `${caller}: shape [${x.shape.join(", ")}] does not have ${ranks.join(" or ")} axes`,
  );
}

function perAxis(x: Tensor, axes: number, size: Dims): readonly number[] {
  requireRank("pool", x, axes + 1, axes + 2);
  if (typeof size === "number") return Array<number>(axes).fill(size);
  if (size.length === axes) return size;
  throw failure(
    "ValueError",
    `pool: the size [${size.join(", ")}] is not one number or ${String(axes)}`,
  );
}

function convolve(
  axes: number,
  x: Tensor,
  weight: Tensor,
  options: ConvOptions,
  outputPadding?: Dims,
): Tensor {
  const { bias, stride = 1, padding = 0, dilation = 1, groups = 1 } = options;
  requireRank("conv", weight, axes + 2);
  return record("conv", x, weight, bias, stride, padding, dilation, groups, outputPadding);
}

function conv(axes: number): Conv<ConvOptions> {
  return (x, weight, options = {}) => convolve(axes, x, weight, options);
}

function convTranspose(axes: number): Conv<ConvTransposeOptions> {
  return (x, weight, options = {}) =>
    convolve(axes, x, weight, options, options.outputPadding ?? 0);
}

function maxPool(axes: number): Pool<{ dilation?: Dims }> {
  return (x, size, { stride = size, padding = 0, dilation = 1, ceilMode = false } = {}) =>
    record("pool", x, perAxis(x, axes, size), stride, padding, dilation, ceilMode);
}

function avgPool(axes: number): Pool<{ countIncludePad?: boolean }> {
  return (x, size, { stride = size, padding = 0, ceilMode = false, countIncludePad = true } = {}) =>
    record("pool", x, perAxis(x, axes, size), stride, padding, 1, ceilMode, countIncludePad);
}

function adaptivePool(name: string, axes: number): (x: Tensor, outputSize: Dims) => Tensor {
  return (x, outputSize) => record(name, x, perAxis(x, axes, outputSize));
}

/** The weight is [outputs, channels / groups, spatial axes...]. */
export const conv1d = conv(1);
export const conv2d = conv(2);
export const conv3d = conv(3);
/** The weight is [channels, outputs / groups, spatial axes...]. */
export const convTranspose1d = convTranspose(1);
export const convTranspose2d = convTranspose(2);
export const convTranspose3d = convTranspose(3);
export const maxPool1d = maxPool(1);
export const maxPool2d = maxPool(2);
export const maxPool3d = maxPool(3);
export const avgPool1d = avgPool(1);
export const avgPool2d = avgPool(2);
export const avgPool3d = avgPool(3);
export const adaptiveMaxPool1d = adaptivePool("adaptive_max_pool", 1);
export const adaptiveMaxPool2d = adaptivePool("adaptive_max_pool", 2);
export const adaptiveMaxPool3d = adaptivePool("adaptive_max_pool", 3);
export const adaptiveAvgPool1d = adaptivePool("adaptive_avg_pool", 1);
export const adaptiveAvgPool2d = adaptivePool("adaptive_avg_pool", 2);
export const adaptiveAvgPool3d = adaptivePool("adaptive_avg_pool", 3);
