// The entry point in Node, where WebGPU is Dawn.

import { readFile } from "node:fs/promises";

import { platform, type Unsupported } from "./platform.js";

export * from "./index.js";

/** By whether it checks bounds. Dawn stops working when its instance is collected. */
const dawns = new Map<boolean, Promise<GPU | Unsupported>>();

/** The library's kernels stay in bounds, and fill the workgroup memory that they read. */
async function loadDawn(runsUsersKernels: boolean): Promise<GPU | Unsupported> {
  const forMatrices = "allow_unsafe_apis,vulkan_enable_f16_on_nvidia";
  const unchecked = runsUsersKernels ? "" : ",disable_workgroup_init,disable_robustness";
  try {
    return (await import("webgpu")).create([
      `enable-dawn-features=${forMatrices}${unchecked}`,
      "disable-dawn-features=timestamp_quantization",
    ]);
  } catch (error) {
    return { reason: "no-api", message: `the webgpu package did not load: ${String(error)}` };
  }
}

// Deno and Bun take this entry point too, and may have WebGPU of their own.
if (!(globalThis.navigator as Partial<Navigator> | undefined)?.gpu) {
  platform.findGpu = (runsUsersKernels) => {
    const dawn = dawns.get(runsUsersKernels) ?? loadDawn(runsUsersKernels);
    dawns.set(runsUsersKernels, dawn);
    return dawn;
  };
}
platform.runtime = () => `Node ${process.versions.node} (${process.platform})`;
platform.loadWasm = (url) => readFile(url);
