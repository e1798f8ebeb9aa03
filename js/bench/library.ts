/** The benchmark's programs, as each library's users would write them. */
export interface Programs<T> {
  add: (a: T, b: T) => T;
  /** tanh(a * b + c) * 0.5 */
  chain: (a: T, b: T, c: T) => T;
  sumRows: (x: T) => T;
  sumAll: (x: T) => T;
  softmax: (x: T) => T;
  transpose: (x: T) => T;
  matmul: (a: T, b: T) => T;
  /** softmax(relu(x @ w1 + b1) @ w2) */
  network: (x: T, w1: T, b1: T, w2: T) => T;
  /** `a` with `b` added to it `addCount` times, one call for each. */
  manyAdds: (a: T, b: T) => T;
}

export const addCount = 1000;

/** No method consumes its arguments, or leaves anything but its result. */
export interface Library<T = unknown> {
  device: GPUDevice;
  programs: Programs<T>;
  upload(elements: Float32Array<ArrayBuffer>, shape: number[]): T;
  /** Makes sure that the result will be computed. A lazy library would drop it otherwise. */
  launch(result: T): Promise<unknown> | undefined;
  /** Waits for all that was launched. */
  finish(): Promise<unknown>;
  read(result: T): Promise<Float32Array>;
  dispose(result: T): void;
}

export const libraryNames = ["wgtensor", "TensorFlow.js", "jax-js"] as const;
export type LibraryName = (typeof libraryNames)[number];

/** Imports a library and starts it. */
export async function openLibrary(name: LibraryName): Promise<Library> {
  const imports = {
    wgtensor: () => import("./libraries/wgtensor.js"),
    "TensorFlow.js": () => import("./libraries/tensorflow.js"),
    "jax-js": () => import("./libraries/jax.js"),
  };
  return (await (await imports[name]()).open()) as Library;
}
