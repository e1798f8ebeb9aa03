// The demo's Search tab on MiniLM's real weights. The texts are tiny, for software adapters.

import { execFileSync } from "node:child_process";
import { copyFile, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

import type { Page } from "playwright";
import { afterAll, beforeAll, expect, test } from "vitest";

import type { Encoder } from "../../demo/search/encoder.js";
import { split } from "../../demo/search/passages.js";
import { serve } from "../../tools/serve.js";
import { visit } from "./demo_site.js";

const model = "sentence-transformers/all-MiniLM-L6-v2";
const lines = ["Our cat sleeps <b>all</b> day.", "The café sells rye bread.", "A storm is near."];
/** The cosines between "bad weather" and each line, as transformers gives them. */
const expectedScores = [0.17169, 0.04323, 0.4654];

let folder: string;

beforeAll(async () => {
  const python = fileURLToPath(new URL("../../../.venv/bin/python", import.meta.url));
  const script = "import sys, huggingface_hub as hub; print(hub.hf_hub_download(*sys.argv[1:]))";
  folder = await mkdtemp(join(tmpdir(), "wgtensor-minilm-"));
  for (const file of ["config.json", "tokenizer.json", "model.safetensors"]) {
    const cached = execFileSync(python, ["-c", script, model, file], { encoding: "utf8" });
    await copyFile(cached.trim(), join(folder, file));
  }
  // A clone of the model has this too, and it must not be taken for the model's own.
  await mkdir(join(folder, "1_Pooling"));
  await writeFile(join(folder, "1_Pooling", "config.json"), "{}");
});

afterAll(() => rm(folder, { recursive: true }));

/** Training ends first, so that it does not move the figure for memory. */
async function openSearchTab(page: Page): Promise<void> {
  await page.locator("#train:enabled").waitFor();
  await page.getByRole("tab", { name: "Search" }).click();
}

async function statusOnceIdle(page: Page, card: string): Promise<string> {
  await page.locator("#model-name:enabled").waitFor();
  return page.innerText(`#${card}-status`);
}

async function search(page: Page, query: string): Promise<string> {
  await page.getByRole("searchbox").fill(query);
  await page.getByRole("searchbox").press("Enter");
  return statusOnceIdle(page, "query");
}

async function openFile(page: Page, name: string, buffer: Buffer): Promise<string> {
  await page.setInputFiles("#text-file", { name, mimeType: "text/plain", buffer });
  return page.locator("#text-status", { hasText: name }).innerText();
}

/** Answers for huggingface.co from a local server, and lists the addresses that were asked for. */
async function routeDownloads(page: Page, server: string): Promise<string[]> {
  const requested: string[] = [];
  await page.exposeFunction("reroute", (url: string) => {
    requested.push(url);
    return server + basename(url);
  });
  // Playwright's own routes carry a body in one message, which the weights would overfill.
  await page.evaluate(() => {
    const { fetch, reroute } = window;
    window.fetch = async (url) => fetch(url.startsWith("https:") ? await reroute(url) : url);
  });
  return requested;
}

test("it downloads the model when asked, and searches a file in flat memory", () =>
  serve(folder, (server) =>
    visit(async (page) => {
      const requested = await routeDownloads(page, server);
      await openSearchTab(page);
      expect(requested).toEqual([]);
      await page.getByRole("button", { name: "Download" }).click();
      expect(await statusOnceIdle(page, "model")).toBe("The model is ready.");
      expect(requested).toContain(`https://huggingface.co/${model}/resolve/main/model.safetensors`);

      await openFile(page, "notepad.txt", Buffer.from(`\uFEFF${lines.join("\r\n")}`, "utf16le"));
      const memoryIn = (status: string) => /memory: (.+)/.exec(status)[1];
      const memory = memoryIn(await search(page, "bad weather"));
      const order = [2, 0, 1];
      expect(await page.locator(".passage").allTextContents()).toEqual(order.map((i) => lines[i]));
      expect(await page.locator("#matches .figure").allTextContents()).toEqual(
        order.map((i) => expectedScores[i].toFixed(3)),
      );

      await page.getByLabel("Text to search").fill(lines.toReversed().join("\n\n"));
      expect(memoryIn(await search(page, "a pet"))).toBe(memory);
      expect(await page.locator("#matches .label").first().innerText()).toBe("Line 5");
    }),
  ));

test("it loads a folder, and names what is wrong with an input", () =>
  visit(async (page) => {
    await page.getByRole("tab", { name: "Search" }).click();
    await page.locator("#model-name:enabled").waitFor();
    await page.setInputFiles("#model-folder", join(folder, "1_Pooling"));
    await page.getByText("not a BertModel").waitFor();
    await page.setInputFiles("#model-folder", folder);
    await page.getByText("The model is ready.").waitFor();

    expect(await openFile(page, "old.txt", Buffer.from(lines[1], "latin1"))).toContain("not UTF-8");
    expect(await openFile(page, "zeros.bin", Buffer.alloc(8))).toContain("not UTF-8");
    expect(await openFile(page, "blank.txt", Buffer.from("\n"))).toContain("is empty");
    expect(await search(page, " ")).toContain("the query is empty");
    expect(await search(page, "word ".repeat(300))).toContain("longer than");
    await page.getByLabel("Text to search").clear();
    expect(await search(page, "a pet")).toContain("no text");
  }));

test("long passages are cut, and keep every word and its line", () => {
  const byWord = { tokenize: (text: string) => text.split(/\s+/).map(() => 0) } as Encoder;
  const words = Array.from({ length: 700 }, (_, i) => `line${i + 3}`);
  const [, ...pieces] = split(`Title\n\n${words.join("\n")}`, byWord);
  expect(pieces.flatMap(({ text }) => text.split("\n"))).toEqual(words);
  for (const { line, text, tokens } of pieces) {
    expect(text.split("\n")[0]).toBe(`line${line}`);
    expect(tokens.length).toBeLessThanOrEqual(256);
  }
});
