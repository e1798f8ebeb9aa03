import { describe, expect, test } from "vitest";
import * as wgt from "wgtensor";

import { fails, holds, runOn } from "./support.js";

describe.each(["gpu", "host"])("on the %s", (device) => {
  runOn(device);
  const grid = () =>
    wgt.asarray([
      [1, 2, 3],
      [4, 5, 6],
    ]);

  test("lists give the dtype of their items", async () => {
    for (const [list, dtype] of [
      [[1, 2.5], "float32"],
      [[true, false], "bool"],
      [[], "float32"],
      [3, "float32"],
      [[[], []], "float32"],
      [[{ re: 1, im: -2 }], "complex64"],
    ]) {
      const x = wgt.asarray(list);
      expect([x.dtype, x.device]).toEqual([dtype, device]);
      await holds(x, list);
    }
    expect(await wgt.asarray([-(2n ** 63n), 5]).data()).toEqual(
      new BigInt64Array([-(2n ** 63n), 5n]),
    );
    expect(await wgt.asarray([2n ** 64n - 1n]).data()).toEqual(
      new BigUint64Array([2n ** 64n - 1n]),
    );
    await holds(wgt.asarray([0.1], { dtype: "float64" }), [0.1]);
    await holds(wgt.asarray([0.1], { dtype: "float16" }), [0.0999755859375]);
    await holds(wgt.asarray([new Int8Array([1, 2]), [3, 4]], { shape: [-1] }), [1, 2, 3, 4]);
  });

  test("typed arrays keep their dtype, and are copied at once", async () => {
    for (const Type of [
      Int8Array,
      Uint8Array,
      Int16Array,
      Uint16Array,
      Int32Array,
      Uint32Array,
      Float32Array,
      Float64Array,
    ]) {
      const source = new Type([9, 1, 2, 3, 9]).subarray(1, 4);
      const x = wgt.asarray(source);
      source.fill(0);
      expect(await x.data()).toEqual(new Type([1, 2, 3]));
      await holds(x.at("1:"), [2, 3]);
    }
    await holds(wgt.fromBytes(new Uint16Array([0x3c00, 0xc000]), [2], "float16"), [1, -2]);
    const reused = new Float32Array(8);
    await grid().T.download(reused.subarray(1, 7));
    expect([...reused]).toEqual([0, 1, 4, 2, 5, 3, 6, 0]);
    await fails(() => grid().download(new Int32Array(6)), "ValueError", "6 elements of int32");
    expect(await grid().data("int16")).toEqual(new Int16Array([1, 2, 3, 4, 5, 6]));
  });

  test("an image has rows, columns and four channels", async () => {
    const data = new Uint8ClampedArray([1, 2, 3, 4, 5, 6, 7, 8]);
    const image = globalThis.ImageData ? new ImageData(data, 1, 2) : { data, width: 1, height: 2 };
    expect(wgt.asarray(image).dtype).toBe("uint8");
    await holds(wgt.asarray(image), [[[1, 2, 3, 4]], [[5, 6, 7, 8]]]);
  });

  test("a large array crosses whole, in several parts", async () => {
    const source = new Uint8Array(60_000_003);
    for (let i = 0; i < source.length; i++) source[i] = i % 251;
    using x = wgt.asarray(source);
    using tail = x.at("3:");
    expect((await tail.data()).every((byte, i) => byte === (i + 3) % 251)).toBe(true);
  });

  test("creation", async () => {
    await holds(wgt.arange(3), [0, 1, 2]);
    await holds(wgt.arange(1, 2, 0.25), [1, 1.25, 1.5, 1.75]);
    expect(wgt.arange(1, 4, { dtype: "int8" }).dtype).toBe("int8");
    expect([wgt.full(1, 2), wgt.full(1, 2n), wgt.full(1, true)].map((x) => x.dtype)).toEqual([
      "float32",
      "int64",
      "bool",
    ]);
    await holds(wgt.linspace(0, 1, 4, { endpoint: false }), [0, 0.25, 0.5, 0.75]);
    await holds(wgt.eye(2, { columns: 3, k: 1 }), [
      [0, 1, 0],
      [0, 0, 1],
    ]);
    await holds(wgt.onesLike(grid()).tril().add(wgt.zerosLike(grid())).triu(), [
      [1, 0, 0],
      [0, 1, 0],
    ]);
    await holds(wgt.meshgrid([wgt.arange(2), wgt.arange(3)])[1], [
      [0, 0],
      [1, 1],
      [2, 2],
    ]);
  });

  test("random numbers depend only on the seed and the position", async () => {
    const generator = new wgt.random.Generator(7);
    const drawn = await wgt.concat([generator.uniform(2), generator.uniform(3)]).toArray();
    await holds(new wgt.random.Generator(7n, { device: "host" }).uniform(5), drawn);
    expect(await generator.normal(10000).std().item()).toBeCloseTo(1, 1);
    await fails(() => new wgt.random.Generator(0.5).uniform(1), "ValueError", "seed");
  });

  test("plain numbers take the tensor's dtype", async () => {
    const x = wgt.asarray([1, 2], { dtype: "int8" });
    expect(
      [x.add(1), x.add(0.5), wgt.subtract(1n, x), x.multiply({ re: 0, im: 1 })].map((y) => y.dtype),
    ).toEqual(["int8", "float32", "int8", "complex64"]);
    expect(
      await wgt
        .zeros(1, { dtype: "uint64" })
        .add(2n ** 64n - 1n)
        .data(),
    ).toEqual(new BigUint64Array([2n ** 64n - 1n]));
    await holds(wgt.ones(1).copysign(-0), [-1]);
    await fails(() => x.add(300), "ValueError", "300 does not fit in int8");
    await fails(() => wgt.arange(1).add(2n ** 64n), "ValueError", "does not fit");
    await fails(() => wgt.full(1, 2n ** 60n).item(), "ValueError", "bigints");
  });

  test("views and rearrangements", async () => {
    const x = grid();
    expect([x.T.shape, x.mT.strides, x.ndim, x.size, String(x)]).toEqual([
      [3, 2],
      [1, 3],
      2,
      6,
      `Tensor(shape=[2, 3], dtype=float32, device=${device})`,
    ]);
    await holds(x.at(-1, "::-2"), [6, 4]);
    await holds(x.at("...", null, { start: 2 }), [[[3]], [[6]]]);
    await holds(x.reshape([3, -1]).transpose().flip(0), [
      [2, 4, 6],
      [1, 3, 5],
    ]);
    await holds(
      x.expandDims(0).permuteDims([2, 0, 1]).moveaxis(0, -1).swapaxes(0, 1).squeeze(),
      await x.toArray(),
    );
    await holds(x.asStrided([2, 2], [1, 1], 1), [
      [2, 3],
      [3, 4],
    ]);
    await holds(wgt.stack(x.unstack(1)).roll(1).at(0).tile(2).repeat(2), [6, 6, 1, 1, 6, 6, 1, 1]);
    await holds(
      x
        .at(0)
        .pad([[2, 1]], { mode: "reflect" })
        .pad(1, { value: 9 }),
      [9, 3, 2, 1, 2, 3, 2, 9],
    );
    await holds(wgt.broadcastArrays(x.at(0, 0), x.at(0).broadcastTo([1, 3]))[0], [[1, 1, 1]]);
    expect([
      wgt.broadcastShapes([2, 1], 3),
      wgt.resultType("int8", "uint8"),
      wgt.canCast("int64", "int8"),
    ]).toEqual([[2, 3], "int16", false]);
    expect(wgt.zeros(1000).unstack()).toHaveLength(1000);
  });

  test("the options of reductions, products and sorts", async () => {
    const x = grid();
    await holds(x.sum(0, { keepdims: true, dtype: "int8" }), [[5, 7, 9]]);
    await holds(x.var(1, { correction: 1 }), [1, 1]);
    await holds(x.vectorNorm(null, { ord: Infinity }), 6);
    await holds(x.greater(2).countNonzero([0, 1]), 4);
    await holds(x.at(0).cumulativeProd(0, { includeInitial: true }).cumulativeSum(), [1, 2, 4, 10]);
    await holds(x.diff(1, { n: 2, prepend: 0 }), [
      [0, 0],
      [-3, 0],
    ]);
    await holds(
      x.less(2).where(x.prelu(2), x.clip(null, 3).divide(8).round(1).multiply(10).round()),
      [
        [1, 2, 4],
        [4, 4, 4],
      ],
    );
    for (const product of [
      x.dot(x.T),
      x.tensordot(x, [[1], [1]]),
      x.tensordot(x.T, 1),
      wgt.einsum("ik,jk", x, x),
      x.at(":", null).vecdot(x),
    ]) {
      await holds(product, [
        [14, 32],
        [32, 77],
      ]);
    }
    await holds(x.sort(0, { descending: true }).argsort(0).at(":", 0), [1, 0]);
    await holds(x.topK(1, { axis: 0, largest: false }).values, [[1, 2, 3]]);
    await holds(x.at(0).searchsorted(2, { side: "right" }), 2);
    await holds(x.at(0).isin(2, { invert: true }), [true, false, true]);
  });

  test("every view sees a write, and earlier results and reads do not", async () => {
    const x = grid();
    const [before, read] = [x.add(0), x.toArray()];
    x.at(0).assign(7);
    x.T.at(2).addAssign(1);
    x.multiplyAssign(4);
    x.divideAssign(2);
    x.subtractAssign(x.at(0, 0));
    await holds(x, [
      [0, 0, 2],
      [-6, -4, 0],
    ]);
    await holds(before, await read);
    expect(await read).toEqual([
      [1, 2, 3],
      [4, 5, 6],
    ]);
  });

  test("indexing with lists and tensors", async () => {
    const x = grid();
    await holds(x.at([1, 0], [2, -3]), [6, 1]);
    await holds(x.take([[5], [0]]), [[6], [1]]);
    await holds(x.takeAlongAxis(x.argmax(1, { keepdims: true })), [[3], [6]]);
    x.scatter([":", [0, 0]], wgt.asarray([8, 9]));
    x.scatterAdd([[1, 1], 1], 10);
    x.scatter([x.equal(3)], 0);
    await holds(x, [
      [9, 2, 0],
      [9, 25, 6],
    ]);
  });

  test("a shape that depends on data is awaited, with the values at the call", async () => {
    const x = grid();
    const mask = x.greater(4);
    const results = [
      x.gatherAsync([mask]),
      mask.nonzero(),
      x.floorDivide(3).uniqueAll(),
      x.repeatAsync(wgt.asarray([0n, 2n]), 0),
      x.toDevice("host"),
    ];
    mask.assign(true);
    x.assign(0);
    const [masked, [rows], { counts }, repeated, moved] = await Promise.all(results);
    await holds(masked, [5, 6]);
    await holds(rows, [1, 1]);
    await holds(counts, [2, 3, 1]);
    await holds(repeated.at(":", 0), [4, 4]);
    await holds(moved.at(0), [1, 2, 3]);
    await x.scatterAsync([[false, true]], wgt.asarray([1, 2, 3]));
    await x.scatterAddAsync([":", [true, false, true]], 1);
    await holds(x, [
      [1, 0, 1],
      [2, 2, 4],
    ]);
    await fails(() => x.at(mask), "ValueError", "await gatherAsync");
  });

  test("an index out of range spoils what is computed from it", async () => {
    const found = grid().take([6]).add(1);
    for (const read of [
      () => found.data(),
      () => found.at("::-1").format(),
      () => found.nonzero(),
    ]) {
      await fails(read, "IndexError", "take: index 6 is out of range");
    }
    await fails(() => grid().assign(found), "IndexError", "index 6");
  });

  test("a write through an index out of range changes nothing, and is reported once", async () => {
    const writes = [
      (x) => x.scatter([[0, 2]], 0),
      (x) => x.scatterAdd([[0, 2]], 1),
      (x) => x.assign(x.take([9])),
      (x) => x.at(0).addAssign(x.take([9])),
    ];
    for (const write of writes) {
      const x = grid();
      write(x);
      await fails(() => x.sum().item(), "IndexError", "out of range");
      await holds(x, [
        [1, 2, 3],
        [4, 5, 6],
      ]);
    }
  });

  test.each([-1, 150])(
    "a long loop of lookups finds a bad index at step %i, if any",
    async (bad) => {
      const table = wgt.asarray([1, 2]);
      const written = wgt.zeros(2);
      let total = wgt.zeros(1);
      for (let step = 0; step < 300; step++) {
        const found = table.take([step === bad ? 5 : 1]);
        total = total.add(found);
        written.at("1:").addAssign(found);
      }
      if (bad < 0) await holds(total, [600]);
      else await fails(() => written.data(), "IndexError", "index 5");
      await holds(written, [0, bad < 0 ? 600 : 2 * bad]);
      if (bad >= 0) await fails(() => total.data(), "IndexError", "index 5");
    },
  );

  test("exact mode gives the host's bits, and ends with its function", async () => {
    const program = (place) => {
      const x = new wgt.random.Generator(1, { device: place }).uniform([70, 301]).multiply(9);
      return x.sin().matmul(x.T.exp()).divide(x.sum()).toBytes();
    };
    expect(await wgt.exact(() => program(device))).toEqual(await wgt.exact(() => program("host")));
    await fails(() => wgt.exact(() => grid().tan()), "ValueError", "no exact form");
    await fails(() => wgt.exact(async () => grid()), "ValueError", "cannot span an await");
    expect([await wgt.exact(wgt.isExact), wgt.isExact()]).toEqual([true, false]);
  });

  test("bad input is an Error that says what is wrong", async () => {
    const x = grid();
    const cyclic = [];
    cyclic.push(cyclic);
    const calls = [
      [() => x.matmul(x), "ShapeError", "cannot multiply (2, 3) by (2, 3)"],
      [() => x.sum(2), "ShapeError", "axis 2"],
      [() => x.sum(0.5), "DtypeError", "expected an integer, and got 0.5"],
      [() => x.sum({ axis: 0 }), "DtypeError", "sum: it cannot take"],
      [() => x.add([1, 2, 3]), "DtypeError", "asarray"],
      [() => x.add(), "DtypeError", "got nothing"],
      [() => x.add(Promise.resolve(x)), "DtypeError", "await it first"],
      [() => x.astype("float"), "DtypeError", '"float"'],
      [() => x.reshape(cyclic), "DtypeError", "reshape"],
      [() => x.at(2), "IndexError", "index 2 is out of range"],
      [() => x.at("1-2"), "IndexError", "not a slice"],
      [() => x.at({ end: 1 }), "IndexError", "start, stop and step"],
      [() => x.at(undefined), "IndexError", "not an index"],
      [() => x.take([0.5]), "IndexError", "integers"],
      [() => x.item(), "ShapeError", "toArray"],
      [() => x + 1, "TypeError", "no operators"],
      [() => wgt.zeros(1, { device: "cuda" }), "DtypeError", "gpu, host"],
      [() => wgt.zeros([2 ** 20, 2 ** 20]).data(), "MemoryError", "largest buffer"],
      [() => wgt.asarray([[1], [2, 3]]), "ShapeError", "ragged"],
      [() => wgt.asarray([1, [2]]), "ShapeError", "ragged"],
      [() => wgt.asarray(cyclic), "ShapeError", "deep"],
      [() => wgt.asarray(["1"]), "DtypeError", "String"],
      [() => wgt.asarray([1, null]), "DtypeError", "Null"],
      [() => wgt.asarray([x]), "DtypeError", "stack"],
      [() => wgt.asarray([256], { dtype: "uint8" }), "ValueError", "256"],
      [() => wgt.asarray([2n ** 64n]), "ValueError", "64 bits"],
      [() => wgt.fromBytes(new Uint8Array(3), [1], "float32"), "ShapeError", "3 bytes"],
    ];
    for (const [run, name, words] of calls) await fails(run, name, words);
    // An exception that left the module would leak its stack.
    for (let i = 0; i < 20000; i++) expect(() => x.reshape(5)).toThrow();
    await holds(x.sum(), 21);
  });
});
