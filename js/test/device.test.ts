import { afterEach, describe, expect, test } from "vitest";
import * as wgt from "wgtensor";

import { collectUntil, fails, holds, intercept, nextTask, ownDevice, usage } from "./support.js";

afterEach(wgt.shutdown);

async function shareDevice() {
  const device = await ownDevice();
  expect((await wgt.init({ device })).gpuDevice).toBe(device);
  return device;
}

function bufferWith(device, elements) {
  const buffer = device.createBuffer({
    size: elements.byteLength,
    usage: usage.storage | usage.copyDst,
  });
  device.queue.writeBuffer(buffer, 0, elements);
  return buffer;
}

async function floatsIn(device, buffer, count) {
  const staging = device.createBuffer({ size: 4 * count, usage: usage.mapRead | usage.copyDst });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, 4 * count);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(usage.mapRead);
  return [...new Float32Array(staging.getMappedRange())];
}

describe("starting", () => {
  test("the support check describes the adapter that init opens", async () => {
    const { supported, runtime, adapter } = await wgt.checkSupport();
    expect([supported, runtime]).toEqual([true, expect.stringMatching(/Node|Chrome/)]);
    const [first, second] = await Promise.all([wgt.init(), wgt.init()]);
    expect(first).toBe(second);
    expect([first.adapter.name, first.adapter.limits]).toEqual([adapter.name, adapter.limits]);
    await fails(() => wgt.init({ device: "host" }), "ValueError", "shutdown()");
  });

  test("a failed start can be followed by another", async () => {
    await fails(() => wgt.init({ wasmUrl: "missing.wasm" }), "FileError", "missing.wasm");
    await fails(() => wgt.init({ device: "cuda" }), "ValueError", "cuda");
    await fails(() => wgt.init({ memoryBudget: -1 }), "ValueError", "-1");
    const interrupted = wgt.init();
    wgt.shutdown();
    await fails(() => interrupted, "DeviceError", "shutdown()");
    expect(await wgt.init({ device: "host" })).toEqual({ device: "host" });
    await fails(() => wgt.zeros(1, { device: "gpu" }), "DeviceError", "init chose the host");
    await fails(() => wgt.estimate("add", 8), "DeviceError", "host");
  });

  test("estimates come from runs, which are made once", async () => {
    await wgt.init();
    const [small, large] = await Promise.all([
      wgt.estimate("logicalAnd", 100),
      wgt.estimate("logicalAnd", [1e4, 1e4]),
    ]);
    const { dispatches, liveBytes } = wgt.memory();
    expect([dispatches > 0, liveBytes]).toEqual([true, 0]);
    for (const time of ["host", "gpu", "gpuWithTransfers"])
      expect(large[time]).toBeGreaterThan(small[time]);
    expect(small.gpuWithTransfers).toBeGreaterThan(small.gpu);
    expect(await wgt.estimate("logicalAnd", [1e4, 1e4])).toEqual(large);
    expect(wgt.memory().dispatches).toBe(dispatches);
    await fails(() => wgt.estimate("fft", 8), "ValueError", '"fft"');
  });
});

