import { type Case, inputsFor, manyAddsCase, networkCase, verify } from "./cases.js";
import { addCount, type Library, type LibraryName, openLibrary } from "./library.js";

const batches = 5;
const batchMilliseconds = 20;
const warmUpMilliseconds = 300;

export function median(numbers: number[]): number {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

export function programOf(
  library: Library,
  { program, parameters = [] }: Pick<Case, "program" | "parameters">,
): (...inputs: unknown[]) => unknown {
  const found = library.programs(parameters)[program];
  if (found) return found;
  throw new Error(`no ${program}`);
}

/** Uploads a case's inputs, checks one result, and gives `use` a way to compute more. */
async function withCase<Result>(
  library: Library,
  one: Case,
  use: (run: () => unknown) => Promise<Result> | Result,
): Promise<Result> {
  const elements = inputsFor(one);
  const inputs = elements.map((input, i) => library.upload(input, one.shapes[i]));
  const program = programOf(library, one);
  try {
    const first = program(...inputs);
    verify(one, elements, await library.read(first));
    library.dispose(first);
    return await use(() => program(...inputs));
  } finally {
    for (const input of inputs) library.dispose(input);
  }
}

/** The median over batches that queue many calls and wait once: to queue each, or in all. */
export async function timeCalls(
  library: Library,
  call: () => Promise<unknown> | undefined,
  part: "queued" | "finished" = "finished",
): Promise<number> {
  async function timeBatch(calls: number): Promise<Record<typeof part, number>> {
    const start = performance.now();
    for (let i = 0; i < calls; i++) {
      const calling = call();
      if (calling) await calling;
    }
    const queued = performance.now() - start;
    await library.finish();
    return { queued, finished: performance.now() - start };
  }

  await timeBatch(1);
  let calls = 1;
  for (let spent = 0; spent < warmUpMilliseconds;) {
    // A browser's clock is coarse.
    const time = Math.max((await timeBatch(calls)).finished, 0.1);
    spent += time;
    calls = Math.ceil((calls * batchMilliseconds) / time);
  }
  const times = [];
  while (times.length < batches) times.push((await timeBatch(calls))[part] / calls);
  return median(times);
}

/** A call that computes a result and lets it go. */
export function launching(
  library: Library,
  run: () => unknown,
): () => Promise<unknown> | undefined {
  return () => {
    const result = run();
    const launched = library.launch(result);
    library.dispose(result);
    return launched;
  };
}

/** The milliseconds of one call. Rejects if its result is wrong. */
export function timeCase(library: Library, one: Case): Promise<number> {
  return withCase(library, one, (run) => timeCalls(library, launching(library, run)));
}

/** The microseconds that one small operation takes to record, plan and launch. */
export async function hostCost(library: Library): Promise<number> {
  const milliseconds = await withCase(library, manyAddsCase, (run) =>
    timeCalls(library, launching(library, run), "queued"),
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
  const result = await library.read(programOf(library, one)(x, w1, b1, w2));
  const elapsed = performance.now() - start;
  verify(one, elements, result);
  return elapsed;
}
