import { type Case, inputsFor, manyAddsCase, networkCase, verify } from "./cases.js";
import { addCount, type Library, type LibraryName, openLibrary } from "./library.js";

const batchMilliseconds = 50;
const batches = 5;
const warmUpMilliseconds = 500;

export function median(numbers: number[]): number {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

/** Uploads a case's inputs, checks one result, and gives `use` a way to compute more. */
async function withCase<Result>(
  library: Library,
  one: Case,
  use: (run: () => unknown) => Promise<Result> | Result,
): Promise<Result> {
  const elements = inputsFor(one);
  const inputs = elements.map((input, i) => library.upload(input, one.shapes[i]));
  const program = library.programs[one.program] as (...inputs: unknown[]) => unknown;
  try {
    const first = program(...inputs);
    verify(one, elements, await library.read(first));
    library.dispose(first);
    return await use(() => program(...inputs));
  } finally {
    for (const input of inputs) library.dispose(input);
  }
}

/** Queues many calls and waits once. Gives the milliseconds for each: to queue it, and in all. */
async function timeBatch(
  library: Library,
  run: () => unknown,
  calls: number,
): Promise<{ queued: number; finished: number }> {
  const start = performance.now();
  for (let i = 0; i < calls; i++) {
    const result = run();
    const launching = library.launch(result);
    if (launching) await launching;
    library.dispose(result);
  }
  const queued = (performance.now() - start) / calls;
  await library.finish();
  return { queued, finished: (performance.now() - start) / calls };
}

async function timeBatches(
  library: Library,
  run: () => unknown,
  part: "queued" | "finished",
): Promise<number> {
  // A GPU lowers its clocks while a result is checked.
  const warmAt = performance.now() + warmUpMilliseconds;
  let calls = 1;
  await timeBatch(library, run, calls);
  while ((await timeBatch(library, run, calls)).finished * calls < batchMilliseconds) calls *= 2;
  while (performance.now() < warmAt) await timeBatch(library, run, calls);
  const times = [];
  while (times.length < batches) times.push((await timeBatch(library, run, calls))[part]);
  return median(times);
}

/** The milliseconds of one call. Rejects if its result is wrong. */
export function timeCase(library: Library, one: Case): Promise<number> {
  return withCase(library, one, (run) => timeBatches(library, run, "finished"));
}

/** The microseconds that one small operation takes to record, plan and launch. */
export async function hostCost(library: Library): Promise<number> {
  const milliseconds = await withCase(library, manyAddsCase, (run) =>
    timeBatches(library, run, "queued"),
  );
  return (milliseconds * 1000) / addCount;
}

/** The pipelines that the small network compiles for other batch sizes, after one of 32. */
export async function recompiles(library: Library): Promise<number> {
  await withCase(library, networkCase(32), () => undefined);
  const { device } = library;
  const create = device.createShaderModule.bind(device);
  let count = 0;
  device.createShaderModule = (descriptor) => {
    count++;
    return create(descriptor);
  };
  for (const batch of [31, 7, 1, 50, 128])
    await withCase(library, networkCase(batch), () => undefined);
  device.createShaderModule = create;
  return count;
}

/** The milliseconds from the import to the small network's first result. Run it on a new page. */
export async function firstResult(name: LibraryName): Promise<number> {
  const one = networkCase(32);
  const elements = inputsFor(one);
  const start = performance.now();
  const library = await openLibrary(name);
  const [x, w1, b1, w2] = elements.map((input, i) => library.upload(input, one.shapes[i]));
  const result = await library.read(library.programs.network(x, w1, b1, w2));
  const elapsed = performance.now() - start;
  verify(one, elements, result);
  return elapsed;
}
