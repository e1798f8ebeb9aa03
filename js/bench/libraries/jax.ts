import { defaultDevice, getWebGPUDevice, init, jit, nn, numpy as np } from "@jax-js/jax";

import { addCount, type Library } from "../library.js";

const mostInFlight = 8;

/** Compiled, as its manual advises, and without consuming the arguments. */
function compiled(
  program: (...inputs: np.Array[]) => np.Array,
): (...inputs: np.Array[]) => np.Array {
  const run = jit(program);
  return (...inputs) => run(...inputs.map((input) => input.ref));
}

export async function open(): Promise<Library<np.Array>> {
  if (!(await init("webgpu")).includes("webgpu"))
    throw new Error("its WebGPU backend did not start");
  defaultDevice("webgpu");
  const inFlight: Promise<void>[] = [];
  return {
    device: getWebGPUDevice(),
    programs: {
      add: compiled((a, b) => a.add(b)),
      chain: compiled((a, b, c) => np.tanh(a.mul(b).add(c)).mul(0.5)),
      sumRows: compiled((x) => x.sum(1)),
      sumAll: compiled((x) => x.sum()),
      softmax: compiled((x) => nn.softmax(x)),
      transpose: compiled((x) => x.transpose()),
      matmul: compiled((a, b) => np.matmul(a, b)),
      network: compiled((x, w1, b1, w2) =>
        nn.softmax(np.matmul(nn.relu(np.matmul(x, w1).add(b1)), w2)),
      ),
      manyAdds(a, b) {
        let total = a.ref;
        for (let i = 0; i < addCount; i++) total = total.add(b.ref);
        return total;
      },
    },
    upload: (elements, shape) => np.array(elements, { shape }),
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
    read: (result) => result.ref.data() as Promise<Float32Array>,
    dispose(result) {
      result.dispose();
    },
  };
}
