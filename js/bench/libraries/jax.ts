import { defaultDevice, getWebGPUDevice, init, jit, lax, nn, numpy as np } from "@jax-js/jax";

import { addCount, type Library, type Programs, wrapped } from "../library.js";

const mostInFlight = 8;

/** Compiled, as its manual advises, and without consuming the arguments. */
function compiled(
  program: (...inputs: np.Array[]) => np.Array,
): (...inputs: np.Array[]) => np.Array {
  const run = jit(program);
  return (...inputs) => run(...inputs.map((input) => input.ref));
}

function programs(p: number[]): Programs<np.Array> {
  const turned = (x: np.Array, side: number): np.Array => (p[side] ? x.transpose() : x);
  return {
    add: (a, b) => a.add(b),
    add_transposed: (a, b) => a.add(b.transpose()),
    chain: (a, b, c) => np.tanh(a.mul(b).add(c)).mul(0.5),
    sum: (x) => x.sum(p.at(0)),
    max: (x) => x.max(p[0]),
    argmax: (x) => np.argmax(x, p[0]),
    softmax: (x) => nn.softmax(x, p.at(0)),
    layer_norm: (x, scale, shift) => nn.standardize(x).mul(scale).add(shift),
    permute: (x) => x.transpose(p),
    matmul: (a, b) => np.matmul(turned(a, 0), turned(b, 1)),
    cumulative_sum: (x) => np.cumsum(x, p[0]),
    sort: (x) => np.sort(x),
    take: (x, indices) => np.take(x, indices, 0),
    conv: (x, weight) => lax.conv(x, weight, [1, 1], "SAME"),
    attention: (query, key, value) => nn.dotProductAttention(query, key, value),
    network: (x, w1, b1, w2) => nn.softmax(np.matmul(nn.relu(np.matmul(x, w1).add(b1)), w2)),
  };
}

export async function open(): Promise<Library<np.Array>> {
  if (!(await init("webgpu")).includes("webgpu"))
    throw new Error("its WebGPU backend did not start");
  defaultDevice("webgpu");
  const inFlight: Promise<void>[] = [];
  return {
    device: getWebGPUDevice(),
    programs: (p) => ({
      ...wrapped(programs(p), compiled),
      many_adds(a, b) {
        let total = a.ref;
        for (let i = 0; i < addCount; i++) total = total.add(b.ref);
        return total;
      },
    }),
    layouts: { attention: Array<number[]>(4).fill([0, 2, 1, 3]) },
    upload(elements, shape, dtype = "float32") {
      const known = [np.float32, np.float16, np.int32].find((one: string) => one === dtype);
      if (!known) throw new Error(`no ${dtype}`);
      const x = np.array(elements, { shape });
      return dtype === "float32" ? x : jit((given: np.Array) => given.astype(known))(x);
    },
    // It has no way to submit without a read, so several are kept in flight.
    async launch(result) {
      const held = result.ref;
      inFlight.push(
        held.blockUntilReady().then(() => {
          held.dispose();
        }),
      );
      if (inFlight.length > mostInFlight) await inFlight.shift();
    },
    finish: () => Promise.all(inFlight.splice(0)),
    read: (result) => result.ref.astype(np.float32).data() as Promise<Float32Array>,
    dispose(result) {
      result.dispose();
    },
  };
}
