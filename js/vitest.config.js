// The same tests run in Node, on Dawn, and in headless Chromium. Both use the built package.

import { playwright } from "@vitest/browser-playwright";
import { defineConfig } from "vitest/config";

import { chromiumOptions } from "./tools/chromium.js";

const common = { testTimeout: 300_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    projects: [
      {
        oxc: { target: "es2022" },
        test: {
          ...common,
          name: "node",
          include: ["test/*.test.ts", "test/node/*.test.ts"],
          execArgv: ["--expose-gc"],
          server: { deps: { external: [/\/dist\//] } },
        },
      },
      {
        publicDir: "../build/tests/numpy_cases",
        test: {
          ...common,
          name: "chromium",
          include: ["test/*.test.ts", "test/browser/*.test.ts"],
          sequence: { groupOrder: 1 },
          browser: {
            enabled: true,
            headless: true,
            screenshotFailures: false,
            provider: playwright({ launchOptions: chromiumOptions("--js-flags=--expose-gc") }),
            instances: [{ browser: "chromium" }],
          },
        },
      },
    ],
  },
});
