import type { Tensor } from "./tensor.js";
import type { Wire } from "./wire.js";

/** A function for the core to call. Whoever passes one should do so inside a `scope`. */
export class Callback {
  constructor(readonly run: (tensors: Tensor[]) => Tensor[]) {}
}

/** The callbacks that the core holds. */
export class Callbacks {
  /** What the latest one threw. It cannot pass through the core. */
  private thrown: [error: unknown] | undefined;
  private readonly held = new Map<number, Callback>();
  private lastId = 0;

  constructor(private readonly wire: Wire) {}

  add(callback: Callback): number {
    this.held.set(++this.lastId, callback);
    return this.lastId;
  }

  drop(id: number): void {
    this.held.delete(id);
  }

  /** Runs one on the tensors in the wire, and leaves its results there. Returns false if it throws. */
  call(id: number): boolean {
    try {
      const given = this.wire.decode() as Tensor[];
      this.wire.encode("a function's result", [this.held.get(id)?.run(given)]);
      return true;
    } catch (error) {
      this.thrown = [error];
      return false;
    }
  }

  /** Call it when the core fails, in case a callback is the cause. */
  rethrow(): void {
    const { thrown } = this;
    this.thrown = undefined;
    if (thrown) throw thrown[0];
  }
}
