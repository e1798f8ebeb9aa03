// Runs wgtensor and its peers side by side, each job in a new browser or process.
//
//   node tools/bench.js [--node] [--size N] [--starts N]

import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";

import { bundleBench, site } from "./bundle_bench.js";
import { inChromium } from "./chromium.js";
import { serve } from "./serve.js";

const { values: options } = parseArgs({
  options: {
    node: { type: "boolean", default: false },
    size: { type: "string", default: "512" },
    starts: { type: "string", default: "9" },
  },
});
const root = fileURLToPath(new URL("..", import.meta.url));
const libraries = ["wgtensor", "TensorFlow.js", "jax-js"];

await bundleBench(options.node);

/** @type {(job: string, name: string) => Promise<Record<string, number | string>>} */
async function run(job, name) {
  if (options.node) {
    const output = execFileSync(process.execPath, [
      join(site, "in_node.mjs"),
      job,
      name,
      options.size,
    ]);
    return JSON.parse(String(output));
  }
  return serve(site, (url) =>
    inChromium(url, async (page) => {
      // The browser's own start must not count.
      await page.waitForTimeout(1000);
      return page.evaluate(
        `import("/jobs.mjs").then(({ jobs }) => jobs.${job}("${name}", ${Number(options.size)}))`,
      );
    }),
  );
}

/** @type {Record<string, Record<string, (number | string)[]>>} */
const rows = {};
for (const job of [...Array(Number(options.starts)).fill("start"), "cases"]) {
  for (const name of libraries) {
    for (const [row, figure] of Object.entries(await run(job, name)))
      ((rows[row] ??= {})[name] ??= []).push(figure);
  }
}

/** @param {(number | string)[]} figures */
function median(figures) {
  const middle = figures.toSorted((a, b) => Number(a) - Number(b))[figures.length >> 1];
  return typeof middle === "number" ? Number(middle.toPrecision(3)) : middle;
}

console.log(`| | ${libraries.join(" | ")} |\n|---|--:|--:|--:|`);
for (const [row, figures] of Object.entries(rows)) {
  console.log(`| ${row} | ${libraries.map((name) => median(figures[name])).join(" | ")} |`);
}
for (const file of ["wgtensor.js", "wgtensor.wasm", "wgtensor-models.wasm"]) {
  console.log(`${file}: ${gzipSync(await readFile(join(root, "dist", file))).length} bytes gzip`);
}
