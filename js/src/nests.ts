// Tensors in nests of lists and plain objects. Anything else in a nest is a constant.

import { failure } from "./errors.js";
import { Tensor } from "./tensor.js";

const hole = Symbol("tensor");

/** A nest with holes in place of its tensors. */
export interface Structure {
  holes: unknown;
}

function isBranch(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  return (
    Array.isArray(value) ||
    [Object.prototype, null].includes(Object.getPrototypeOf(value) as object | null)
  );
}

function mapLeaves(nest: unknown, change: (leaf: unknown) => unknown): unknown {
  if (!isBranch(nest)) return change(nest);
  if (Array.isArray(nest)) return nest.map((part) => mapLeaves(part, change));
  return Object.fromEntries(
    Object.entries(nest).map(([key, part]) => [key, mapLeaves(part, change)]),
  );
}

export function flatten(nest: unknown): [Tensor[], Structure] {
  const tensors: Tensor[] = [];
  const holes = mapLeaves(nest, (leaf) => {
    if (leaf instanceof Promise)
      throw failure("DtypeError", "a promise cannot pass through grad, vjp or compile");
    if (!(leaf instanceof Tensor)) return leaf;
    tensors.push(leaf);
    return hole;
  });
  return [tensors, { holes }];
}

export function rebuild({ holes }: Structure, tensors: readonly Tensor[]): unknown {
  let next = 0;
  return mapLeaves(holes, (leaf) => (leaf === hole ? tensors[next++] : leaf));
}

/** As `rebuild`, but a plain number does not pass for its own gradient. */
export function rebuildGradients({ holes }: Structure, tensors: readonly Tensor[]): unknown {
  const only = mapLeaves(holes, (leaf) => (typeof leaf === "number" ? undefined : leaf));
  return rebuild({ holes: only }, tensors);
}

/** The tensors of a nest that has this structure, whatever the order of its keys. */
export function tensorsLike(caller: string, { holes }: Structure, nest: unknown): Tensor[] {
  if (holes === hole && nest instanceof Tensor) return [nest];
  if (holes !== hole && !isBranch(holes)) return [];
  if (
    !isBranch(holes) ||
    !isBranch(nest) ||
    Object.keys(holes).length !== Object.keys(nest).length
  ) {
    throw failure("ValueError", `${caller}: the tensors are not nested as expected`);
  }
  return Object.entries(holes).flatMap(([key, part]) =>
    tensorsLike(caller, { holes: part }, nest[key]),
  );
}

/** Equal for nests of the same form and constants, whose tensors have the same shapes and dtypes. */
export function signatureOf(nest: unknown): string {
  return JSON.stringify(
    mapLeaves(nest, (leaf) => {
      if (leaf instanceof Tensor) return leaf.toString();
      if (Object(leaf) === leaf || typeof leaf === "symbol") {
        throw failure(
          "DtypeError",
          "compile: an argument must be a tensor, a plain value, or a list or plain object of those",
        );
      }
      return `${typeof leaf} ${Object.is(leaf, -0) ? "-0" : String(leaf)}`;
    }),
  );
}
