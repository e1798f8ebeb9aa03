// Runs one job on Dawn, and prints its figures. Every library gets the same options.

import { create, globals } from "webgpu";

import { jobs } from "./jobs.js";
import type { LibraryName } from "./library.js";

const gpu = create(["enable-dawn-features=disable_workgroup_init,disable_robustness"]);
Object.assign(globalThis, globals);
Object.defineProperty(globalThis, "navigator", { value: { gpu, userAgent: "Node" } });

const [job, name, size] = process.argv.slice(2);
console.log(
  JSON.stringify(await jobs[job as keyof typeof jobs](name as LibraryName, Number(size))),
);
// A peer keeps the process alive.
process.exit();