describe("compiling", () => {
  test("pipelines compile side by side, and work stays in order behind them", async () => {
    const device = await shareDevice();
    const started = { createComputePipeline: 0, createComputePipelineAsync: 0 };
    for (const method of Object.keys(started)) intercept(device, method, () => started[method]++);
    const source = new Float32Array([1, 4]);
    const reads = ["sqrt", "negative", "square"].map((name) => {
      using x = wgt.asarray(source);
      source[0] += 8;
      return x[name]().toArray();
    });
    expect(started).toEqual({ createComputePipeline: 0, createComputePipelineAsync: 3 });
    expect(await Promise.all(reads)).toEqual([
      [1, 2],
      [-9, -4],
      [289, 16],
    ]);
  });

  test("uploads do not pile up without bound behind a compile", async () => {
    const device = await shareDevice();
    let written = 0;
    intercept(device.queue, "writeBuffer", () => written++);
    const source = new Float32Array(1 << 23).fill(1);
    const total = wgt.zeros([]);
    for (let i = 0; i < 12; i++) wgt.scope(() => total.addAssign(wgt.asarray(source).at(-1)));
    expect(written).toBeGreaterThan(12);
    await holds(total, 12);
  });

  test("a new batch size compiles nothing", async () => {
    await wgt.init();
    const random = new wgt.random.Generator(0);
    const [first, second] = [random.normal([64, 128]), random.normal([128, 10])];
    wgt.evaluate(first, second);
    const predict = (batch) =>
      wgt
        .asarray(new Float32Array(batch * 64), { shape: [batch, 64] })
        .matmul(first)
        .relu()
        .matmul(second)
        .softmax()
        .data();
    await predict(32);
    const { compiles } = wgt.memory();
    for (const batch of [31, 1, 5, 128]) await predict(batch);
    expect(wgt.memory().compiles).toBe(compiles);
  });

  test("every kernel family compiles under Tint, and agrees with the host", async () => {
    const device = await shareDevice();
    let shaders = "";
    intercept(device, "createShaderModule", ({ code }) => (shaders += code));
    const families = {
      "if (is_transposing)": (x) => x.T.astype("int8").copy().at("::3").add(1),
      "var<workgroup> subtotals": (x) => x.subtract(x.max(1, { keepdims: true })).sum(0),
      "var<private> sums": (x) => x.tile([1, 4]).matmul(x.tile([1, 4]).T),
      "var sum = Number()": (x) => x.matmul(x.T),
      "var subtrees: array<Total": (x) => x.at(":", ":21").sum(1),
      "fn careful_add": (x) => wgt.exact(() => x.matmul(x.T)),
      "fn look_up_input": (x) => x.take([3, -1], 1),
      "fn position": (x) => x.gatherAsync([x.greater(5)]),
      "var carried: array<Total": (x) => x.reshape(-1).cumulativeSum(),
      "fn merge_from": (x) => x.reshape(-1).argsort(),
    };
    for (const [mark, program] of Object.entries(families)) {
      const run = async (place) =>
        (
          await program(
            new wgt.random.Generator(0, { device: place }).uniform([67, 75]).multiply(8).floor(),
          )
        ).data();
      expect(await run("gpu"), mark).toEqual(await run("host"));
      expect(shaders.includes(mark), mark).toBe(true);
    }
  });

  // With a branch too many for each of its 32 stores, SwiftShader never finishes compiling it.
  test("a scan down short, odd columns compiles", async () => {
    await shareDevice();
    const totals = wgt.arange(504).reshape([7, 8, 9]).cumulativeSum(1);
    await holds(totals.at(6, 7, 8), 3772);
  });
});

describe("faults", () => {
  test("a shader that does not compile is an error, not zeros", async () => {
    intercept(await shareDevice(), "createShaderModule", (descriptor) => (descriptor.code += "?"));
    await fails(() => wgt.asarray([1]).add(1).data(), "DeviceError", "WebGPU reported an error");
  });

  test("work that the device refuses is an error, not zeros", async () => {
    const buffer = bufferWith(await shareDevice(), new Float32Array([1, 2]));
    const result = wgt.fromBuffer(buffer, 2).add(1);
    buffer.destroy();
    await fails(() => result.data(), "DeviceError", "destroyed");
    await fails(wgt.synchronize, "DeviceError", "destroyed");
  });

  /** Refuses buffers past a total as WebGPU does: with an invalid one, and an error that comes later. */
  function limitMemory(device, most) {
    const [create, push, pop] = ["createBuffer", "pushErrorScope", "popErrorScope"].map((name) =>
      device[name].bind(device),
    );
    const scopes = [];
    let held = 0;
    device.pushErrorScope = (filter) => {
      scopes.push({ filter });
      push(filter);
    };
    device.popErrorScope = async () => {
      const { error } = scopes.pop();
      return (await pop()) ?? error ?? null;
    };
    device.createBuffer = (descriptor) => {
      if (!(descriptor.usage & (usage.storage | usage.mapRead))) return create(descriptor);
      if (held + descriptor.size > most) {
        scopes.findLast(({ filter }) => filter === "out-of-memory").error = new Error("no room");
        push("validation");
        const invalid = create({ ...descriptor, usage: 0 });
        void pop();
        return invalid;
      }
      const buffer = create(descriptor);
      held += buffer.size;
      intercept(buffer, "destroy", () => (held -= buffer.size));
      return buffer;
    };
  }

  test("exhaustion fails only what needed the memory, after the pool has given way", async () => {
    limitMemory(await shareDevice(), 10 << 20);
    const floats = (mebibytes) => new Float32Array(mebibytes << 18).fill(1);
    const x = wgt.asarray(floats(4));
    wgt.asarray(floats(3)).dispose();
    const doubled = x.multiply(2);
    wgt.evaluate(doubled);
    await holds(doubled.min(), 2);

    for (const make of [() => x.add(1), () => wgt.asarray(floats(4))]) {
      using homeless = make();
      wgt.evaluate(homeless);
      using dependent = homeless.sum();
      const innocent = x.sum();
      wgt.evaluate(dependent, innocent);
      await fails(() => homeless.data(), "MemoryError", "no room for 4194304 more bytes");
      await fails(() => dependent.data(), "MemoryError", "no room");
      await fails(() => homeless.nonzero(), "MemoryError", "no room");
      await holds(innocent, 1 << 20);
    }

    doubled.dispose();
    const tripled = x.multiply(3);
    wgt.evaluate(tripled);
    await holds(tripled.max(), 3);
    await wgt.synchronize();
  });

  test("a read with little room goes in small parts", async () => {
    limitMemory(await shareDevice(), 9 << 20);
    const numbers = Int32Array.from({ length: 2 << 20 }, (_, i) => i);
    const read = await wgt.asarray(numbers).data();
    expect(read.every((number, i) => number === i) && read.length).toBe(numbers.length);
  });

  test("a tensor that exhaustion spoilt can be filled anew", async () => {
    limitMemory(await shareDevice(), 6 << 20);
    const x = wgt.asarray(new Float32Array(1 << 20));
    const homeless = x.add(1);
    wgt.evaluate(homeless);
    const victim = wgt.asarray([1, 2, 3]);
    victim.assign(homeless.at(":3"));
    victim.at(":2").assign(5);
    await fails(() => victim.data(), "MemoryError");
    victim.assign(7);
    await holds(victim, [7, 7, 7]);
  });

  test("a lost device fails pending and later reads, and another can be opened", async () => {
    const device = await shareDevice();
    const x = wgt.asarray([1, 2]);
    const pending = [x.exp().data(), x.nonzero()].map((read) => fails(() => read, "DeviceError"));
    device.destroy();
    await Promise.all([...pending, device.lost]);
    await fails(() => x.data(), "DeviceError", "lost");
    wgt.shutdown();
    await wgt.init();
    await holds(wgt.asarray([1]).add(1), [2]);
  });
});

