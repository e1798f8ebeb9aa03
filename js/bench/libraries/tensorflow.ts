import { WebGPUBackend } from "@tensorflow/tfjs-backend-webgpu";
import * as tf from "@tensorflow/tfjs-core";

import { addCount, type Library, type Programs, wrapped } from "../library.js";

function programs(p: number[]): Programs<tf.Tensor> {
  return {
    add: tf.add,
    add_transposed: (a, b) => tf.add(a, tf.transpose(b)),
    chain: (a, b, c) => tf.mul(tf.tanh(tf.add(tf.mul(a, b), c)), 0.5),
    stepped: (x) => tf.stridedSlice(x, [0, 0], x.shape, [1, p[0]]),
    sum: (x) => tf.sum(x, p.at(0)),
    max: (x) => tf.max(x, p[0]),
    argmax: (x) => tf.argMax(x, p[0]),
    softmax: (x) => tf.softmax(x, p.at(0)),
    layer_norm(x, scale, shift) {
      const { mean, variance } = tf.moments(x, -1, true);
      return tf.add(
        tf.mul(tf.mul(tf.sub(x, mean), tf.rsqrt(tf.add(variance, 1e-5))), scale),
        shift,
      );
    },
    permute: (x) => tf.transpose(x, p),
    matmul: (a, b) =>
      a.rank === 1 || b.rank === 1 ? tf.dot(a, b) : tf.matMul(a, b, p[0] === 1, p[1] === 1),
    cumulative_sum: (x) => tf.cumsum(x, p[0]),
    take: (x, indices) => tf.gather(x, indices),
    scatter_add: (values, indices) =>
      tf.scatterND(tf.expandDims(indices, 1), values, [p[0], ...values.shape.slice(1)]),
    conv: (x, weight) => tf.conv2d(x as tf.Tensor4D, weight as tf.Tensor4D, 1, p[0]),
    attention(query, key, value) {
      const scores = tf.matMul(
        tf.mul(query, query.shape[query.rank - 1] ** -0.5),
        key,
        false,
        true,
      );
      return tf.matMul(tf.softmax(scores), value);
    },
    network: (a, b, bias, w2) =>
      tf.softmax(tf.matMul(tf.fused.matMul({ a, b, bias, activation: "relu" }), w2)),
    many_adds(a, b) {
      for (let i = 0; i < addCount; i++) a = tf.add(a, b);
      return a;
    },
  };
}

export async function open(): Promise<Library<tf.Tensor>> {
  const backend = (await tf.setBackend("webgpu")) && tf.backend();
  if (!(backend instanceof WebGPUBackend)) throw new Error("its WebGPU backend did not start");
  // Otherwise small tensors never reach the GPU.
  tf.env().set("WEBGPU_CPU_FORWARD", false);
  return {
    device: backend.device,
    programs: (p) =>
      wrapped(
        programs(p),
        (run) =>
          (...inputs) =>
            tf.tidy(() => run(...inputs)),
      ),
    layouts: {
      conv: [
        [0, 2, 3, 1],
        [2, 3, 1, 0],
        [0, 3, 1, 2],
      ],
    },
    upload(elements, shape, dtype = "float32") {
      if (dtype !== "float32" && dtype !== "int32") throw new Error(`no ${dtype}`);
      const x = tf.tensor(dtype === "int32" ? new Int32Array(elements) : elements, shape);
      // Otherwise it waits for the first kernel.
      backend.uploadToGPU(x.dataId);
      return x;
    },
    launch: () => undefined,
    finish() {
      backend.ensureCommandEncoderReady();
      backend.endComputePassEncoder();
      backend.submitQueue();
      return backend.queue.onSubmittedWorkDone();
    },
    // A tensor keeps what was read of it, so each read is of a new one.
    async read(result) {
      const fresh = tf.mul(result, 1);
      return fresh.data<"float32">().finally(() => {
        fresh.dispose();
      });
    },
    dispose: tf.dispose,
  };
}
