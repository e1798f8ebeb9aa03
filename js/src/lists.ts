// Between nested lists and flat ones.

import { failure } from "./errors.js";
import type { Nested } from "./types.js";

const maxRank = 32;

export interface FlatList {
  shape: number[];
  items: unknown[];
}

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

export function flatten(nested: unknown): FlatList {
  const shape: number[] = [];
  for (let first = nested; isList(first); first = first[0]) {
    if (shape.push(first.length) > maxRank)
      throw failure("ShapeError", `asarray: the lists nest more than ${String(maxRank)} deep`);
  }
  const items: unknown[] = [];
  function visit(value: unknown, axis: number): void {
    if (isList(value) ? value.length !== shape[axis] : axis < shape.length) {
      throw failure(
        "ShapeError",
        `asarray: the lists are ragged at axis ${String(axis)} of shape [${shape.join(", ")}]`,
      );
    }
    if (!isList(value)) items.push(value);
    else for (let i = 0; i < shape[axis]; i++) visit(value[i], axis + 1);
  }
  visit(nested, 0);
  return { shape, items };
}

export function nest<Item>(
  shape: readonly number[],
  itemAt: (index: number) => Item,
): Nested<Item> {
  let next = 0;
  function build(axis: number): Nested<Item> {
    return axis === shape.length
      ? itemAt(next++)
      : Array.from({ length: shape[axis] }, () => build(axis + 1));
  }
  return build(0);
}
