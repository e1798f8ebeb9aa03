import type { Core } from "./core.js";
import { failure } from "./errors.js";

// Older browsers lack it, and compilers that lower `using` look for this symbol in its place.
export const disposeSymbol: typeof Symbol.dispose =
  (Symbol as Partial<SymbolConstructor>).dispose ?? (Symbol.for("Symbol.dispose") as never);

/**
 * The handles made since the last microtask. Most are disposed by then, and so never pay for a
 * finalizer. A scope owns those from its start on.
 */
const young: Handle[] = [];
let scopeStart = 0;
let sweepAt = 0;
let isHandoverQueued = false;

/** Drops the disposed handles of the innermost scope. */
function sweep(): void {
  let count = scopeStart;
  for (let i = scopeStart; i < young.length; i++) {
    const handle = young[i];
    if (handle.address !== 0) young[count++] = handle;
  }
  young.length = count;
  sweepAt = 2 * count + 1024;
}

function handOverToCollector(): void {
  isHandoverQueued = false;
  for (const handle of young.splice(0)) {
    if (handle.address === 0) continue;
    handle.core.forgotten.register(handle, handle.address, handle);
    handle.isRegistered = true;
  }
}

/** Owns an array of the core, or with a negative address another of its objects. */
export class Handle {
  /** @internal */ readonly core: Core;
  /** @internal */ address: number;
  /** @internal */ isRegistered = false;
  /** @internal */ isKept = false;

  /** @internal */
  constructor(core: Core, address: number) {
    this.core = core;
    this.address = address;
    if (young.push(this) > sweepAt) sweep();
    if (!isHandoverQueued) queueMicrotask(handOverToCollector);
    isHandoverQueued = true;
  }

  get isDisposed(): boolean {
    return this.address === 0 || this.core.isClosed;
  }

  /** Lets go of the memory now. Views and results that need it keep it. A second call does nothing. */
  dispose(): void {
    if (this.address === 0) return;
    if (this.isRegistered) this.core.forgotten.unregister(this);
    this.core.dispose(this.address);
    this.address = 0;
  }

  [disposeSymbol](): void {
    this.dispose();
  }
}

export function handlesIn(
  value: unknown,
  found = new Set<Handle>(),
  seen = new Set<object>(),
): Set<Handle> {
  if (value instanceof Handle) return found.add(value);
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return found;
  if (seen.has(value)) return found;
  seen.add(value);
  const parts =
    value instanceof Map || value instanceof Set ? value.values() : Object.values(value);
  for (const part of parts) handlesIn(part, found, seen);
  return found;
}

/** Refuses a callback whose later parts would run after the call that it is given to has ended. */
export function requireSynchronous(caller: string, run: () => unknown, remedy: string): void {
  if (run.constructor.name !== "AsyncFunction") return;
  throw failure("ValueError", `${caller}: it cannot span an await; ${remedy}`);
}

/**
 * Runs a function, and then disposes every tensor that it made, but for those that it returns, in
 * any nest of lists and objects, and those that it passed to `keep`.
 */
export function scope<Result>(run: () => Result): Result {
  requireSynchronous("scope", run, "declare tensors with `using` in an async function");
  const outerStart = scopeStart;
  scopeStart = young.length;
  let survivors: Set<Handle> | undefined;
  try {
    const result = run();
    survivors = handlesIn(result);
    return result;
  } finally {
    for (let i = scopeStart; i < young.length; i++) {
      const handle = young[i];
      if (!handle.isKept && !survivors?.has(handle)) handle.dispose();
    }
    sweep();
    scopeStart = outerStart;
  }
}

/** Exempts a tensor, or all in a nest of lists and objects, from every `scope`. */
export function keep<Tensors>(tensors: Tensors): Tensors {
  for (const handle of handlesIn(tensors)) handle.isKept = true;
  return tensors;
}

/** Disposes all tensors in any nest of lists and objects. */
export function dispose(...tensors: unknown[]): void {
  for (const handle of handlesIn(tensors)) handle.dispose();
}
