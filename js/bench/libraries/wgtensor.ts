import * as wgt from "wgtensor";

import { addCount, type Library } from "../library.js";

export async function open(): Promise<Library<wgt.Tensor>> {
  const runtime = await wgt.init();
  if (runtime.device === "host") throw new Error(runtime.fallback?.message);
  return {
    device: runtime.gpuDevice,
    programs: {
      add: wgt.add,
      chain: (a, b, c) => wgt.scope(() => a.multiply(b).add(c).tanh().multiply(0.5)),
      sumRows: (x) => x.sum(1),
      sumAll: (x) => x.sum(),
      softmax: (x) => x.softmax(),
      transpose: (x) => wgt.scope(() => x.T.copy()),
      matmul: wgt.matmul,
      network: (x, w1, b1, w2) => wgt.scope(() => x.matmul(w1).add(b1).relu().matmul(w2).softmax()),
      manyAdds: (a, b) =>
        wgt.scope(() => {
          for (let i = 0; i < addCount; i++) a = a.add(b);
          return a;
        }),
    },
    upload: (elements, shape) => wgt.asarray(elements, { shape }),
    launch(result) {
      wgt.evaluate(result);
      return undefined;
    },
    finish: wgt.synchronize,
    read: (result) => result.data("float32"),
    dispose: wgt.dispose,
  };
}
