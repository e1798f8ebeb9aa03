import { failure } from "./errors.js";
import { toBytes } from "./reading.js";
import { call, currentCore } from "./runtime.js";
import type { Tensor } from "./tensor.js";
import type { OnDevice } from "./types.js";
import { bytesIn } from "./uploading.js";

type FileBytes = ArrayBufferLike | ArrayBufferView;

/** The fields of the core's `TensorRecord`. */
type TensorRecord = [name: string, dtype: string, shape: number[], dataOffsets: number[]];

/** Lets the core read a file, and puts the caller's name in front of its complaints. */
function reading<Result>(
  caller: string,
  source: FileBytes,
  read: (size: number) => Result,
): Result {
  const core = currentCore();
  core.offeredFile = bytesIn(source, caller);
  try {
    return read(core.offeredFile.length);
  } catch (error) {
    const { name, message } = error as Error;
    if (name !== "FileError" && name !== "ShapeError") throw error;
    throw failure("FileError", `${caller}: cannot read the file: ${message}`);
  } finally {
    core.offeredFile = undefined;
  }
}

function joinBytes(pieces: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const joined = new Uint8Array(pieces.reduce((count, piece) => count + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    joined.set(piece, at);
    at += piece.length;
  }
  return joined;
}

/** Reads the bytes of a `.npy` file of version 1 to 3, in either byte order and either axis order. */
export function fromNpy(source: FileBytes, { device }: OnDevice = {}): Tensor {
  return reading("fromNpy", source, (size) => call("fromNpy", size, device) as Tensor);
}

/** The bytes of a `.npy` file. The format has no bfloat16. */
export async function toNpy(x: Tensor): Promise<Uint8Array<ArrayBuffer>> {
  return joinBytes([call("npy_preamble", x) as Uint8Array, await toBytes(x)]);
}

function isCounts(value: unknown): value is number[] {
  return Array.isArray(value) && value.every((item) => Number.isSafeInteger(item) && item >= 0);
}

function parseHeader(json: Uint8Array): TensorRecord[] {
  let entries: [string, unknown][];
  try {
    entries = Object.entries(
      JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(json)) as object,
    );
  } catch (error) {
    throw failure("FileError", `its header is malformed: ${String(error)}`);
  }
  return entries
    .filter(([name]) => name !== "__metadata__")
    .map(([name, entry]) => {
      const { dtype, shape, data_offsets: offsets } = Object(entry) as Record<string, unknown>;
      if (typeof dtype === "string" && isCounts(shape) && isCounts(offsets))
        return [name, dtype, shape, offsets];
      throw failure("FileError", `"${name}" lacks a dtype, a shape or offsets`);
    });
}

/** Reads the bytes of a `.safetensors` file. */
export function fromSafetensors(
  source: FileBytes,
  { device }: OnDevice = {},
): Record<string, Tensor> {
  return reading("fromSafetensors", source, (size) => {
    const records = parseHeader(call("safetensors_header", size) as Uint8Array);
    const tensors = call("fromSafetensors", size, records, device) as Tensor[];
    return Object.fromEntries(records.map(([name], i) => [name, tensors[i]]));
  });
}

/** The bytes of a `.safetensors` file. The format has no complex128. */
export async function toSafetensors(
  tensors: Readonly<Record<string, Tensor>>,
): Promise<Uint8Array<ArrayBuffer>> {
  const records = call(
    "safetensors_records",
    Object.keys(tensors),
    Object.values(tensors),
  ) as TensorRecord[];
  const header = Object.fromEntries(
    records.map(([name, dtype, shape, offsets]) => [name, { dtype, shape, data_offsets: offsets }]),
  );
  const preamble = call("safetensors_preamble", JSON.stringify(header)) as Uint8Array;
  return joinBytes([
    preamble,
    ...(await Promise.all(records.map(([name]) => toBytes(tensors[name])))),
  ]);
}
