import { casesOfSize } from "./cases.js";
import { type LibraryName, openLibrary } from "./library.js";
import { firstResult, hostCost, recompiles, timeCase } from "./measure.js";

export type Figures = Record<string, number | string>;

/** What one fresh page or process measures. A figure that fails is its error's text. */
export const jobs = {
  async start(name: LibraryName): Promise<Figures> {
    return { "import to first result, ms": await firstResult(name) };
  },

  async cases(name: LibraryName, size: number): Promise<Figures> {
    const library = await openLibrary(name);
    const figures: Figures = {
      "recompiles for new batch sizes": await recompiles(library),
      "host cost of an operation, µs": await hostCost(library),
    };
    for (const one of casesOfSize(size))
      figures[`${one.name}, ms`] = await timeCase(library, one).catch(String);
    return figures;
  },
};
