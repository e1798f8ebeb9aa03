// The operations of neural networks. Arguments and layouts are those of PyTorch's functional API.

export { erf, relu, sigmoid } from "../elementwise.js";
export { logSoftmax, softmax } from "../reduction.js";
export * from "./layers.js";
export * from "./optimizers.js";
export * from "./windows.js";
