// The demo page, built and used as a visitor would use it.

import type { Page } from "playwright";
import { expect, test } from "vitest";

import { libraryNames } from "../../bench/library.js";
import { patience, visit } from "./demo_site.js";

/** The strokes of each digit, as x,y in hundredths of the pad. */
const drawings = [
  ["50,15 36,22 29,42 30,64 39,82 52,85 65,75 70,52 67,28 58,17 48,15"],
  ["52,15 51,50 49,85"],
  ["30,30 38,18 53,15 65,23 66,38 52,60 30,84 52,83 74,84"],
  ["32,22 48,15 63,20 64,34 46,48 64,54 69,68 60,82 44,85 30,78"],
  ["45,15 27,60 74,60", "61,30 59,86"],
  ["68,16 37,16 33,46 50,42 65,50 68,66 59,81 44,85 31,78"],
  ["60,14 43,26 33,50 33,72 44,85 60,84 68,70 62,56 48,53 34,64"],
  ["28,18 72,17 56,50 43,86"],
  ["50,48 35,36 36,21 50,14 64,21 63,36 50,48 33,62 34,79 50,86 66,79 66,62 50,48"],
  ["66,24 54,15 38,19 32,34 41,47 57,45 66,30 67,56 61,78 48,86 35,81"],
];

async function expectTrained(page: Page): Promise<void> {
  await page.locator("#train:enabled, #error:visible").waitFor();
  expect(await page.textContent("#error")).toBe("");
  expect(parseFloat(await page.innerText("#accuracy"))).toBeGreaterThan(90);
}

async function expectRecognised(page: Page, digit: number): Promise<void> {
  const answer = () => page.innerText("#answer");
  await page.getByRole("button", { name: "Clear" }).click();
  await expect.poll(answer, patience).toBe("–");
  await page.locator("#pad").scrollIntoViewIfNeeded();
  const pad = await page.locator("#pad").evaluate((pad) => pad.getBoundingClientRect().toJSON());
  for (const stroke of drawings[digit]) {
    for (const [index, point] of stroke.split(" ").entries()) {
      const [x, y] = point.split(",").map((hundredths) => Number(hundredths) / 100);
      await page.mouse.move(pad.x + x * pad.width, pad.y + y * pad.height);
      if (index === 0) await page.mouse.down();
    }
    await page.mouse.up();
  }
  await expect.poll(answer, { timeout: 30_000 }).toBe(String(digit));
}

test("it shows the adapter, trains, and recognises drawn digits", () =>
  visit(async (page) => {
    await expectTrained(page);
    const { vendor, description } = await page.evaluate(async () => {
      const { vendor, description } = (
        await navigator.gpu.requestAdapter({ powerPreference: "high-performance" })
      ).info;
      return { vendor, description };
    });
    expect(await page.innerText("#adapter-name")).toContain(description || vendor);
    const memory = await page.innerText("#memory");
    for (const digit of drawings.keys()) await expectRecognised(page, digit);

    await page.getByRole("button", { name: "Train again" }).click();
    await page.locator("#step", { hasText: /^[2-9]\d$/ }).waitFor();
    expect(await page.innerText("#memory")).toBe(memory);
  }));

test("the benchmark times all three libraries, while training waits", () =>
  visit(async (page) => {
    await page.locator("#step", { hasText: /\d/ }).waitFor();
    await page.getByRole("tab", { name: "Digits" }).press("ArrowRight");
    await page.getByLabel("Size").selectOption({ index: 0 });
    await page.getByRole("button", { name: "Run" }).click();
    await page.getByText("Measuring").waitFor();
    const step = await page.textContent("#step");
    await page.locator(".standing").first().waitFor();
    expect(await page.textContent("#step")).toBe(step);

    await page.getByText("Done.").waitFor();
    const trials = await page.locator(".trial").count();
    expect(trials).toBeGreaterThan(0);
    for (const name of libraryNames) {
      expect(await page.locator(`[data-library="${name}"]`).allTextContents()).toEqual(
        Array(trials).fill(expect.stringMatching(/\d (µs|ms|s)$/)),
      );
    }
  }));

test("without WebGPU it says why, and trains on the host", () =>
  visit(
    async (page) => {
      await expectTrained(page);
      expect(await page.innerText("#notices")).toContain("this browser has no WebGPU");
      await expectRecognised(page, 3);
      await page.getByRole("tab", { name: "Benchmark" }).click();
      expect(await page.innerText("#benchmark-status")).toContain("cannot run");
    },
    () => Reflect.deleteProperty(Navigator.prototype, "gpu"),
  ));
