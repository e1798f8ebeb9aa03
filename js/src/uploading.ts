import { failure } from "./errors.js";
import { scope } from "./handle.js";
import { type FlatList, flatten } from "./lists.js";
import { currentCore, record } from "./runtime.js";
import { Tensor } from "./tensor.js";
import type { Dims, Dtype, OnDevice, Placement, Scalar } from "./types.js";
import { describe, isComplex } from "./wire.js";

/** A typed array of any kind. */
export type Elements = ArrayBufferView & ArrayLike<number | bigint>;
export type Lists = Scalar | Elements | readonly Lists[];
export type Image = Pick<ImageData, "width" | "height"> & { data: Elements };

export function bytesIn(source: ArrayBufferLike | ArrayBufferView, caller: string): Uint8Array {
  if (ArrayBuffer.isView(source))
    return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  if (describe(source).endsWith("ArrayBuffer")) return new Uint8Array(source);
  throw failure(
    "DtypeError",
    `${caller}: it takes an ArrayBuffer or a view of one, not ${describe(source)}`,
  );
}

/** A tensor whose elements have these bits, in row-major order. */
export function fromBytes(
  source: ArrayBufferLike | ArrayBufferView,
  shape: Dims,
  dtype: Dtype,
  { device }: OnDevice = {},
): Tensor {
  const core = currentCore();
  const bytes = bytesIn(source, "fromBytes");
  const [x, isOnHost, place] = core.call("allocate", [shape, bytes.length, dtype, device]) as [
    Tensor,
    boolean,
    number,
  ];
  if (isOnHost) core.bytesAt(place, bytes.length).set(bytes);
  else if (bytes.length > 0) core.executor?.write(place, 0, bytes);
  return x;
}

/** By name, since a typed array may come from another realm. */
export function dtypeOf(elements: Elements): Dtype {
  const name = (elements as unknown as Record<symbol, string>)[Symbol.toStringTag];
  return name.replace(/Big|Clamped|Array/g, "").toLowerCase() as Dtype;
}

function fromElements(elements: Elements, shape: Dims, { dtype, device }: Placement): Tensor {
  const own = dtypeOf(elements);
  if (dtype === undefined || dtype === own) return fromBytes(elements, shape, own, { device });
  return scope(() => record("astype", fromBytes(elements, shape, own, { device }), dtype));
}

function wideIntegers(items: unknown[]): BigInt64Array | BigUint64Array {
  const integers = items.map((item) => BigInt(item as bigint | number | boolean));
  if (integers.every((item) => BigInt.asIntN(64, item) === item))
    return BigInt64Array.from(integers);
  if (integers.every((item) => BigInt.asUintN(64, item) === item))
    return BigUint64Array.from(integers);
  throw failure("ValueError", "asarray: the integers do not fit in 64 bits");
}

/** The items in a dtype that loses nothing, and the dtype that they suggest. */
function gatherItems(items: unknown[]): [Elements, held: Dtype, suggested: Dtype] {
  const types = new Set(
    items.map((item) => (typeof item === "object" && isComplex(item) ? "complex" : typeof item)),
  );
  for (const type of types) {
    if (["number", "boolean", "bigint", "complex"].includes(type)) continue;
    const item = items.find((one) => typeof one === type && !isComplex(one));
    throw failure(
      "DtypeError",
      `asarray: ${describe(item)} is not a number${item instanceof Tensor ? "; use stack" : ""}`,
    );
  }
  if (types.has("complex")) {
    const parts = items.flatMap((item) =>
      isComplex(item) ? [item.re, item.im] : [Number(item), 0],
    );
    return [Float64Array.from(parts), "complex128", "complex64"];
  }
  if (
    types.has("bigint") &&
    items.every((item) => typeof item !== "number" || Number.isInteger(item))
  ) {
    const integers = wideIntegers(items);
    return [integers, dtypeOf(integers), dtypeOf(integers)];
  }
  const numbers = new Float64Array(types.has("bigint") ? items.map(Number) : (items as number[]));
  return [numbers, "float64", types.size === 1 && types.has("boolean") ? "bool" : "float32"];
}

export function fromList({ shape, items }: FlatList, { dtype, device }: Placement): Tensor {
  const [elements, held, suggested] = gatherItems(items);
  if (held === "float64" && (dtype ?? suggested) === "float32") {
    return fromBytes(new Float32Array(elements as Float64Array), shape, "float32", { device });
  }
  return scope(() =>
    record(
      "from_numbers",
      fromBytes(elements, shape, held, { device: "host" }),
      dtype ?? suggested,
      device,
    ),
  );
}

function isImage(source: unknown): source is Image {
  return (
    ArrayBuffer.isView((Object(source) as Partial<Image>).data) && "width" in (source as object)
  );
}

/**
 * Copies data to a device.
 *
 * A typed array keeps its dtype, and an image has the shape [height, width, 4]. In nested lists,
 * numbers give float32, bigints int64, booleans bool, and `{ re, im }` complex64.
 */
export function asarray(source: Lists | Image, options: Placement & { shape?: Dims } = {}): Tensor {
  return scope(() => {
    let x: Tensor;
    if (isImage(source)) x = fromElements(source.data, [source.height, source.width, 4], options);
    else if (ArrayBuffer.isView(source) && "length" in source)
      x = fromElements(source, source.length, options);
    else x = fromList(flatten(source), options);
    return options.shape === undefined ? x : record("reshape", x, options.shape);
  });
}
