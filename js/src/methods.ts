import { toBuffer } from "./buffers.js";
import { tril, triu } from "./creation.js";
import * as elementwise from "./elementwise.js";
import { toNpy } from "./files.js";
import * as indexing from "./indexing.js";
import { dot, matmul, tensordot, vecdot } from "./linalg.js";
import * as manipulation from "./manipulation.js";
import * as reading from "./reading.js";
import * as reduction from "./reduction.js";
import * as sorting from "./sorting.js";
import { Tensor } from "./tensor.js";
import type { DataOf, Dtype } from "./types.js";

type AsMethods<Functions> = {
  [Name in keyof Functions]: Functions[Name] extends (
    first: never,
    ...rest: infer Rest
  ) => infer Result
    ? (...rest: Rest) => Result
    : never;
};

interface Others {
  dot: typeof dot;
  matmul: typeof matmul;
  tensordot: typeof tensordot;
  vecdot: typeof vecdot;
  tril: typeof tril;
  triu: typeof triu;
  toBuffer: typeof toBuffer;
  toNpy: typeof toNpy;
}

export interface Methods
  extends
    AsMethods<typeof elementwise>,
    AsMethods<typeof indexing>,
    AsMethods<typeof manipulation>,
    AsMethods<Omit<typeof reading, "data">>,
    AsMethods<typeof reduction>,
    AsMethods<typeof sorting>,
    AsMethods<Others> {
  /** The elements in row-major order, after any cast to `dtype`. */
  data<Wanted extends Dtype = Dtype>(dtype?: Wanted): Promise<DataOf[Wanted]>;
}

const others: Others = { dot, matmul, tensordot, vecdot, tril, triu, toBuffer, toNpy };

for (const functions of [
  elementwise,
  indexing,
  manipulation,
  reading,
  reduction,
  sorting,
  others,
]) {
  for (const [name, target] of Object.entries(functions) as [
    string,
    (...values: unknown[]) => unknown,
  ][]) {
    Object.defineProperty(Tensor.prototype, name, {
      value(this: Tensor, ...rest: unknown[]) {
        return target(this, ...rest);
      },
    });
  }
}
