// The `webgpu` package's own types clash with those that TypeScript has for WebGPU.
export function create(options: string[]): GPU;
