/// <reference lib="esnext.disposable" preserve="true" />

import "./methods.js";

export * from "./buffers.js";
export * from "./combining.js";
export * from "./creation.js";
export * from "./device.js";
export * from "./elementwise.js";
export type { ErrorName } from "./errors.js";
export * from "./files.js";
export { dispose, keep, scope } from "./handle.js";
export * from "./indexing.js";
export * from "./kernel.js";
export * from "./linalg.js";
export * from "./manipulation.js";
export * as nn from "./nn/index.js";
export type { Unsupported } from "./platform.js";
export * from "./profile.js";
export * as random from "./random.js";
export * from "./reading.js";
export * from "./reduction.js";
export { init, type InitOptions, type Runtime, shutdown } from "./runtime.js";
export type { Indices, Selector, Slice } from "./selectors.js";
export * from "./sorting.js";
export { type AdapterInfo, checkSupport, type Limits, type Support } from "./support.js";
export { Tensor } from "./tensor.js";
export {
  compile,
  grad,
  type Loss,
  type Owning,
  stopGradient,
  valueAndGrad,
  vjp,
} from "./transforms.js";
export type * from "./types.js";
export { asarray, type Elements, fromBytes, type Image, type Lists } from "./uploading.js";
