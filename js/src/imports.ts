import type { Core } from "./core.js";
import { readDispatches } from "./dispatches.js";
import type { Executor } from "./executor.js";

const decoder = new TextDecoder();

/** What core/port.cpp calls. None of it may throw. */
function portImports(core: Core, executor: Executor): WebAssembly.ModuleImports {
  const memory = (): ArrayBuffer => core.exports.memory.buffer;
  return {
    createBuffer: executor.createBuffer.bind(executor),
    destroyBuffer: executor.destroyBuffer.bind(executor),
    destroyPipeline: executor.destroyPipeline.bind(executor),
    destroyBindGroup: executor.destroyBindGroup.bind(executor),
    createPipeline(id: number, wgsl: number, length: number, outputs: number, inputs: number) {
      executor.createPipeline(id, decoder.decode(core.bytesAt(wgsl, length)), outputs, inputs);
    },
    createBindGroup(id: number, ranges: number, count: number) {
      executor.createBindGroup(id, new Float64Array(memory(), ranges, 3 * count).slice());
    },
    submit(dispatches: number, count: number, parameters: number, bytes: number, times: number) {
      executor.submit(
        readDispatches(memory(), dispatches, count),
        core.bytesAt(parameters, bytes),
        times,
      );
    },
    write(id: number, offset: number, source: number, bytes: number) {
      executor.write(id, offset, core.bytesAt(source, bytes));
    },
    read(id: number, offset: number, destination: number, bytes: number, done: number) {
      const receive = (part: Uint8Array, at: number): void => {
        core.bytesAt(destination, bytes).set(part, at);
      };
      executor.read(id, offset, bytes, receive, (error) => {
        if (!core.isClosed) core.exports.finishRead(done, !error);
      });
    },
  };
}

/** What the C library calls: there is a clock, but no environment and no file. */
function systemImports(core: Core): WebAssembly.ModuleImports {
  const view = (): DataView => new DataView(core.exports.memory.buffer);
  return {
    clock_time_get(_clock: number, _precision: bigint, result: number) {
      view().setBigUint64(result, BigInt(Math.round(performance.now() * 1e6)), true);
      return 0;
    },
    environ_sizes_get(count: number, bytes: number) {
      view().setUint32(count, 0);
      view().setUint32(bytes, 0);
      return 0;
    },
  };
}

/** Whatever else the module imports fails, as a system call does that is not supported. */
function orUnsupported(given: WebAssembly.ModuleImports): WebAssembly.ModuleImports {
  const notSupported = 52;
  return new Proxy(given, { get: (known, name: string) => known[name] ?? (() => notSupported) });
}

export function importsFor(core: Core, wireMoved: () => void): WebAssembly.Imports {
  function readFile(offset: number, destination: number, bytes: number): void {
    core.bytesAt(destination, bytes).set(core.offeredFile?.subarray(offset, offset + bytes) ?? []);
  }
  return {
    wgtensor: orUnsupported({
      ...(core.executor && portImports(core, core.executor)),
      readFile,
      parseNumber: (text: number, length: number) =>
        Number(decoder.decode(core.bytesAt(text, length))),
      wireMoved,
      callFunction: (id: number) => core.callbacks.call(id),
      dropFunction: (id: number) => {
        core.callbacks.drop(id);
      },
    }),
    wasi_snapshot_preview1: orUnsupported(systemImports(core)),
    env: orUnsupported({}),
    Math: Math as unknown as WebAssembly.ModuleImports,
  };
}
