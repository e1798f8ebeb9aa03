import { Callbacks } from "./callbacks.js";
import { type ErrorName, failure } from "./errors.js";
import type { Executor } from "./executor.js";
import { type Handle, keep } from "./handle.js";
import { importsFor } from "./imports.js";
import { Tensor } from "./tensor.js";
import { Wire } from "./wire.js";

/** See core/calls.cpp. */
enum Outcome {
  Done,
  Waiting,
  Failed,
}

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  start(): Outcome;
  reserve(count: number): number;
  wireLength(): number;
  call(index: number, count: number): Outcome;
  begin(index: number, count: number, writesFirst: boolean): Outcome;
  resume(pending: number): Outcome;
  dispose(address: number): void;
  disposeObject(address: number): void;
  finishRead(done: number, succeeded: boolean): void;
}

function noRoom(cause = ""): Error {
  return failure(
    "MemoryError",
    `${cause || "WebAssembly's memory is full"}; free tensors with \`using\`, dispose() or scope(), ` +
      "since the garbage collector cannot free any inside synchronous code, or raise the limit " +
      "with setMemoryBudget()",
  );
}

/** One instance of the WebAssembly module. */
export class Core {
  /** Frees the arrays of handles that were collected. */
  readonly forgotten = new FinalizationRegistry<number>((address) => {
    this.dispose(address);
  });

  /** The file that the core is reading. */
  offeredFile: Uint8Array | undefined;

  private instance: Exports | undefined;
  private readonly wire = new Wire(this, (address) => new Tensor(this, address));
  readonly callbacks = new Callbacks(this.wire);
  private readonly indices = new Map<string, number>();

  private constructor(readonly executor: Executor | undefined) {}

  static async start(module: WebAssembly.Module, executor: Executor | undefined): Promise<Core> {
    const core = new Core(executor);
    const imports = importsFor(core, () => {
      core.wire.forgetPlace();
    });
    const instance = await WebAssembly.instantiate(module, imports);
    core.instance = instance.exports as unknown as Exports;
    core.instance._initialize();
    const names = core.finish(core.instance.start()) as string[];
    names.forEach((name, index) => core.indices.set(name, index));
    executor?.onExhaustion(() => {
      core.call("release_caches", ["gpu"]);
      return (core.call("counters", ["gpu"]) as number[])[0];
    });
    return core;
  }

  get isClosed(): boolean {
    return this.instance === undefined;
  }

  get exports(): Exports {
    if (this.instance) return this.instance;
    throw failure("DeviceError", "wgtensor was shut down, and its tensors with it");
  }

  close(): void {
    this.instance = undefined;
    this.wire.forgetPlace();
  }

  /** Calls a function of the core that need not read from the device. */
  call(name: string, values: readonly unknown[]): unknown {
    this.wire.encode(name, values);
    const outcome = this.exports.call(this.indexOf(name), values.length);
    if (outcome !== Outcome.Waiting) return this.finish(outcome);
    const asynchronous =
      name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()) + "Async";
    throw failure(
      "ValueError",
      `${name}: here a shape depends on data; await ${asynchronous} instead`,
    );
  }

  /** Calls one that may. It sees its tensors as they are now, but for a first that it writes. */
  async callAsync(name: string, values: readonly unknown[], writesFirst = false): Promise<unknown> {
    this.wire.encode(name, values);
    let outcome = this.exports.begin(this.indexOf(name), values.length, writesFirst);
    while (outcome === Outcome.Waiting) {
      const pending = this.wire.decode() as number;
      await this.executor?.finishReads();
      outcome = this.exports.resume(pending);
    }
    // Whether the call had to wait must not decide whether a scope owns its result.
    return keep(this.finish(outcome));
  }

  dispose(address: number): void {
    if (address > 0) this.instance?.dispose(address);
    else this.instance?.disposeObject(-address);
  }

  addressOf(caller: string, handle: Handle): number {
    if (handle.core !== this)
      throw failure("DeviceError", `${caller}: this tensor is from before a shutdown`);
    if (handle.address !== 0) return handle.address;
    throw failure(
      "ValueError",
      `${caller}: this tensor or object was disposed, by dispose(), \`using\` or a scope()`,
    );
  }

  bytesAt(address: number, count: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.exports.memory.buffer, address, count);
  }

  reserveWire(count: number): Float64Array {
    const address = this.exports.reserve(count);
    if (address === 0) throw noRoom();
    return new Float64Array(this.exports.memory.buffer, address, this.exports.wireLength());
  }

  private indexOf(name: string): number {
    const index = this.indices.get(name);
    if (index !== undefined) return index;
    throw failure(
      "ValueError",
      `${name}: the loaded module lacks it; nn, gradients and compile need init({ models: true })`,
    );
  }

  private finish(outcome: Outcome): unknown {
    const result = this.wire.decode();
    if (outcome === Outcome.Done) return result;
    this.callbacks.rethrow();
    const [name, message] = result as [ErrorName | "NoRoom" | "FailedRead", string];
    if (name === "NoRoom") throw noRoom(message);
    if (name !== "DeviceError" && name !== "FailedRead") throw failure(name, message);
    const readFailure = name === "FailedRead" ? this.executor?.readFailure : undefined;
    throw this.executor?.failure ?? readFailure ?? failure("DeviceError", message);
  }
}
