import { synchronize } from "./device.js";
import { call, currentCore } from "./runtime.js";

/** One launch of a kernel, by the GPU's own clock. */
export interface KernelTime {
  /** Its family, such as "map" or "matmul". */
  kernel: string;
  /** Those that are fused into it, in order. */
  operations: string;
  /** The indices that it walks, with dense axes merged. */
  shape: number[];
  /** Read and written, each counted once. */
  bytes: number;
  /** Seconds since the profile's first kernel began. */
  start: number;
  seconds: number;
}

export interface Profile {
  kernels: KernelTime[];
  /** Equal launches added up, with the longest total first. */
  table: string;
  /** JSON for chrome://tracing and Perfetto. */
  chromeTrace: string;
}

type Row = [string, string, number[], number, number, number];

/** Times each kernel that the GPU runs until `run` settles. Work that is only recorded does not run. */
export async function profile(run: () => unknown): Promise<Profile> {
  const core = currentCore();
  call("begin_profile");
  try {
    await run();
    await synchronize();
  } catch (error) {
    if (!core.isClosed) call("finish_profile");
    throw error;
  }
  const [table, chromeTrace, ...rows] = call("finish_profile") as [string, string, ...Row[]];
  const kernels = rows.map(([kernel, operations, shape, bytes, start, seconds]) => ({
    kernel,
    operations,
    shape,
    bytes,
    start,
    seconds,
  }));
  return { kernels, table, chromeTrace };
}
