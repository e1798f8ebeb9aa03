import { casesOfSize } from "../../bench/cases.js";
import { type Library, type LibraryName, libraryNames, openLibrary } from "../../bench/library.js";
import { hostCost, timeCase } from "../../bench/measure.js";
import { messageOf } from "../text.js";

export interface Trial {
  name: string;
  /** What it runs on, in a few words. */
  detail: string;
  /** Gives milliseconds. */
  measure: (library: Library) => Promise<number>;
}

/** Milliseconds, or why there are none. */
export type Outcome = number | string;

export interface Row {
  trial: Trial;
  outcomes: Map<LibraryName, Outcome>;
}

/** A row for each trial, with no outcomes yet. */
export function rowsOfSize(size: number): Row[] {
  const trials: Trial[] = casesOfSize(size).map((one) => ({
    name: one.name,
    detail: `[${one.shapes[0].join(", ")}]`,
    measure: (library) => timeCase(library, one),
  }));
  trials.push({
    name: "host cost",
    detail: "to queue one operation",
    measure: async (library) => (await hostCost(library)) / 1000,
  });
  return trials.map((trial) => ({ trial, outcomes: new Map() }));
}

const opened: Partial<Record<LibraryName, Promise<Library>>> = {};

/** Fills in the rows. It yields what it will measure next, and stops if the caller does. */
export async function* measureRows(rows: Row[]): AsyncGenerator<string> {
  for (const { trial, outcomes } of rows) {
    for (const name of libraryNames) {
      yield `${trial.name} in ${name}`;
      const library = (opened[name] ??= openLibrary(name));
      outcomes.set(name, await library.then(trial.measure).catch(messageOf));
    }
  }
}
