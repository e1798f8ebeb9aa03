import { describe, expect, test } from "vitest";
import * as wgt from "wgtensor";

import { fails, holds, runOn } from "./support.js";

const { nn } = wgt;

async function isNear(found, expected, tolerance = 1e-5) {
  expect(found.shape).toEqual(expected.shape);
  expect(await found.subtract(expected).abs().max().item()).toBeLessThan(tolerance);
}

describe("without the option", () => {
  runOn("host");

  test("the error names it", async () => {
    await fails(() => nn.silu(wgt.ones(1)), "ValueError", "init({ models: true })");
    await fails(() => wgt.grad((x) => x)(wgt.ones(1)), "ValueError", "init({ models: true })");
  });
});

describe.each(["gpu", "host"])("on the %s", (device) => {
  runOn(device, { models: true });

  test("gradients keep the nest, and have a second order", async () => {
    const loss = ({ w, rest: [b, power] }, x) => w.multiply(x).add(b).pow(power).sum();
    const parameters = { w: wgt.asarray([1, 2]), rest: [wgt.asarray(1), 2] };
    const [value, gradients] = wgt.valueAndGrad(loss)(parameters, wgt.asarray([3, 1]));
    await isNear(value, wgt.asarray(25));
    await isNear(gradients.w, wgt.asarray([24, 6]));
    await isNear(gradients.rest[0], wgt.asarray(14));
    expect(gradients.rest[1]).toBeUndefined();
    await holds(wgt.grad(wgt.grad((x) => x.multiply(x).multiply(x)))(wgt.asarray(2)), 12);

    const [, pullBack] = wgt.vjp((x) => [x.multiply(wgt.stopGradient(x))], wgt.asarray([2, 3]));
    await holds(pullBack([wgt.asarray([1, 10])]), [2, 30]);
  });

  test("what a function throws passes through, and leaves no trace open", async () => {
    const thrower = () => {
      throw new RangeError("mine");
    };
    await fails(() => wgt.grad(thrower)(wgt.ones(1)), "RangeError", "mine");
    await fails(() => wgt.compile(thrower)(wgt.ones(1)), "RangeError", "mine");
    await fails(() => wgt.grad(async (x) => x)(wgt.ones(1)), "DtypeError", "must give a tensor");
    await holds(wgt.ones(1).add(1), [2]);
  });

  test("compile traces once, replays writes, and refuses to read", async () => {
    const total = wgt.zeros(2);
    const generator = new wgt.random.Generator(0);
    let traces = 0;
    using step = wgt.compile((x) => {
      traces++;
      total.assign(total.add(x));
      return generator.uniform([]);
    });
    const draws = [1, 2, 3].map((n) => step(wgt.full(2, n)).item());
    expect(new Set(await Promise.all(draws)).size).toBe(3);
    await holds(total, [6, 6]);
    expect(traces).toBe(1);

    const rebind = wgt.compile((state) => void (state.w = state.w.add(1)));
    await fails(() => rebind({ w: total }), "ValueError", "changes a copy");
    using padded = wgt.compile((x) => {
      const wide = wgt.zeros(2);
      wide.at(":1").assign(x);
      return wide;
    });
    for (const n of [1, 2]) await holds(padded(wgt.full(1, n)), [n, 0]);

    let reading;
    wgt.compile((x) => void (reading = x.item()))(wgt.ones(1));
    await fails(() => reading, "ValueError", "compile");
  });

  test.each(["SGD", "AdamW"])("%s fits a line", async (name) => {
    const x = wgt.linspace(-1, 1, 16).reshape([16, 1]);
    const y = x.multiply(2).subtract(1);
    const layer = { weight: wgt.zeros([1, 1]), bias: wgt.zeros(1) };
    const optimizer = new nn[name](layer, { lr: 0.1, weightDecay: 0 });
    const loss = ({ weight, bias }) => nn.linear(x, weight, bias).subtract(y).square().mean();
    const step = wgt.compile(() => optimizer.step(wgt.grad(loss)(layer)));
    for (let i = 0; i < 200; i++) step();
    await isNear(wgt.concat([layer.weight.reshape(1), layer.bias]), wgt.asarray([2, -1]), 1e-3);
  });

  test("options reach the operations", async () => {
    const row = wgt.asarray([[[1, 2, 3, 4]]]);
    const pair = wgt.asarray([[[1, 10]]]);
    const bias = wgt.asarray([100]);
    await holds(nn.conv1d(row, pair, { bias, stride: 2, padding: 1 }), [[[110, 132, 104]]]);
    await holds(nn.conv1d(row, pair, { dilation: 2, padding: "same" }), [[[20, 31, 42, 3]]]);
    await holds(nn.convTranspose1d(pair, pair, { stride: 2, outputPadding: 1 }), [
      [[1, 10, 10, 100, 0]],
    ]);
    await holds(nn.maxPool1d(row, 3, { ceilMode: true }), [[[3, 4]]]);
    await holds(nn.avgPool1d(row, 2, { padding: 1, countIncludePad: false }), [[[1, 2.5, 4]]]);
    await holds(nn.adaptiveAvgPool1d(row, 3), [[[1.5, 2.5, 3.5]]]);
    await holds(nn.leakyRelu(wgt.asarray([-2, 2]), 0.5), [-1, 2]);
    await holds(nn.embedding([1, 0], wgt.asarray([[5], [6]])), [[6], [5]]);
    const unit = wgt.asarray([[[99, 101]]]);
    await isNear(nn.layerNorm(pair, 2, { bias: wgt.full(2, 100), eps: 0 }), unit);
    await isNear(nn.groupNorm(pair, 1, { bias, eps: 0 }), unit);
    await isNear(nn.batchNorm(pair, { bias, eps: 0, training: true }), unit);
    await isNear(nn.rmsNorm(wgt.asarray([3, -3]), 2), wgt.asarray([1, -1]));
    const turned = nn.rotaryEmbedding(wgt.asarray([1, 0]), wgt.asarray(1));
    await isNear(turned, wgt.asarray([Math.cos(1), Math.sin(1)]));
    const target = wgt.asarray([0, 1], { dtype: "int32" });
    const losses = nn.crossEntropy(wgt.zeros([2, 4]), target, {
      ignoreIndex: 1,
      reduction: "none",
    });
    await isNear(losses, wgt.asarray([Math.log(4), 0]));
  });
});

