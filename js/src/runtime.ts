import { Core } from "./core.js";
import { failure } from "./errors.js";
import { Executor } from "./executor.js";
import { matrixShapes, wantedFeatures } from "./features.js";
import { platform, type Unsupported } from "./platform.js";
import { type AdapterInfo, describeAdapter, findAdapter } from "./support.js";
import type { Tensor } from "./tensor.js";
import type { DeviceName } from "./types.js";

export interface InitOptions {
  /** A `GPUDevice` to share, "gpu" to fail where there is none, or "host". */
  device?: GPUDevice | DeviceName;
  powerPreference?: GPUPowerPreference;
  /** The most bytes that tensors may hold. By default it is twice the largest buffer, up to 2 GiB. */
  memoryBudget?: number;
  /** Whether to load the larger module, which adds `nn`, gradients and `compile`. */
  models?: boolean;
  /** As `models`, and allows `kernel`. In Node that turns on bounds checks, which slow down products. */
  kernels?: boolean;
  /** Where wgtensor.wasm or wgtensor-models.wasm is, if it is not beside the script. */
  wasmUrl?: URL | string;
}

export type Runtime =
  | { device: "gpu"; gpuDevice: GPUDevice; adapter: AdapterInfo }
  | {
      device: "host";
      /** Why WebGPU is not used. Nothing if the host was asked for. */
      fallback?: Unsupported;
    };

const maxDefaultBudget = 2 ** 31;

interface Session {
  core: Core;
  runtime: Runtime;
  ownsDevice: boolean;
  allowsKernels: boolean;
}

let session: Session | undefined;
let opening: Promise<Session> | undefined;

async function compile(url: URL | string): Promise<WebAssembly.Module> {
  try {
    return await WebAssembly.compile(await platform.loadWasm(url));
  } catch (error) {
    throw failure(
      "FileError",
      `init: cannot load ${String(url)} (${String(error)}); serve that file, or pass wasmUrl`,
      error,
    );
  }
}

interface Choice {
  runtime: Runtime;
  /** In Node, a device's own description of its adapter lacks the matrices. */
  info?: GPUAdapterInfo;
}

function onGpu(gpuDevice: GPUDevice, info = gpuDevice.adapterInfo): Choice {
  return { runtime: { device: "gpu", gpuDevice, adapter: describeAdapter(info, gpuDevice) }, info };
}

async function chooseDevice({ device, powerPreference, kernels }: InitOptions): Promise<Choice> {
  if (typeof device === "object") return onGpu(device);
  if (device === "host") return { runtime: { device } };
  if (device !== undefined && (device as string) !== "gpu") {
    throw failure(
      "ValueError",
      `init: the device is "gpu", "host" or a GPUDevice, not "${device}"`,
    );
  }
  let found = await findAdapter(powerPreference, kernels);
  if (!("reason" in found)) {
    try {
      const requiredLimits = describeAdapter(found.info, found).limits;
      return onGpu(
        await found.requestDevice({ requiredLimits, requiredFeatures: wantedFeatures(found) }),
        found.info,
      );
    } catch (error) {
      found = { reason: "no-adapter", message: `the adapter did not open: ${String(error)}` };
    }
  }
  if (device === "gpu") throw failure("DeviceError", `init: ${found.message}`);
  console.warn(`wgtensor: ${found.message}; running on the host, which is slow`);
  return { runtime: { device: "host", fallback: found } };
}

/** Returns the default memory budget. */
async function openGpu(
  core: Core,
  device: GPUDevice,
  { name, limits }: AdapterInfo,
  info = device.adapterInfo,
): Promise<number> {
  const threads = Math.min(
    limits.maxComputeInvocationsPerWorkgroup,
    limits.maxComputeWorkgroupSizeX,
  );
  if (threads < 256)
    throw failure(
      "DeviceError",
      `init: kernels need workgroups of 256 threads, and this device allows ${String(threads)}`,
    );
  core.call("open_gpu", [
    name,
    [
      limits.maxBufferSize,
      limits.maxStorageBufferBindingSize,
      limits.maxStorageBuffersPerShaderStage,
      limits.maxComputeWorkgroupStorageSize,
      threads,
      limits.maxComputeWorkgroupsPerDimension,
    ],
    device.features.has("timestamp-query"),
    await matrixShapes(device, info, core.call("matrix_probe", []) as string),
  ]);
  return Math.min(2 * limits.maxBufferSize, maxDefaultBudget);
}

function close({ core, runtime, ownsDevice }: Session): void {
  core.close();
  core.executor?.close();
  if (ownsDevice && runtime.device === "gpu") runtime.gpuDevice.destroy();
}

/** Each URL is written out, so that bundlers find the file. */
function moduleUrl({ models, kernels }: InitOptions): URL {
  return models === true || kernels
    ? new URL("wgtensor-models.wasm", import.meta.url)
    : new URL("wgtensor.wasm", import.meta.url);
}

async function open(options: InitOptions): Promise<Session> {
  const [module, { runtime, info }] = await Promise.all([
    compile(options.wasmUrl ?? moduleUrl(options)),
    chooseDevice(options),
  ]);
  const core = await Core.start(
    module,
    runtime.device === "gpu" ? new Executor(runtime.gpuDevice) : undefined,
  );
  const opened = {
    core,
    runtime,
    ownsDevice: typeof options.device !== "object",
    allowsKernels: options.kernels === true,
  };
  try {
    if (runtime.device === "host")
      core.call("open_host", [runtime.fallback?.message ?? "init chose the host"]);
    const budget =
      runtime.device === "gpu"
        ? await openGpu(core, runtime.gpuDevice, runtime.adapter, info)
        : maxDefaultBudget;
    core.call("set_memory_budget", [options.memoryBudget ?? budget]);
  } catch (error) {
    close(opened);
    throw error;
  }
  return opened;
}

/**
 * Loads the core and opens the best GPU. With no WebGPU it uses the host, and says why in its result
 * and on the console. A later call without options gives the same result.
 */
export async function init(options?: InitOptions): Promise<Runtime> {
  if (opening && options)
    throw failure(
      "ValueError",
      "init: it has run already; call shutdown() before giving other options",
    );
  const attempt = (opening ??= open(options ?? {}));
  try {
    const opened = await attempt;
    if (opening === attempt) return (session = opened).runtime;
    close(opened);
  } catch (error) {
    if (opening === attempt) opening = undefined;
    throw error;
  }
  throw failure("DeviceError", "init: shutdown() was called before it finished");
}

/** Frees every tensor, buffer and pipeline, and the device unless it is shared. `init` can follow. */
export function shutdown(): void {
  if (session) close(session);
  session = opening = undefined;
}

export function currentCore(): Core {
  if (session) return session.core;
  throw failure("DeviceError", "wgtensor is not running; await init() first");
}

export function requireKernels(): void {
  if (session?.allowsKernels === false)
    throw failure("ValueError", "kernel: it needs init({ kernels: true })");
}

/** Calls a function of the core. */
export function call(name: string, ...values: unknown[]): unknown {
  return currentCore().call(name, values);
}

/** Calls one that gives a tensor. */
export function record(name: string, ...values: unknown[]): Tensor {
  return currentCore().call(name, values) as Tensor;
}

export async function callAsync(name: string, ...values: unknown[]): Promise<unknown> {
  return currentCore().callAsync(name, values);
}
