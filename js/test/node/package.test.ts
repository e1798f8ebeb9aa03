// The tarball, installed outside the checkout, runs the README's example in three ways.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { transformSync } from "esbuild";
import { build, createServer } from "vite";
import { afterAll, beforeAll, expect, test } from "vitest";

import { inChromium } from "../../tools/chromium.js";
import { serve } from "../../tools/serve.js";

const root = fileURLToPath(new URL("../..", import.meta.url));
const project = mkdtempSync(join(tmpdir(), "wgtensor-"));
const example = /```js\n(.*?)```/s.exec(readFileSync(join(root, "../README.md"), "utf8"))[1];
const onGpu = `${example}\nif (points.device !== "gpu") throw new Error("it ran on the host");\n`;

const run = (program, ...given) =>
  execFileSync(program, given, { cwd: project, encoding: "utf8", stdio: "pipe" });
const write = (name, text) => writeFileSync(join(project, name), text);

/** Each point is its own nearest, so the first column counts up. */
const printed = /^\[\[ *0 +\d+ +\d+\]\n \[ *1 +\d+ +\d+\]\]/;

function firstLog(url) {
  return inChromium("about:blank", async (page) => {
    const logged = new Promise((resolve, reject) => {
      page.on(
        "console",
        (message) => ["log", "warning"].includes(message.type()) && resolve(message.text()),
      );
      page.on("pageerror", reject);
    });
    await page.goto(url);
    return logged;
  });
}

beforeAll(() => {
  const tarball = run("npm", "pack", "--silent", root).trim();
  write("package.json", '{ "type": "module", "private": true }');
  run("npm", "install", "--no-audit", "--no-fund", "--prefer-offline", `./${tarball}`);
  write("main.js", onGpu);
  write("index.html", '<script type="module" src="main.js"></script>');
});

afterAll(() => rmSync(project, { recursive: true }));

test("in Node, which then exits", () => {
  expect(run(process.execPath, "main.js")).toMatch(printed);
});

test("in Node without Dawn, on the host", () => {
  write("fallback.js", `${example}\nconsole.log((await wgt.checkSupport()).reason);`);
  const output = run(process.execPath, "--no-addons", "fallback.js");
  expect(output).toMatch(printed);
  expect(output).toMatch(/no-api\n$/);
});

test("the manual's snippets run", () => {
  const manual = readFileSync(join(root, "../docs/javascript.md"), "utf8");
  const snippets = [...manual.matchAll(/```js\n(.*?)```/gs)].map((match) => match[1]);
  snippets.splice(
    1,
    0,
    "const buffer = runtime.gpuDevice.createBuffer({ size: 8000, usage: 0x80 });",
  );
  const source = ['import * as wgt from "wgtensor";', ...snippets].join("\n");
  write("manual.js", transformSync(source, { target: "node20" }).code);
  expect(run(process.execPath, "manual.js")).toMatch(/ 8000\n/);
});

test("in a Vite build", async () => {
  await build({ root: project, configFile: false, logLevel: "error" });
  expect(await serve(join(project, "dist"), firstLog)).toMatch(printed);
});

test("under Vite's development server", async () => {
  const server = await createServer({
    root: project,
    configFile: false,
    logLevel: "error",
    server: { host: "127.0.0.1", port: 0 },
  });
  try {
    expect(await firstLog((await server.listen()).resolvedUrls.local[0])).toMatch(printed);
  } finally {
    await server.close();
  }
});

test("from a plain module script", async () => {
  const script = onGpu.replace('"wgtensor"', '"./node_modules/wgtensor/dist/wgtensor.js"');
  write("plain.html", `<script type="module">${script}</script>`);
  expect(await serve(project, (url) => firstLog(`${url}plain.html`))).toMatch(printed);
});

test("its types check the example, and catch a mistake", () => {
  const mistakes = `
    const floats: Float32Array = await scaled.sum(0, { keepdims: true }).data("float32");
    using exponentials = wgt.asarray(floats).exp();
    // @ts-expect-error
    exponentials.astype("float");
    // @ts-expect-error
    exponentials.matmul(2);`;
  write("typed.ts", example + mistakes);
  const tsc = join(root, "node_modules/.bin/tsc");
  expect(
    run(tsc, "--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "typed.ts"),
  ).toBe("");
});

test("the download is at most 250 kB", () => {
  const sizes = ["wgtensor.js", "wgtensor.wasm"].map(
    (name) => gzipSync(readFileSync(join(project, "node_modules/wgtensor/dist", name))).length,
  );
  expect(sizes[0] + sizes[1]).toBeLessThanOrEqual(250_000);
});
