// Operands broadcast and promote as in NumPy. Either side may be a plain number.

import { record } from "./runtime.js";
import type { Tensor } from "./tensor.js";
import type { Dtype, Operand } from "./types.js";

function unary(name: string): (x: Tensor) => Tensor {
  return (x) => record(name, x);
}

function binary(name: string): (x1: Operand, x2: Operand) => Tensor {
  return (x1, x2) => record(name, x1, x2);
}

/** The absolute value. */
export const abs = unary("abs");
/** The inverse cosine. */
export const acos = unary("acos");
/** The inverse hyperbolic cosine. */
export const acosh = unary("acosh");
/** The inverse sine. */
export const asin = unary("asin");
/** The inverse hyperbolic sine. */
export const asinh = unary("asinh");
/** The inverse tangent. */
export const atan = unary("atan");
/** The inverse hyperbolic tangent. */
export const atanh = unary("atanh");
/** Flips every bit. */
export const bitwiseInvert = unary("bitwise_invert");
/** Rounds up. */
export const ceil = unary("ceil");
/** The complex conjugate. */
export const conj = unary("conj");
/** The cosine. */
export const cos = unary("cos");
/** The hyperbolic cosine. */
export const cosh = unary("cosh");
/** The error function. */
export const erf = unary("erf");
/** e to the power x. */
export const exp = unary("exp");
/** exp(x) - 1, accurate near 0. */
export const expm1 = unary("expm1");
/** Rounds down. */
export const floor = unary("floor");
/** The imaginary part. */
export const imag = unary("imag");
/** Whether it is neither infinite nor NaN. */
export const isfinite = unary("isfinite");
/** Whether it is infinite. */
export const isinf = unary("isinf");
/** Whether it is NaN. */
export const isnan = unary("isnan");
/** The natural logarithm. */
export const log = unary("log");
/** The logarithm to base 10. */
export const log10 = unary("log10");
/** log(1 + x), accurate near 0. */
export const log1p = unary("log1p");
/** The logarithm to base 2. */
export const log2 = unary("log2");
/** Whether it is zero. */
export const logicalNot = unary("logical_not");
/** -x. */
export const negative = unary("negative");
/** +x, a copy. */
export const positive = unary("positive");
/** The real part. */
export const real = unary("real");
/** 1 / x. */
export const reciprocal = unary("reciprocal");
/** maximum(x, 0). */
export const relu = unary("relu");
/** 1 / sqrt(x). */
export const rsqrt = unary("rsqrt");
/** 1 / (1 + exp(-x)). */
export const sigmoid = unary("sigmoid");
/** -1, 0, 1 or NaN; for a complex number, x / abs(x). */
export const sign = unary("sign");
/** Whether the sign bit is set. */
export const signbit = unary("signbit");
/** The sine. */
export const sin = unary("sin");
/** The hyperbolic sine. */
export const sinh = unary("sinh");
/** The square root. */
export const sqrt = unary("sqrt");
/** x * x. */
export const square = unary("square");
/** The tangent. */
export const tan = unary("tan");
/** The hyperbolic tangent. */
export const tanh = unary("tanh");
/** Rounds toward zero. */
export const trunc = unary("trunc");

/** x1 + x2. */
export const add = binary("add");
/** The angle of the point with y = x1 and x = x2. */
export const atan2 = binary("atan2");
/** x1 & x2. */
export const bitwiseAnd = binary("bitwise_and");
/** x1 << x2. */
export const bitwiseLeftShift = binary("bitwise_left_shift");
/** x1 | x2. */
export const bitwiseOr = binary("bitwise_or");
/** x1 >> x2. */
export const bitwiseRightShift = binary("bitwise_right_shift");
/** x1 ^ x2. */
export const bitwiseXor = binary("bitwise_xor");
/** The size of x1 with the sign of x2. */
export const copysign = binary("copysign");
/** x1 / x2. Integers give float32. */
export const divide = binary("divide");
/** x1 == x2. */
export const equal = binary("equal");
/** x1 / x2, rounded down. An integer divided by zero gives 0. */
export const floorDivide = binary("floor_divide");
/** x1 > x2. */
export const greater = binary("greater");
/** x1 >= x2. */
export const greaterEqual = binary("greater_equal");
/** sqrt(x1**2 + x2**2), without overflow. */
export const hypot = binary("hypot");
/** x1 < x2. */
export const less = binary("less");
/** x1 <= x2. */
export const lessEqual = binary("less_equal");
/** log(exp(x1) + exp(x2)), without overflow. */
export const logaddexp = binary("logaddexp");
/** Whether both are not zero. */
export const logicalAnd = binary("logical_and");
/** Whether either is not zero. */
export const logicalOr = binary("logical_or");
/** Whether just one is not zero. */
export const logicalXor = binary("logical_xor");
/** The greater, or NaN if either is. */
export const maximum = binary("maximum");
/** The lesser, or NaN if either is. */
export const minimum = binary("minimum");
/** x1 * x2. */
export const multiply = binary("multiply");
/** The float next to x1 in the direction of x2. */
export const nextafter = binary("nextafter");
/** x1 != x2. */
export const notEqual = binary("not_equal");
/** x1 ** x2. */
export const pow = binary("pow");
/** x1 % x2, with the sign of x2. */
export const remainder = binary("remainder");
/** x1 - x2. */
export const subtract = binary("subtract");

/** Casts. Floats saturate to an integer's range, and complex numbers lose their imaginary part. */
export function astype(x: Tensor, dtype: Dtype): Tensor {
  return record("astype", x, dtype);
}

/** Keeps elements within bounds. Either may be left out. */
export function clip(x: Tensor, min?: Operand | null, max?: Operand | null): Tensor {
  return record("clip", x, min, max);
}

/** x where it is not negative, and slope * x elsewhere. */
export function prelu(x: Tensor, slope: Operand): Tensor {
  return record("prelu", x, slope);
}

/** Rounds to the nearest, and ties to the even one. */
export function round(x: Tensor, decimals = 0): Tensor {
  return record("round", x, decimals);
}

export function where(condition: Tensor, ifTrue: Operand, ifFalse: Operand): Tensor {
  return record("where", condition, ifTrue, ifFalse);
}
