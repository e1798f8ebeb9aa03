// Builds the demo page for the test file that imports this, and visits it.

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import type { Page } from "playwright";
import { build } from "vite";
import { afterAll, beforeAll, expect } from "vitest";

import { inChromium } from "../../tools/chromium.js";
import { serve } from "../../tools/serve.js";

export const patience = { timeout: 200_000 };

let site: string;

beforeAll(async () => {
  site = await mkdtemp(join(tmpdir(), "wgtensor-demo-"));
  const root = fileURLToPath(new URL("../../demo", import.meta.url));
  await build({ root, logLevel: "error", build: { outDir: site } });
});

afterAll(() => rm(site, { recursive: true }));

/** Opens the page, after `prepare` has run in it, and fails on any error there. */
export function visit(use: (page: Page) => Promise<void>, prepare?: () => void): Promise<void> {
  return serve(site, (url) =>
    inChromium("about:blank", async (page) => {
      const errors: string[] = [];
      page.on("pageerror", (error) => errors.push(error.message));
      page.on("console", (message) => {
        if (message.type() === "error") errors.push(message.text());
      });
      page.setDefaultTimeout(patience.timeout);
      if (prepare) await page.addInitScript(prepare);
      await page.goto(url);
      await use(page);
      expect(errors).toEqual([]);
    }),
  );
}
