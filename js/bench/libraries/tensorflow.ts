import { WebGPUBackend } from "@tensorflow/tfjs-backend-webgpu";
import * as tf from "@tensorflow/tfjs-core";

import { addCount, type Library } from "../library.js";

export async function open(): Promise<Library<tf.Tensor>> {
  const backend = (await tf.setBackend("webgpu")) && tf.backend();
  if (!(backend instanceof WebGPUBackend)) throw new Error("its WebGPU backend did not start");
  // Otherwise small tensors never reach the GPU.
  tf.env().set("WEBGPU_CPU_FORWARD", false);
  return {
    device: backend.device,
    programs: {
      add: tf.add,
      chain: (a, b, c) => tf.tidy(() => tf.mul(tf.tanh(tf.add(tf.mul(a, b), c)), 0.5)),
      sumRows: (x) => tf.sum(x, 1),
      sumAll: (x) => tf.sum(x),
      softmax: (x) => tf.softmax(x),
      transpose: (x) => tf.transpose(x),
      matmul: (a, b) => tf.matMul(a, b),
      network: (a, b, bias, w2) =>
        tf.tidy(() =>
          tf.softmax(tf.matMul(tf.fused.matMul({ a, b, bias, activation: "relu" }), w2)),
        ),
      manyAdds: (a, b) =>
        tf.tidy(() => {
          for (let i = 0; i < addCount; i++) a = tf.add(a, b);
          return a;
        }),
    },
    upload: (elements, shape) => tf.tensor(elements, shape),
    launch: () => undefined,
    finish() {
      backend.ensureCommandEncoderReady();
      backend.endComputePassEncoder();
      backend.submitQueue();
      return backend.queue.onSubmittedWorkDone();
    },
    read: (result) => result.data<"float32">(),
    dispose: tf.dispose,
  };
}
