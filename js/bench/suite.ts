// Runs the cases of `wgtensor bench --json`, as tools/bench/runner.py does in Python.

import type { Library } from "./library.js";
import { launching, programOf, timeCalls } from "./measure.js";

interface Input {
  shape: number[];
  dtype: string;
  limit: number;
}

export interface SuiteCase {
  program: string;
  parameters: number[];
  inputs: Input[];
  positions: number[];
}

/** The numbers of `make_input` in tools/bench/measure.cpp. A float32 holds each exactly. */
function elementsOf({ shape, dtype, limit }: Input, index: number): Float32Array<ArrayBuffer> {
  const elements = new Float32Array(shape.reduce((count, size) => count * size));
  const isFloat = dtype.includes("float");
  for (let i = 0; i < elements.length; i++) {
    const mixed = Math.imul(i + 1009 * index, 2654435761);
    const bits = Math.imul(mixed ^ (mixed >>> 15), 2246822519) >>> 8;
    elements[i] = isFloat ? bits / 2 ** 23 - 1 : bits % limit;
  }
  return elements;
}

export async function runCase(
  library: Library,
  one: SuiteCase,
): Promise<{ milliseconds: number; samples: number[] }> {
  const held: unknown[] = [];
  const hold = (x: unknown): unknown => (held.push(x), x);
  // The library's own layout is not timed.
  const arranged = (x: unknown, place: number): unknown => {
    const parameters = library.layouts?.[one.program]?.[place];
    return parameters ? hold(programOf(library, { program: "permute", parameters })(x)) : x;
  };
  try {
    const elements = one.inputs.map(elementsOf);
    const upload = (i: number): unknown =>
      library.upload(elements[i], one.inputs[i].shape, one.inputs[i].dtype);
    const inputs = elements.map((_, i) => arranged(hold(upload(i)), i));
    const program = one.program.endsWith("load") ? () => upload(0) : programOf(library, one);
    const run = (): unknown => program(...inputs);
    const result = await library.read(arranged(hold(run()), inputs.length));
    const call =
      one.program === "download"
        ? () => library.readInto?.(inputs[0], elements[0]) ?? library.read(inputs[0])
        : launching(library, run);
    return {
      milliseconds: await timeCalls(library, call),
      samples: one.positions.map((at) => result[at]),
    };
  } finally {
    for (const x of held) library.dispose(x);
  }
}
