// A read gives the values that the tensor has at the call, whatever happens to it afterwards.

import { failure } from "./errors.js";
import { expose } from "./exposure.js";
import { scope } from "./handle.js";
import { nest } from "./lists.js";
import { callAsync, currentCore, record } from "./runtime.js";
import type { Tensor } from "./tensor.js";
import type { Complex, DataOf, Dtype, Nested } from "./types.js";
import { bytesIn, dtypeOf, type Elements } from "./uploading.js";

const typedArrays: { [Name in Dtype]: new (buffer: ArrayBuffer) => DataOf[Name] } = {
  bool: Uint8Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float16: Float32Array,
  bfloat16: Float32Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
};

/** Copies the bits of the elements, in row-major order, to the memory that `allocate` gives. */
async function copyOut<Bytes extends Uint8Array>(
  x: Tensor,
  allocate: (bytes: number) => Bytes,
): Promise<Bytes> {
  const core = currentCore();
  const { executor } = core;
  const { pin, place, offset, bytes, checked } = expose(core, x);
  const copying = new Promise<Bytes>((resolve, reject) => {
    const target = allocate(bytes);
    if (executor && x.device === "gpu") {
      executor.read(place, offset, bytes, target.set.bind(target), (error) => {
        if (error) reject(error);
        else resolve(target);
      });
    } else {
      target.set(core.bytesAt(place + offset, bytes));
      resolve(target);
    }
  }).finally(() => {
    pin.dispose();
  });
  return (await Promise.all([copying, checked]))[0];
}

/** The bits of the elements, in row-major order. */
export function toBytes(x: Tensor): Promise<Uint8Array<ArrayBuffer>> {
  return copyOut(x, (bytes) => new Uint8Array(bytes));
}

/** Fills a typed array of the tensor's dtype and size. Reusing one saves the time to map new memory. */
export async function download(x: Tensor, destination: Elements): Promise<void> {
  if (dtypeOf(destination) !== x.dtype || destination.length !== x.size) {
    throw failure(
      "ValueError",
      `download: ${x.toString()} does not fit ${String(destination.length)} elements of ${dtypeOf(destination)}`,
    );
  }
  await copyOut(x, () => bytesIn(destination, "download"));
}

/** The elements in row-major order, after any cast to `dtype`. Half types come as float32. */
export async function data<Wanted extends Dtype = Dtype>(
  x: Tensor,
  dtype?: Wanted,
): Promise<DataOf[Wanted]> {
  const [bytes, wanted] = scope(() => {
    const cast = dtype === undefined ? x : record("astype", x, dtype);
    return [
      toBytes(cast.dtype.endsWith("float16") ? record("astype", cast, "float32") : cast),
      cast.dtype,
    ] as const;
  });
  return new typedArrays[wanted as Wanted]((await bytes).buffer);
}

/** The elements as nested lists. Those of 64-bit integers must be safe as numbers. */
export async function toArray(x: Tensor): Promise<Nested<number | boolean | Complex>> {
  const { shape, dtype } = x;
  const elements = await data(x);
  return nest(shape, (index) => {
    if (dtype === "bool") return elements[index] !== 0;
    if (dtype.startsWith("complex"))
      return { re: Number(elements[2 * index]), im: Number(elements[2 * index + 1]) };
    return toNumber(elements[index]);
  });
}

/** The only element, as a number. A boolean is 0 or 1. */
export async function item(x: Tensor): Promise<number> {
  if (x.size !== 1)
    throw failure(
      "ShapeError",
      `item: shape [${x.shape.join(", ")}] does not have just one element; use toArray`,
    );
  if (x.dtype.startsWith("complex"))
    throw failure("DtypeError", `item: ${x.dtype} is not one number; use toArray`);
  return toNumber((await data(x))[0]);
}

/** The text that NumPy's `print` gives. */
export function format(x: Tensor): Promise<string> {
  return callAsync("to_string", x) as Promise<string>;
}

function toNumber(element: number | bigint): number {
  if (typeof element === "number" || Number.isSafeInteger(Number(element))) return Number(element);
  throw failure(
    "ValueError",
    `${String(element)} does not fit in a number; use data(), which gives bigints`,
  );
}
