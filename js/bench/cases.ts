import { addCount } from "./library.js";

type Inputs = Float32Array[];

export interface Case {
  name: string;
  program: string;
  parameters?: number[];
  /** Of the inputs, which are uniform on [-1, 1). */
  shapes: number[][];
  /** One element of the result, in plain JavaScript. */
  expected: (inputs: Inputs, index: number) => number;
  /** For the error allowed: the size of the numbers that are summed. */
  scale?: number;
}

function total(count: number, term: (i: number) => number): number {
  let sum = 0;
  for (let i = 0; i < count; i++) sum += term(i);
  return sum;
}

export function networkCase(batch: number): Case {
  const [width, hidden, classes] = [64, 128, 10];
  return {
    name: "small network",
    program: "network",
    shapes: [[batch, width], [width, hidden], [hidden], [hidden, classes]],
    expected([x, w1, b1, w2], index) {
      const row = Math.floor(index / classes) * width;
      const unit = (j: number): number =>
        Math.max(total(width, (k) => x[row + k] * w1[k * hidden + j]) + b1[j], 0);
      const logit = (c: number): number => total(hidden, (j) => unit(j) * w2[j * classes + c]);
      return 1 / total(classes, (c) => Math.exp(logit(c) - logit(index % classes)));
    },
  };
}

export const manyAddsCase: Case = {
  name: `${String(addCount)} small adds`,
  program: "many_adds",
  shapes: [[1024], [1024]],
  expected: ([a, b], i) => a[i] + addCount * b[i],
  scale: addCount,
};

/** The cases on matrices of `n` by `n`, and the small ones. */
export function casesOfSize(n: number): Case[] {
  const square = [n, n];
  const half = n / 2;
  const row = (index: number): number => Math.floor(index / n) * n;
  return [
    { name: "add", program: "add", shapes: [square, square], expected: ([a, b], i) => a[i] + b[i] },
    {
      name: "tanh(a·b+c)·0.5",
      program: "chain",
      shapes: [square, square, square],
      expected: ([a, b, c], i) => Math.tanh(a[i] * b[i] + c[i]) * 0.5,
    },
    {
      name: "sum, all",
      program: "sum",
      shapes: [square],
      expected: ([x]) => total(n * n, (i) => x[i]),
      scale: n,
    },
    {
      name: "sum, axis 1",
      program: "sum",
      parameters: [1],
      shapes: [square],
      expected: ([x], i) => total(n, (j) => x[i * n + j]),
      scale: Math.sqrt(n),
    },
    {
      name: "softmax",
      program: "softmax",
      parameters: [1],
      shapes: [square],
      expected: ([x], i) => Math.exp(x[i]) / total(n, (j) => Math.exp(x[row(i) + j])),
      scale: 1 / n,
    },
    {
      name: "transpose",
      program: "permute",
      parameters: [1, 0],
      shapes: [square],
      expected: ([x], i) => x[(i % n) * n + Math.floor(i / n)],
    },
    {
      name: "matmul",
      program: "matmul",
      shapes: [
        [half, half],
        [half, half],
      ],
      expected: ([a, b], i) => total(half, (k) => a[i - (i % half) + k] * b[k * half + (i % half)]),
      scale: Math.sqrt(n),
    },
    networkCase(32),
    manyAddsCase,
  ];
}

/** The same on every run. */
export function inputsFor({ shapes }: Case): Float32Array<ArrayBuffer>[] {
  let state = 1;
  return shapes.map((shape) => {
    const elements = new Float32Array(shape.reduce((count, size) => count * size));
    for (let i = 0; i < elements.length; i++) {
      state ^= state << 13;
      state ^= state >>> 17;
      state ^= state << 5;
      elements[i] = state / 2 ** 31;
    }
    return elements;
  });
}

/** Throws unless a sample of the result is right. */
export function verify({ expected, scale = 1 }: Case, inputs: Inputs, result: Float32Array): void {
  for (const index of new Set(
    [0, 0.37, 0.81, 1].map((share) => Math.floor(share * (result.length - 1))),
  )) {
    const right = expected(inputs, index);
    if (Math.abs(result[index] - right) <= 1e-3 * scale) continue;
    throw new Error(`wrong result: ${String(result[index])} for ${String(right)}`);
  }
}
