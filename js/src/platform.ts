/** What differs between a browser and Node. node.ts replaces these. */
export const platform = {
  /** WebGPU's entry point, or why there is none. */
  findGpu(): Promise<GPU | Unsupported> {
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

  runtime(): string {
    return (globalThis.navigator as Partial<Navigator> | undefined)?.userAgent ?? "unknown";
  },

  async loadWasm(url: URL | string): Promise<BufferSource> {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`the server answered ${String(response.status)}`);
    return response.arrayBuffer();
  },
};

export interface Unsupported {
  reason: "no-api" | "insecure-page" | "no-adapter";
  message: string;
}
