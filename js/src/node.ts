// The entry point in Node, where WebGPU is Dawn.

import { readFile } from "node:fs/promises";

import { platform, type Unsupported } from "./platform.js";

export * from "./index.js";

/** Kernels fill the workgroup memory that they read. Bounds checks stay on for users' kernels. */
const dawnOptions = ["enable-dawn-features=disable_workgroup_init"];

/** Dawn stops working when this is collected. */
let dawn: Promise<GPU | Unsupported> | undefined;

async function loadDawn(): Promise<GPU | Unsupported> {
  try {
    return (await import("webgpu")).create(dawnOptions);
  } catch (error) {
    return { reason: "no-api", message: `the webgpu package did not load: ${String(error)}` };
  }
}

// Deno and Bun take this entry point too, and may have WebGPU of their own.
if (!(globalThis.navigator as Partial<Navigator> | undefined)?.gpu) {
  platform.findGpu = () => (dawn ??= loadDawn());
}
platform.runtime = () => `Node ${process.versions.node} (${process.platform})`;
platform.loadWasm = (url) => readFile(url);