describe("on a GPU", () => {
  runOn("gpu", { kernels: true });

  test("a bad index behind a step's input skips the step, and loses nothing", async () => {
    const weight = wgt.asarray([1, 2]);
    const optimizer = new nn.SGD([weight], { lr: 1, momentum: 0.5 });
    const subtract = wgt.compile((target, x) => void target.subtractAssign(x));
    const found = (index) => wgt.asarray([1, 1]).take(wgt.asarray([0, index], { dtype: "int32" }));
    const steps = [(x) => optimizer.step([x]), (x) => subtract(weight, x)];
    for (const [done, step] of steps.entries()) {
      step(found(7));
      step(found(1));
      await fails(() => weight.data(), "IndexError", "index 7");
      await holds(weight, [0 - done, 1 - done]);
    }
    const spoilt = found(7);
    subtract(spoilt, weight);
    for (let read = 0; read < 2; read++) await fails(() => spoilt.data(), "IndexError", "index 7");
  });

  test.each([
    ["in rows", [2, 4, 3, 8], 300],
    ["in tiles", [64, 4, 70, 4], 21],
  ])("attention %s agrees with the host", async (_, [batch, heads, queries, features], keys) => {
    function attend(device) {
      const generator = new wgt.random.Generator(0, { device });
      const shape = [batch, heads / 2, keys, features];
      return nn.scaledDotProductAttention(
        generator.uniform([batch, heads, queries, features]),
        generator.uniform(shape).multiply(4),
        generator.uniform(shape),
        { attnMask: generator.uniform([batch, 1, 1, keys]).less(0.8), enableGqa: true },
      );
    }
    await isNear(attend("gpu"), await attend("host").toDevice("gpu"));
  });

  test("a kernel runs, has a gradient, and names the line of a fault", async () => {
    const arrays = { inputs: { x: "float32" }, outputs: { y: "float32" } };
    using square = await wgt.kernel({
      ...arrays,
      body: "y[index] = x[index] * x[index];",
      gradient: ([x], _, [cotangent]) => [x.multiply(cotangent).multiply(2)],
    });
    const [value, gradient] = wgt.valueAndGrad((x) => square([x])[0].sum())(wgt.asarray([1, -3]));
    await holds(value, 10);
    await holds(gradient, [2, -6]);

    const body = "let a = 1.0;\n\ny[index] = a + missing;";
    await fails(() => wgt.kernel({ ...arrays, body }), "ValueError", /3:16.*missing/s);
    await holds(square([wgt.asarray([4])])[0], [16]);
  });
});

describe("with no other tensors", () => {
  runOn("gpu", { kernels: true });

  test("1,000 tokens compile nothing new, never copy the cache, and hold flat memory", async () => {
    const [vocabulary, width, longest] = [16, 32, 4096];
    const generator = new wgt.random.Generator(0);
    const table = generator.normal([vocabulary, width]);
    const [keys, values] = [0, 1].map(() => wgt.zeros([longest, width]));
    const [length, token] = [[], [1]].map((shape) => wgt.zeros(shape, { dtype: "int32" }));
    const step = wgt.compile(() => {
      const x = nn.rotaryEmbedding(nn.embedding(token, table), length);
      wgt.dynamicUpdate(keys, length, x);
      wgt.dynamicUpdate(values, length, x.tanh());
      length.assign(length.add(1));
      const y = nn.scaledDotProductAttention(x, keys, values, { keyLength: length });
      token.assign(nn.linear(y, table).argmin(-1).astype("int32"));
    });
    async function generate(count) {
      for (let i = 1; i <= count; i++) {
        step();
        if (i % 5 === 0) await token.item();
      }
      return wgt.memory();
    }

    const early = await generate(5);
    const late = await generate(995);
    await holds(length, 1000);
    expect(await keys.abs().sum(1).greater(0).sum().item()).toBe(1000);
    expect([late.compiles, late.liveBytes]).toEqual([early.compiles, early.liveBytes]);
    expect(late.peakBytes - late.liveBytes).toBeLessThan(longest * width * 4);
  });
});
