import type { Tensor } from "./tensor.js";

/** What `data()` gives for each dtype. Complex numbers alternate real and imaginary parts. */
export interface DataOf {
  bool: Uint8Array<ArrayBuffer>;
  int8: Int8Array<ArrayBuffer>;
  int16: Int16Array<ArrayBuffer>;
  int32: Int32Array<ArrayBuffer>;
  int64: BigInt64Array<ArrayBuffer>;
  uint8: Uint8Array<ArrayBuffer>;
  uint16: Uint16Array<ArrayBuffer>;
  uint32: Uint32Array<ArrayBuffer>;
  uint64: BigUint64Array<ArrayBuffer>;
  float16: Float32Array<ArrayBuffer>;
  bfloat16: Float32Array<ArrayBuffer>;
  float32: Float32Array<ArrayBuffer>;
  float64: Float64Array<ArrayBuffer>;
  complex64: Float32Array<ArrayBuffer>;
  complex128: Float64Array<ArrayBuffer>;
}

export type Dtype = keyof DataOf;
export type DeviceName = "gpu" | "host";

export interface Complex {
  re: number;
  im: number;
}

/** A plain number. It has no width, and takes the dtype of the tensor that it meets. */
export type Scalar = number | bigint | boolean | Complex;
export type Operand = Tensor | Scalar;

/** One integer for each axis. A lone number stands for a list of one. */
export type Dims = number | readonly number[];

/** One axis, several, or with null or nothing all of them. Negative axes count from the end. */
export type Axes = Dims | null | undefined;

export type Nested<Item> = Item | Nested<Item>[];

export interface OnDevice {
  /** The one that `init` chose unless it is given. */
  device?: DeviceName;
}

export interface Placement extends OnDevice {
  dtype?: Dtype;
}
