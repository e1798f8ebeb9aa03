import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { chromium } from "playwright";

/**
 * Playwright's options for the Chromium that `CHROMIUM` names, or the one on the path.
 * @param {string[]} more Further arguments
 */
export function chromiumOptions(...more) {
  const executablePath =
    process.env.CHROMIUM ??
    (process.env.PATH ?? "")
      .split(delimiter)
      .map((folder) => join(folder, "chromium"))
      .find((path) => existsSync(path));
  if (!executablePath) throw new Error("there is no chromium on the path; set CHROMIUM");
  // The first allows the software adapter, where there is no other.
  return { executablePath, args: ["--enable-unsafe-webgpu", "--disable-quic", ...more] };
}

/**
 * Opens a page in a new headless Chromium while `use` runs.
 * @template Result
 * @param {string} url
 * @param {(page: import("playwright").Page) => Promise<Result>} use
 */
export async function inChromium(url, use) {
  const browser = await chromium.launch(chromiumOptions());
  try {
    const page = await browser.newPage();
    await page.goto(url);
    return await use(page);
  } finally {
    await browser.close();
  }
}
