// Writes dist/ from src/ and the WebAssembly module that CMake built.

import { copyFile, rm } from "node:fs/promises";

import { build } from "esbuild";

await rm("dist", { recursive: true, force: true });
const common = {
  bundle: true,
  format: "esm",
  target: "es2022",
  sourcemap: true,
  logLevel: "warning",
};
await build({
  ...common,
  entryPoints: ["src/index.ts"],
  outfile: "dist/wgtensor.js",
  minify: true,
});
await build({
  ...common,
  entryPoints: ["src/node.ts"],
  outfile: "dist/node.js",
  platform: "node",
  external: ["webgpu"],
});
for (const name of ["wgtensor.wasm", "wgtensor-models.wasm"]) {
  await copyFile(`../build/wasm/js/${name}`, `dist/${name}`);
}
await copyFile("../LICENSE", "dist/LICENSE");
