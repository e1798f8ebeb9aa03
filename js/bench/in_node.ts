// Runs one job on Dawn, and prints its figures. The job "suite" answers each line of its input.

import { createInterface } from "node:readline";

import { create, globals } from "webgpu";

import { jobs } from "./jobs.js";
import { type LibraryName, openLibrary } from "./library.js";
import { runCase, type SuiteCase } from "./suite.js";

const [job, name, size] = process.argv.slice(2) as [string, LibraryName, string];

// wgtensor finds Dawn by itself, as it does for its users.
if (name !== "wgtensor") {
  const toggles =
    "disable_workgroup_init,disable_robustness,allow_unsafe_apis,vulkan_enable_f16_on_nvidia";
  const gpu = create([`enable-dawn-features=${toggles}`]);
  Object.assign(globalThis, globals);
  Object.defineProperty(globalThis, "navigator", { value: { gpu, userAgent: "Node" } });
}

// jax-js's einsum calls this, which Node has from version 22.
const iterators = Object.getPrototypeOf(Object.getPrototypeOf([].values())) as { map?: unknown };
iterators.map ??= function (this: Iterable<unknown>, change: (item: unknown) => unknown) {
  return Array.from(this, change);
};

if (job === "suite") {
  const library = await openLibrary(name, true);
  for await (const line of createInterface({ input: process.stdin })) {
    const one = JSON.parse(line) as SuiteCase;
    const answer = await runCase(library, one).catch((error: unknown) => ({
      failure: String(error),
    }));
    console.log(JSON.stringify(answer));
  }
} else {
  console.log(JSON.stringify(await jobs[job as keyof typeof jobs](name, Number(size))));
}
// A peer keeps the process alive.
process.exit();
