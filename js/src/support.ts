import { platform, type Unsupported } from "./platform.js";

/** The limits that kernels are planned for, in the order of the core's `Limits`. */
export const limitNames = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxComputeWorkgroupStorageSize",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
  "maxComputeWorkgroupsPerDimension",
] as const;

export type Limits = Record<(typeof limitNames)[number], number>;

export interface AdapterInfo {
  /** As much as the browser tells. It may leave the next three empty. */
  name: string;
  vendor: string;
  architecture: string;
  description: string;
  /** Whether it runs on the CPU, slowly. */
  isSoftware: boolean;
  features: string[];
  limits: Limits;
}

export type Support = {
  /** The browser's user agent, or the version of Node. */
  runtime: string;
} & ({ supported: true; adapter: AdapterInfo } | ({ supported: false } & Unsupported));

export function describeAdapter(
  info: GPUAdapterInfo,
  { features, limits }: GPUAdapter | GPUDevice,
): AdapterInfo {
  const { vendor, architecture, device, description, isFallbackAdapter } = info;
  return {
    name:
      [vendor, architecture, device].filter(Boolean).join(" ") || description || "unnamed adapter",
    vendor,
    architecture,
    description,
    isSoftware: isFallbackAdapter,
    features: [...features].sort(),
    limits: Object.fromEntries(limitNames.map((name) => [name, limits[name]])) as Limits,
  };
}

export async function findAdapter(
  powerPreference: GPUPowerPreference = "high-performance",
  runsUsersKernels = false,
): Promise<GPUAdapter | Unsupported> {
  try {
    const gpu = await platform.findGpu(runsUsersKernels);
    if ("reason" in gpu) return gpu;
    const adapter = await gpu.requestAdapter({ powerPreference });
    return (
      adapter ?? {
        reason: "no-adapter",
        message: "WebGPU offers no adapter; the GPU or its driver may be blocked",
      }
    );
  } catch (error) {
    return { reason: "no-adapter", message: `asking for an adapter failed: ${String(error)}` };
  }
}

/** Says whether WebGPU can be used here, and if not, why. It never rejects, and needs no `init`. */
export async function checkSupport(): Promise<Support> {
  const runtime = platform.runtime();
  const found = await findAdapter();
  if ("reason" in found) return { runtime, supported: false, ...found };
  return { runtime, supported: true, adapter: describeAdapter(found.info, found) };
}
