/** What differs between a browser and Node. */
interface Platform {
  /** WebGPU's entry point, or why there is none. */
  findGpu(runsUsersKernels: boolean): Promise<GPU | Unsupported>;
  runtime(): string;
  loadWasm(url: URL | string): Promise<BufferSource>;
}

/** A browser's. node.ts replaces these. */
export const platform: Platform = {
  findGpu() {
    const gpu = (globalThis.navigator as Partial<Navigator> | undefined)?.gpu;
    if (gpu) return Promise.resolve(gpu);
    // Outside a browser it is undefined.
    if ((globalThis.isSecureContext as boolean | undefined) === false) {
      return Promise.resolve({
        reason: "insecure-page",
        message: "WebGPU needs a page from HTTPS or localhost",
      });
    }
    return Promise.resolve({
      reason: "no-api",
      message: "this browser has no WebGPU, or it is switched off",
    });
  },

  runtime() {
    return (globalThis.navigator as Partial<Navigator> | undefined)?.userAgent ?? "unknown";
  },

  async loadWasm(url) {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`the server answered ${String(response.status)}`);
    return response.arrayBuffer();
  },
};

export interface Unsupported {
  reason: "no-api" | "insecure-page" | "no-adapter";
  message: string;
}