describe("buffers", () => {
  test.each([1, 5, 8, 1001])(
    "a buffer of %i floats is read in place, and never written",
    async (count) => {
      const device = await shareDevice();
      const numbers = Array.from({ length: count }, (_, i) => i + 1);
      const buffer = bufferWith(device, new Float32Array(numbers));
      const x = wgt.fromBuffer(buffer, count);
      expect(wgt.memory().liveBytes).toBe(0);
      await holds(
        x.negative(),
        numbers.map((number) => -number),
      );
      await holds(x.sum(), (count * (count + 1)) / 2);
      x.at(0).assign(0);
      await holds(x, [0, ...numbers.slice(1)]);
      wgt.releaseCaches();
      await holds(wgt.fromBuffer(buffer, count), numbers);
    },
  );

  test("after a flush the caller may change its buffer", async () => {
    const device = await shareDevice();
    const buffer = bufferWith(device, new Float32Array([1, 2]));
    const doubled = wgt.fromBuffer(buffer, 2).multiply(2);
    await wgt.flush(doubled);
    device.queue.writeBuffer(buffer, 0, new Float32Array(2));
    await holds(doubled, [2, 4]);
    await fails(
      () => wgt.fromBuffer(buffer, 3),
      "ShapeError",
      "takes 12 bytes, and the buffer has 8",
    );
    await fails(
      () => wgt.fromBuffer(device.createBuffer({ size: 4, usage: usage.uniform }), 1),
      "ValueError",
      "STORAGE",
    );
  });

  test("a lent buffer is the tensor's own, and keeps its values through writes", async () => {
    const device = await shareDevice();
    const x = wgt.asarray([1, 2, 3]);
    using loan = await x.toBuffer();
    expect([wgt.memory().dispatches, loan.byteLength]).toEqual([0, 12]);
    x.addAssign(1);
    using reversed = await x.flip().toBuffer();
    expect(await floatsIn(device, loan.buffer, 3)).toEqual([1, 2, 3]);
    expect(await floatsIn(device, reversed.buffer, 3)).toEqual([4, 3, 2]);
    await fails(() => x.take([3]).toBuffer(), "IndexError", "index 3");
  });

  test("the buffer of a forgotten loan is never used again, and the device outlives shutdown", async () => {
    const device = await shareDevice();
    const buffer = await wgt
      .scope(() => wgt.asarray([1, 2]).toBuffer())
      .then((loan) => loan.buffer);
    await nextTask();
    await collectUntil(() => wgt.memory().liveBytes === 0);
    await holds(wgt.asarray([7, 7]), [7, 7]);
    wgt.shutdown();
    expect(await floatsIn(device, buffer, 2)).toEqual([1, 2]);
  });
});
