// When work runs, and what it costs.

import { handlesIn, requireSynchronous } from "./handle.js";
import { call, callAsync, currentCore } from "./runtime.js";
import { Tensor } from "./tensor.js";
import type { DeviceName, Dims, Dtype } from "./types.js";

/** Queues the work that these tensors, in any nest, wait for and keeps the results, without waiting. */
export function evaluate(...tensors: object[]): void {
  call(
    "evaluate",
    [...handlesIn(tensors)].filter((handle) => handle instanceof Tensor),
  );
}

/** Evaluates, and settles once all evaluated work is in the `GPUDevice`'s queue. */
export async function flush(...tensors: object[]): Promise<void> {
  evaluate(...tensors);
  call("submit");
  await currentCore().executor?.flush();
}

/** Settles once all evaluated work is done. */
export async function synchronize(): Promise<void> {
  call("submit");
  await currentCore().executor?.synchronize();
}

export interface Counters {
  /** Held by tensors. */
  liveBytes: number;
  /** Free, and kept for reuse. */
  pooledBytes: number;
  /** The most live bytes since the caches were last released. */
  peakBytes: number;
  dispatches: number;
  submits: number;
  compiles: number;
  plans: number;
}

/** A device's memory, and the work that it has done. */
export function memory(device?: DeviceName): Counters {
  const [liveBytes, pooledBytes, peakBytes, dispatches, submits, compiles, plans] = call(
    "counters",
    device,
  ) as number[];
  return { liveBytes, pooledBytes, peakBytes, dispatches, submits, compiles, plans };
}

/** From now on, work that would take the live bytes past this throws. */
export function setMemoryBudget(bytes: number, device?: DeviceName): void {
  call("set_memory_budget", bytes, device);
}

/** Frees pooled buffers, plans and pipelines. Tensors keep their values. */
export function releaseCaches(): void {
  call("release_caches");
  currentCore().executor?.releaseCaches();
}

/** Seconds for one operation, once its kernel is compiled. */
export interface Estimate {
  /** On the host device. */
  host: number;
  /** In a stream of work whose data stays on the device. */
  gpu: number;
  /** With the inputs uploaded and the result read. */
  gpuWithTransfers: number;
}

/** Calibrations take turns, since each would disturb the other. */
let lastEstimate: Promise<unknown> = Promise.resolve();

async function calibrate(operation: string, shape: Dims, dtype: Dtype): Promise<Estimate> {
  call("begin_estimate", operation, shape, dtype);
  for (;;) {
    await synchronize();
    const seconds = call("advance_estimate") as number[] | undefined;
    if (seconds) return { host: seconds[0], gpu: seconds[1], gpuWithTransfers: seconds[2] };
  }
}

/**
 * Predicts times from short runs on this GPU and on the host, which are remembered.
 *
 * `operation` is the name of an elementwise function, or sum, max, softmax, cumulativeSum or sort
 * along the last axis, or transpose. `shape` is that of its inputs; for matmul it is
 * [rows, inner, columns].
 */
export function estimate(
  operation: string,
  shape: Dims,
  dtype: Dtype = "float32",
): Promise<Estimate> {
  const name = operation.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  const run = (): Promise<Estimate> => calibrate(name, shape, dtype);
  return (lastEstimate = lastEstimate.then(run, run));
}

/**
 * Runs a function in exact mode: what it records gives the same bits on every device. The GPU first
 * proves itself, once. The mode ends when the function returns, so that cannot be async.
 */
export async function exact<Result>(run: () => Result): Promise<Awaited<Result>> {
  requireSynchronous("exact", run, "return the tensors, and await outside");
  await callAsync("prove_exact");
  const outer = call("set_exact", true);
  let result: Result;
  try {
    result = run();
  } finally {
    call("set_exact", outer);
  }
  return await result;
}

export function isExact(): boolean {
  return call("is_exact") as boolean;
}
