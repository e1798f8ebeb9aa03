import * as wgt from "wgtensor";

import { addCount, type Library, type Programs, wrapped } from "../library.js";

type Tensor = wgt.Tensor;

function programs(p: number[]): Programs<Tensor> {
  const turned = (x: Tensor, side: number): Tensor => (p[side] ? x.T : x);
  return {
    add: wgt.add,
    add_transposed: (a, b) => a.add(b.T),
    chain: (a, b, c) => a.multiply(b).add(c).tanh().multiply(0.5),
    stepped: (x) => x.at("...", { step: p[0] }).copy(),
    sum: (x) => x.sum(p.at(0)),
    max: (x) => x.max(p[0]),
    argmax: (x) => x.argmax(p[0]),
    softmax: (x) => x.softmax(p[0]),
    layer_norm(x, scale, shift) {
      const centred = x.subtract(x.mean(-1, { keepdims: true }));
      const variance = centred.square().mean(-1, { keepdims: true });
      return centred.multiply(variance.add(1e-5).rsqrt()).multiply(scale).add(shift);
    },
    permute: (x) => x.permuteDims(p).copy(),
    matmul: (a, b) => turned(a, 0).matmul(turned(b, 1)),
    cumulative_sum: (x) => x.cumulativeSum(p[0]),
    sort: (x) => x.sort(),
    take: (x, indices) => x.take(indices, 0),
    scatter_add(values, indices) {
      const totals = wgt.zeros([p[0], ...values.shape.slice(1)]);
      wgt.scatterAdd(totals, [indices], values);
      return totals;
    },
    conv: (x, weight) => wgt.nn.conv2d(x, weight, { padding: p[0] }),
    attention: (query, key, value) => wgt.nn.scaledDotProductAttention(query, key, value),
    network: (x, w1, b1, w2) => x.matmul(w1).add(b1).relu().matmul(w2).softmax(),
    many_adds(a, b) {
      for (let i = 0; i < addCount; i++) a = a.add(b);
      return a;
    },
  };
}

export async function open(models: boolean): Promise<Library<Tensor>> {
  const runtime = await wgt.init(models ? { models } : undefined);
  if (runtime.device === "host") throw new Error(runtime.fallback?.message);
  return {
    device: runtime.gpuDevice,
    programs: (p) =>
      wrapped(
        programs(p),
        (run) =>
          (...inputs) =>
            wgt.scope(() => run(...inputs)),
      ),
    upload: (elements, shape, dtype) =>
      wgt.scope(() => {
        const x = wgt.asarray(elements, { shape });
        if (!dtype || dtype === "float32") return x;
        const converted = x.astype(dtype as wgt.Dtype);
        wgt.evaluate(converted);
        return converted;
      }),
    launch(result) {
      wgt.evaluate(result);
      return undefined;
    },
    finish: wgt.synchronize,
    read: (result) =>
      wgt.scope(() =>
        (result.dtype === "float32" ? result : result.astype("float32")).data("float32"),
      ),
    readInto: (result, target) => result.download(target),
    dispose: wgt.dispose,
  };
}
