import { afterAll, beforeAll, expect } from "vitest";
import * as wgt from "wgtensor";

export const isNode = typeof process === "object" && process.versions?.node !== undefined;

/** Runs the tests of a suite on one device. With no adapter they fail; none skips. */
export function runOn(device, options = {}) {
  beforeAll(() => wgt.init({ device, ...options }));
  afterAll(wgt.shutdown);
}

/** A file that write_numpy_cases.py wrote. */
export async function numpyFile(name) {
  if (!isNode) return new Uint8Array(await (await fetch(`/${name}`)).arrayBuffer());
  const { readFile } = await import(/* @vite-ignore */ "node:fs/promises");
  return readFile(new URL(`../../build/tests/numpy_cases/${name}`, import.meta.url));
}

export async function holds(x, expected) {
  expect(await (await x).toArray()).toEqual(expected);
}

export async function fails(run, name, words = "") {
  const error = await (async () => run())().then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(Error);
  expect(error.message).toMatch(words);
  expect(error.name).toBe(name);
}

export const nextTask = () => new Promise((resolve) => setTimeout(resolve));

/** Collects garbage until a condition holds. */
export async function collectUntil(isDone) {
  for (let round = 0; round < 200 && !isDone(); round++) {
    await nextTask();
    globalThis.gc();
    await nextTask();
  }
  expect(isDone()).toBe(true);
}

let gpu;

/** A device of the test's own, with the default limits. */
export async function ownDevice() {
  gpu ??= isNode ? (await import(/* @vite-ignore */ `${"webgpu"}`)).create([]) : navigator.gpu;
  return (await gpu.requestAdapter()).requestDevice();
}

/** Calls `before` ahead of each call of a method, with its arguments, which it may change. */
export function intercept(target, method, before) {
  const original = target[method].bind(target);
  target[method] = (...given) => {
    before(...given);
    return original(...given);
  };
}

export const usage = { mapRead: 0x1, copySrc: 0x4, copyDst: 0x8, uniform: 0x40, storage: 0x80 };
