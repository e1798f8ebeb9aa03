import { scope } from "../handle.js";
import type { Generator } from "../random.js";
import { record } from "../runtime.js";
import { asIndices, type Indices } from "../selectors.js";
import type { Tensor } from "../tensor.js";
import type { Dims } from "../types.js";

/** x times the normal distribution's probability below x, exactly or through tanh. */
export function gelu(x: Tensor, approximate: "none" | "tanh" = "none"): Tensor {
  return record("gelu", x, approximate);
}

/** x * sigmoid(x). */
export function silu(x: Tensor): Tensor {
  return record("silu", x);
}

/** x where it is positive, and alpha * expm1(x) elsewhere. */
export function elu(x: Tensor, alpha = 1): Tensor {
  return record("elu", x, alpha);
}

export function leakyRelu(x: Tensor, negativeSlope = 0.01): Tensor {
  return record("leaky_relu", x, negativeSlope);
}

/** x * clip(x + 3, 0, 6) / 6. */
export function hardswish(x: Tensor): Tensor {
  return record("hardswish", x);
}

/** x * tanh(softplus(x)). */
export function mish(x: Tensor): Tensor {
  return record("mish", x);
}

/** log1p(exp(beta * x)) / beta, and x where beta * x passes the threshold. */
export function softplus(x: Tensor, { beta = 1, threshold = 20 } = {}): Tensor {
  return record("softplus", x, beta, threshold);
}

/** x @ weight.T + bias. */
export function linear(x: Tensor, weight: Tensor, bias?: Tensor): Tensor {
  return record("linear", x, weight, bias);
}

export interface NormOptions {
  weight?: Tensor;
  bias?: Tensor;
  eps?: number;
}

/** Gives the last axes mean 0 and variance 1, and then scales and shifts. */
export function layerNorm(
  x: Tensor,
  normalizedShape: Dims,
  { weight, bias, eps = 1e-5 }: NormOptions = {},
): Tensor {
  return record("layer_norm", x, normalizedShape, weight, bias, eps);
}

/** Gives the last axes a mean square of 1, and then scales. */
export function rmsNorm(
  x: Tensor,
  normalizedShape: Dims,
  { weight, eps }: Omit<NormOptions, "bias"> = {},
): Tensor {
  return record("rms_norm", x, normalizedShape, weight, eps);
}

/** Normalises each sample's groups of channels, for [batch, channels, ...]. */
export function groupNorm(
  x: Tensor,
  groups: number,
  { weight, bias, eps = 1e-5 }: NormOptions = {},
): Tensor {
  return record("group_norm", x, groups, weight, bias, eps);
}

export interface BatchNormOptions extends NormOptions {
  runningMean?: Tensor;
  runningVar?: Tensor;
  /** Whether to use the batch's statistics, and write their averages to the running ones. */
  training?: boolean;
  momentum?: number;
}

export function batchNorm(x: Tensor, options: BatchNormOptions): Tensor {
  const {
    runningMean,
    runningVar,
    weight,
    bias,
    training = false,
    momentum = 0.1,
    eps = 1e-5,
  } = options;
  return record("batch_norm", x, runningMean, runningVar, weight, bias, training, momentum, eps);
}

/** The rows of `weight` at these indices. The row `paddingIdx` gets no gradient. */
export function embedding(
  indices: Indices,
  weight: Tensor,
  { paddingIdx }: { paddingIdx?: number } = {},
): Tensor {
  return scope(() => record("embedding", asIndices(indices, weight.device), weight, paddingIdx));
}

/** int64, with a new last axis that is 1 at each index. */
export function oneHot(indices: Tensor, classes: number): Tensor {
  return record("one_hot", indices, classes);
}

export interface CrossEntropyOptions {
  /** For each class. */
  weight?: Tensor;
  ignoreIndex?: number;
  reduction?: "none" | "mean" | "sum";
  labelSmoothing?: number;
}

/** For logits with their classes on axis 1, and a target of integer classes or of probabilities. */
export function crossEntropy(
  logits: Tensor,
  target: Tensor,
  { weight, ignoreIndex = -100, reduction = "mean", labelSmoothing = 0 }: CrossEntropyOptions = {},
): Tensor {
  return record("cross_entropy", logits, target, weight, ignoreIndex, reduction, labelSmoothing);
}

/** Zeroes each element with probability `p`, and scales the others to make up. */
export function dropout(x: Tensor, p: number, generator: Generator): Tensor {
  return record("dropout", x, p, generator);
}

/**
 * Turns pairs of features by angles of `position / base ** (2 * pair / features)`. The positions
 * broadcast to all axes but the last. A pair has one feature of each half, or else two neighbours.
 */
export function rotaryEmbedding(
  x: Tensor,
  positions: Tensor,
  { base = 10000, interleaved = false } = {},
): Tensor {
  return record("rotary_embedding", x, positions, base, interleaved);
}

export interface AttentionOptions {
  /** True where a key takes part, or floats to add to the scores. */
  attnMask?: Tensor;
  /** Query i sees the keys up to i. With `keyLength`, the last query sees the last key. */
  isCausal?: boolean;
  scale?: number;
  /** Whether runs of query heads may share a head of keys and values. */
  enableGqa?: boolean;
  /** One integer: how many of the keys exist, as in a cache. */
  keyLength?: Tensor;
}

/** `softmax(query @ key.mT * scale + mask) @ value`, for [..., heads, sequence, features]. */
export function scaledDotProductAttention(
  query: Tensor,
  key: Tensor,
  value: Tensor,
  options: AttentionOptions = {},
): Tensor {
  const { attnMask, isCausal = false, scale, enableGqa = false, keyLength } = options;
  return record(
    "scaled_dot_product_attention",
    query,
    key,
    value,
    attnMask,
    isCausal,
    scale,
    enableGqa,
    keyLength,
  );
}
