import { Handle } from "./handle.js";
import type { Methods } from "./methods.js";
import type { DeviceName, Dtype } from "./types.js";

type Description = [shape: number[], strides: number[], dtype: Dtype, isOnHost: boolean];

// methods.ts adds these to the prototype.
// eslint-disable-next-line @typescript-eslint/no-empty-object-type, @typescript-eslint/no-unsafe-declaration-merging
export interface Tensor extends Methods {}

/**
 * A view of an n-dimensional array on a device. Every function whose first argument is a tensor is
 * also its method. Using a tensor never consumes it.
 */
// eslint-disable-next-line @typescript-eslint/no-unsafe-declaration-merging
export class Tensor extends Handle {
  private description: Description | undefined;

  get shape(): readonly number[] {
    return Object.freeze(this.describe()[0]);
  }

  /** In elements. */
  get strides(): readonly number[] {
    return Object.freeze(this.describe()[1]);
  }

  get dtype(): Dtype {
    return this.describe()[2];
  }

  get device(): DeviceName {
    return this.describe()[3] ? "host" : "gpu";
  }

  get ndim(): number {
    return this.shape.length;
  }

  get size(): number {
    return this.shape.reduce((count, size) => count * size, 1);
  }

  /** A view with all axes reversed. */
  get T(): Tensor {
    return this.core.call("transpose", [this]) as Tensor;
  }

  /** A view with the last two axes swapped. */
  get mT(): Tensor {
    return this.core.call("matrix_transpose", [this]) as Tensor;
  }

  /** The shape and the dtype. `await x.format()` gives the elements. */
  override toString(): string {
    if (this.isDisposed) return "Tensor(disposed)";
    return `Tensor(shape=[${this.shape.join(", ")}], dtype=${this.dtype}, device=${this.device})`;
  }

  /** Otherwise `x + 1` would be a string, and `x > 0` false. */
  [Symbol.toPrimitive](hint: string): string {
    if (hint === "string") return this.toString();
    throw new TypeError("a tensor has no operators; use methods such as add, or await item()");
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }

  private describe(): Description {
    return (this.description ??= this.core.call("describe", [this]) as Description);
  }
}
