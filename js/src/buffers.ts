// Sharing GPU memory with the caller, with no copy.

import type { Core } from "./core.js";
import { failure } from "./errors.js";
import type { Executor } from "./executor.js";
import { type Exposure, expose } from "./exposure.js";
import { Usage } from "./flags.js";
import { disposeSymbol, scope } from "./handle.js";
import { currentCore, record } from "./runtime.js";
import type { Tensor } from "./tensor.js";
import type { Dims, Dtype } from "./types.js";

function executorOf(core: Core, caller: string): Executor {
  if (core.executor) return core.executor;
  throw failure("DeviceError", `${caller}: wgtensor is running on the host, which has no buffers`);
}

/**
 * A tensor that reads the start of a storage buffer of the same `GPUDevice`, and never writes to it.
 *
 * Work reads the buffer when it runs, not when it is recorded. So before you change or destroy the
 * buffer, call `await flush(...results)` with the results that you still need.
 */
export function fromBuffer(buffer: GPUBuffer, shape: Dims, dtype: Dtype = "float32"): Tensor {
  const core = currentCore();
  const executor = executorOf(core, "fromBuffer");
  if ((buffer.usage & Usage.Storage) === 0 || buffer.mapState !== "unmapped") {
    throw failure(
      "ValueError",
      "fromBuffer: it needs a GPUBuffer that has the usage STORAGE and is not mapped",
    );
  }
  const [x, id] = core.call("adopt", [shape, dtype, buffer.size]) as [Tensor, number | undefined];
  if (id !== undefined) executor.shareBuffer(id, buffer);
  return x;
}

/** Whoever forgot a loan may still hold its buffer, so that must never be used again. */
const forgottenLoans = new FinalizationRegistry<() => void>((giveUp) => {
  giveUp();
});

function giveUpLater(core: Core, { pin, place }: Exposure, buffer: GPUBuffer): () => void {
  return () => {
    if (pin.isDisposed) return;
    core.call("give_up", [pin]);
    core.executor?.shareBuffer(place, buffer);
    pin.dispose();
  };
}

/** A buffer that holds a tensor's elements from its start, until this is disposed. Only read it. */
export class BufferLoan {
  /** The bytes of the elements. The buffer may have more. */
  readonly byteLength: number;
  private readonly pin: Tensor;

  /** @internal */
  constructor(
    readonly buffer: GPUBuffer,
    exposure: Exposure,
  ) {
    this.byteLength = exposure.bytes;
    this.pin = exposure.pin;
    forgottenLoans.register(this, giveUpLater(this.pin.core, exposure, buffer), this);
  }

  /** Call it once the work that reads the buffer is submitted. It need not have finished. */
  dispose(): void {
    forgottenLoans.unregister(this);
    this.pin.dispose();
  }

  [disposeSymbol](): void {
    this.dispose();
  }
}

/**
 * Lends the buffer behind a tensor, as storage, vertices, indices, uniforms or indirect arguments.
 * It settles once the work is in the device's queue, without waiting for the GPU. A view is copied.
 */
export async function toBuffer(x: Tensor): Promise<BufferLoan> {
  const core = currentCore();
  const executor = executorOf(core, "toBuffer");
  if (x.device === "host" || x.size === 0)
    throw failure("ValueError", `toBuffer: ${x.toString()} has no buffer`);
  const exposure = scope(() => expose(core, record("copy", x)));
  try {
    const [buffer] = await Promise.all([executor.bufferOf(exposure.place), exposure.checked]);
    return new BufferLoan(buffer, exposure);
  } catch (error) {
    exposure.pin.dispose();
    throw error;
  }
}
