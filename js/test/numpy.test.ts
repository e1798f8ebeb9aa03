// The cases of numpy_test.cpp, whose answers NumPy wrote.

import { describe, expect, test } from "vitest";
import * as wgt from "wgtensor";

import { fails, numpyFile, runOn } from "./support.js";

const textOf = async (name) => new TextDecoder().decode(await numpyFile(name));
const load = async (name, options) => wgt.fromNpy(await numpyFile(name), options);

const cases = (await textOf("operations.txt"))
  .trim()
  .split("\n")
  .map((line, index) => {
    const [group, dtype, name, comparison, arity] = line.split(" ");
    return { index, group, dtype, name, comparison, arity: Number(arity) };
  });

function run({ group, name }, inputs, dtype) {
  const method = name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  const rest = { reduction: [-1], cast: [dtype] }[group] ?? inputs.slice(1);
  return inputs[0][method](...rest);
}

/** One last place of float16, or four of float32, whose subnormal results may flush. */
function agree(comparison, dtype, found, expected) {
  if (Object.is(found, expected)) return true;
  if (comparison === "exactly" || typeof found === "bigint") return false;
  const [tolerance, floor] =
    comparison === "equally"
      ? [0, 0]
      : dtype === "float16"
        ? [2 ** -10, 2 ** -14]
        : [2 ** -21, 2 ** -105];
  return (
    Number.isFinite(expected) &&
    Math.abs(found - expected) <= tolerance * Math.max(floor, Math.abs(expected))
  );
}

async function check(one) {
  const files = Array.from({ length: one.arity }, (_, i) => load(`${one.index}_${i + 1}.npy`));
  const expected = await load(`${one.index}_0.npy`, { device: "host" });
  const found = run(one, await Promise.all(files), expected.dtype);
  const label = `${one.name} of ${one.dtype}, case ${one.index}`;
  expect([found.dtype, found.shape], label).toEqual([expected.dtype, expected.shape]);
  const [given, right] = await Promise.all([found.data(), expected.data()]);
  const wrong = given.findIndex((value, i) => !agree(one.comparison, found.dtype, value, right[i]));
  expect(wrong, `${label}: ${given[wrong]} for ${right[wrong]}`).toBe(-1);
}

describe.each(["gpu", "host"])("on the %s", (device) => {
  runOn(device);

  test.each(["elementwise", "reduction", "matmul", "cast"])("%s is NumPy's", async (group) => {
    const chosen = cases.filter((one) => one.group === group);
    expect(chosen.length).toBeGreaterThan(20);
    while (chosen.length > 0) await Promise.all(chosen.splice(0, 16).map(check));
  });

  test("printing is NumPy's", async () => {
    for (let index = 0; index < 250; index++) {
      const x = await load(`printed/${index}.npy`);
      expect(await x.format()).toBe(await textOf(`printed/${index}.txt`));
    }
  });

  test.each(["bool", "int16", "uint64", "float16", "float32", "complex128"])(
    "every form of a .npy file of %s loads and saves as the plain one",
    async (dtype) => {
      const plain = [...(await numpyFile(`formats/${dtype}.npy`))];
      for (const form of ["1littleC", "1bigF", "2littleF", "3bigC"]) {
        expect([...(await (await load(`formats/${dtype}.${form}.npy`)).toNpy())]).toEqual(plain);
      }
    },
  );

  test(".safetensors loads as its library writes it, and as this one does", async () => {
    const first = wgt.fromSafetensors(await numpyFile("archives/model.safetensors"));
    const odd = {
      'größe "1"': wgt.full([], 3, { dtype: "bfloat16" }),
      ["__proto__"]: wgt.zeros([0, 2]),
    };
    const second = wgt.fromSafetensors((await wgt.toSafetensors({ ...first, ...odd })).buffer);
    expect(Object.keys(first)).toHaveLength(13);
    for (const dtype of Object.keys(first)) {
      expect([...(await second[dtype].toNpy())]).toEqual([
        ...(await numpyFile(`formats/${dtype}.npy`)),
      ]);
    }
    expect(await second['größe "1"'].item()).toBe(3);
    expect(Object.getOwnPropertyDescriptor(second, "__proto__").value.shape).toEqual([0, 2]);
  });

  test("a bad file names the cause, and leaves nothing behind", async () => {
    const npy = await numpyFile("formats/float32.npy");
    const model = await numpyFile("archives/model.safetensors");
    const before = wgt.memory().liveBytes;
    await fails(() => load("foreign/objects.npy"), "FileError", "Python objects");
    await fails(() => load("foreign/archive.npz"), "FileError", ".npz");
    await fails(() => wgt.fromNpy(npy.subarray(0, -1)), "FileError", "cut short");
    await fails(() => wgt.fromNpy("points.npy"), "DtypeError", "ArrayBuffer");
    await fails(() => wgt.fromSafetensors(model.subarray(0, -1)), "FileError", "cut short");
    await fails(
      () => wgt.fromSafetensors(new TextEncoder().encode("<!doctype html>")),
      "FileError",
      "not .safetensors",
    );
    for (const [json, words] of [
      ["{", "malformed"],
      ["null", "malformed"],
      ['{"a":{"dtype":"F32","shape":[-1],"data_offsets":[0,0]}}', "lacks"],
      ['{"a":{"dtype":"F8","shape":[0],"data_offsets":[0,0]}}', "F8"],
    ]) {
      const file = new Uint8Array([
        json.length,
        0,
        0,
        0,
        0,
        0,
        0,
        0,
        ...new TextEncoder().encode(json),
      ]);
      await fails(() => wgt.fromSafetensors(file), "FileError", words);
    }
    expect(wgt.memory().liveBytes).toBeLessThanOrEqual(before);
  });
});
