import { failure } from "./errors.js";
import { flatten } from "./lists.js";
import { Tensor } from "./tensor.js";
import type { DeviceName, Nested } from "./types.js";
import { fromList } from "./uploading.js";
import { describe } from "./wire.js";

/** Python's `start:stop:step`, as that text or as an object. */
export type Slice = `${string}:${string}` | { start?: number; stop?: number; step?: number };

export type Indices = Tensor | readonly Nested<number>[];

/** One item between NumPy's brackets. `null` is a new axis, and booleans are a mask. */
export type Selector = number | Slice | null | "..." | Indices | readonly Nested<boolean>[];

function parseSlice(text: string): (number | undefined)[] {
  if (!/^\s*(-?\d+)?\s*(:\s*(-?\d+)?\s*){1,2}$/.test(text)) {
    throw failure("IndexError", `"${text}" is not a slice, such as "1:5" or "::-1"`);
  }
  const parts = text.split(":");
  return [0, 1, 2].map((i) => (parts.at(i)?.trim() ? Number(parts[i]) : undefined));
}

/** A list as a tensor of integers or booleans. The caller's scope frees it. */
export function asIndices(indices: unknown, device: DeviceName): unknown {
  if (!Array.isArray(indices)) return indices;
  const list = flatten(indices);
  const isMask = list.items.length > 0 && list.items.every((item) => typeof item === "boolean");
  if (!isMask && !list.items.every((item) => Number.isInteger(item) || typeof item === "bigint")) {
    throw failure("IndexError", "a list of indices must hold only integers, or only booleans");
  }
  return fromList(list, { dtype: isMask ? "bool" : "int64", device });
}

/** As the core takes them, in which a slice is a list of three. */
export function encodeSelectors(x: Tensor, selectors: readonly Selector[]): unknown[] {
  if (!Array.isArray(selectors))
    throw failure("IndexError", "the selectors must be a list, with an item for each axis");
  return selectors.map((selector: unknown) => {
    if (
      typeof selector === "number" ||
      selector === null ||
      selector === "..." ||
      selector instanceof Tensor
    )
      return selector;
    if (typeof selector === "string") return parseSlice(selector);
    if (Array.isArray(selector)) return asIndices(selector, x.device);
    const { start, stop, step, ...others } = Object(selector) as Record<string, unknown>;
    if (selector?.constructor !== Object || Object.keys(others).length > 0) {
      throw failure(
        "IndexError",
        `${describe(selector)} is not an index; a slice has only start, stop and step`,
      );
    }
    return [start, stop, step];
  });
}
