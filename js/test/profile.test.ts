import { describe, expect, test } from "vitest";
import * as wgt from "wgtensor";

import { runOn } from "./support.js";

describe("a profile", () => {
  runOn("gpu");

  test("has each kernel, a table and a trace", async () => {
    const x = wgt.asarray(new Float32Array(4096));
    const { kernels, table, chromeTrace } = await wgt.profile(() => x.exp().add(1).data());
    expect(kernels).toMatchObject([
      { kernel: "map", operations: "exp add", shape: [4096], bytes: 32768 },
    ]);
    expect(table).toContain("map (4096,) exp add");
    expect(JSON.parse(chromeTrace)).toMatchObject({ traceEvents: [{ cat: "map", ph: "X" }] });
  });

  test("ends when its function fails", async () => {
    await expect(wgt.profile(() => Promise.reject(new Error("mine")))).rejects.toThrow("mine");
    expect((await wgt.profile(() => undefined)).kernels).toEqual([]);
  });

  test("shows that float16 takes subgroup matrices where the adapter has them", async () => {
    const runtime = await wgt.init();
    const features = runtime.device === "gpu" ? runtime.adapter.features : [];
    const x = wgt
      .arange(200 * 40)
      .remainder(5)
      .astype("float16")
      .reshape([40, 200]);
    const product = x.matmul(x.T);
    const { table } = await wgt.profile(async () => {
      expect(new Set(await product.data("float32"))).toEqual(new Set([1200]));
    });
    expect(table.includes("matmul_matrices")).toBe(
      features.includes("chromium-experimental-subgroup-matrix"),
    );
  });
});
