import { afterEach, beforeEach, describe, expect, test } from "vitest";
import * as wgt from "wgtensor";

import { collectUntil, fails, holds } from "./support.js";

const mebibyte = 1 << 20;
const live = () => wgt.memory().liveBytes;
const block = () => wgt.asarray(new Float32Array(mebibyte / 4));

describe.each(["gpu", "host"])("on the %s", (device) => {
  beforeEach(() => wgt.init({ device, memoryBudget: 16 * mebibyte }));
  afterEach(wgt.shutdown);

  test("using and dispose free at once, but not what a view or a result needs", async () => {
    {
      using x = block();
      expect([live(), x.isDisposed]).toEqual([mebibyte, false]);
    }
    expect(live()).toBe(0);
    const x = wgt.asarray([1, 2]);
    const [view, result] = [x.at(1), x.add(x)];
    x.dispose();
    x.dispose();
    await holds(view, 2);
    await holds(result, [2, 4]);
    await fails(() => x.add(1), "ValueError", "add: this tensor or object was disposed");
    wgt.dispose({ view, more: [result] });
    expect(live()).toBe(0);
  });

  test("a scope frees all but what it returns or keeps, also when it throws", async () => {
    let kept;
    const { inner } = wgt.scope(() => {
      for (let i = 0; i < 3000; i++) wgt.zeros(1);
      kept = wgt.keep(block());
      wgt.scope(block);
      return { inner: new Map([[0, wgt.scope(() => [block(), block()][0])]]) };
    });
    expect(() => wgt.scope(() => block().reshape(3))).toThrow("reshape");
    expect(live()).toBe(2 * mebibyte);
    wgt.dispose(inner, kept);
    expect(live()).toBe(0);
    await fails(() => wgt.scope(async () => block()), "ValueError", "using");
  });

  test("a read or an awaited call outlives its scope", async () => {
    expect(await wgt.scope(() => wgt.asarray([1, 2]).sum().item())).toBe(3);
    const [positions] = await wgt.scope(() => wgt.asarray([0, 2]).nonzero());
    await holds(positions, [1]);
    positions.dispose();
    expect(live()).toBe(0);
  });

  test("the garbage collector frees forgotten tensors", async () => {
    for (let i = 0; i < 8; i++) block().add(1);
    expect(live()).toBe(8 * mebibyte);
    await collectUntil(() => live() === 0);
  });

  test("a loop that forgets to dispose is told the remedies, and loses nothing", async () => {
    const x = wgt.asarray([1, 2]);
    const forget = () => {
      for (let i = 0; i < 100; i++) block();
    };
    await fails(
      forget,
      "MemoryError",
      /budget of 16777216 bytes.*`using`, dispose\(\) or scope\(\).*setMemoryBudget/,
    );
    await holds(x, [1, 2]);
    wgt.setMemoryBudget(256 * mebibyte);
    forget();
  });

  test("a long loop in scopes holds flat memory", async () => {
    let x = block();
    for (let i = 0; i < 2000; i++) {
      using old = x;
      x = wgt.scope(() => old.at(":100").add(1).multiply(1));
    }
    await holds(x.max(), 2000);
    wgt.releaseCaches();
    expect(live() + wgt.memory().pooledBytes).toBeLessThanOrEqual(mebibyte + 1024);
  });

  test("shutdown ends every tensor and pending read, and init can follow", async () => {
    const x = wgt.asarray([1, 2]);
    const pending = [x.exp().data(), x.nonzero()].map((read) =>
      read.then(
        () => "done",
        (error) => error.message,
      ),
    );
    wgt.shutdown();
    for (const outcome of await Promise.all(pending))
      expect(outcome).toMatch(device === "gpu" ? "shut down" : "done");
    expect(x.isDisposed).toBe(true);
    await fails(() => wgt.zeros(1), "DeviceError", "await init()");
    await wgt.init({ device });
    await fails(() => x.add(1), "DeviceError", "before a shutdown");
    x.dispose();
    await holds(wgt.ones(1).add(1), [2]);
  });
});
