import type { Core } from "./core.js";
import { keep } from "./handle.js";
import type { Tensor } from "./tensor.js";

/** The elements of a tensor where they lie, in row-major order. They stay until `pin` is disposed. */
export interface Exposure {
  pin: Tensor;
  /** A buffer's number on the GPU, and an address on the host. */
  place: number;
  offset: number;
  bytes: number;
  /** Rejects if the elements depend on an index out of range. */
  checked: Promise<unknown> | undefined;
}

export function expose(core: Core, x: Tensor): Exposure {
  const [pin, place, offset, bytes, hasChecks] = core.call("expose", [x]) as [
    Tensor,
    number,
    number,
    number,
    boolean,
  ];
  return {
    pin: keep(pin),
    place,
    offset,
    bytes,
    checked: hasChecks ? core.callAsync("check_indices", [pin]) : undefined,
  };
}
