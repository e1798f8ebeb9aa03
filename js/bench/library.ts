/** Those of tools/bench/programs.cpp, and `network`, which is softmax(relu(x @ w1 + b1) @ w2). */
export type Programs<T> = Partial<Record<string, (...inputs: T[]) => T>>;

/** The orders of axes in which a library wants a program's inputs, and then that of its result. */
export type Layouts = Partial<Record<string, number[][]>>;

type Program<T> = NonNullable<Programs<T>[string]>;

/** Each program inside a library's scope or compiler. */
export function wrapped<T>(
  programs: Programs<T>,
  wrap: (run: Program<T>) => Program<T>,
): Programs<T> {
  return Object.fromEntries(
    Object.entries(programs).map(([name, run]) => [name, run && wrap(run)]),
  );
}

export const addCount = 1000;

/** No method consumes its arguments, or leaves anything but its result. */
export interface Library<T = unknown> {
  device: GPUDevice;
  /** As its users would write them. */
  programs(parameters: number[]): Programs<T>;
  layouts?: Layouts;
  /** Throws if it lacks the dtype. */
  upload(elements: Float32Array<ArrayBuffer>, shape: number[], dtype?: string): T;
  /** Makes sure that the result will be computed. A lazy library would drop it otherwise. */
  launch(result: T): Promise<unknown> | undefined;
  /** Waits for all that was launched. */
  finish(): Promise<unknown>;
  read(result: T): Promise<Float32Array>;
  /** If it can read into memory that the caller reuses. */
  readInto?(result: T, target: Float32Array<ArrayBuffer>): Promise<unknown>;
  dispose(result: T): void;
}

export const libraryNames = ["wgtensor", "TensorFlow.js", "jax-js"] as const;
export type LibraryName = (typeof libraryNames)[number];

/** Imports a library and starts it. With `models` it has convolution and attention. */
export async function openLibrary(name: LibraryName, models = false): Promise<Library> {
  const imports = {
    wgtensor: () => import("./libraries/wgtensor.js"),
    "TensorFlow.js": () => import("./libraries/tensorflow.js"),
    "jax-js": () => import("./libraries/jax.js"),
  };
  return (await (await imports[name]()).open(models)) as Library;
}
