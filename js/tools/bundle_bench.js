// Bundles bench/ with wgtensor and its peers. Run by itself, it does that for Node.

import { copyFile, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
export const site = join(root, "node_modules/.bench");

/** Otherwise jax-js makes a new buffer for every result past 64 MiB. */
const reuseLargeBuffers = {
  name: "reuse large buffers",
  /** @param {import("esbuild").PluginBuild} bundler */
  setup(bundler) {
    bundler.onLoad({ filter: /@jax-js.*webgpu/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace(
        /(const MAX_REUSABLE_BUFFER_BYTES =).*/,
        "$1 2 ** 31;",
      ),
    }));
  },
};

/** @param {boolean} forNode */
export async function bundleBench(forNode) {
  await rm(site, { recursive: true, force: true });
  await build({
    entryPoints: [join(root, forNode ? "bench/in_node.ts" : "bench/jobs.ts")],
    outdir: site,
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    target: "es2022",
    outExtension: { ".js": ".mjs" },
    external: ["webgpu"],
    mainFields: ["browser", "module", "main"],
    tsconfigRaw: {},
    plugins: [reuseLargeBuffers],
    // TensorFlow.js requires modules of Node.
    platform: forNode ? "node" : "browser",
    banner: {
      js: forNode
        ? 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);'
        : "",
    },
  });
  for (const file of ["wgtensor.wasm", "wgtensor-models.wasm"])
    await copyFile(join(root, "dist", file), join(site, file));
  await writeFile(join(site, "index.html"), "");
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await bundleBench(true);
