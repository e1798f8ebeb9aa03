import { Callback } from "./callbacks.js";
import { failure } from "./errors.js";
import { scope } from "./handle.js";
import { faultOf } from "./pipelines.js";
import { call, currentCore, requireKernels } from "./runtime.js";
import { Tensor } from "./tensor.js";
import { keptObject, owning, type Owning } from "./transforms.js";
import type { Dims } from "./types.js";

export type KernelArrays = Readonly<Record<string, "float32" | "int32" | "uint32">>;

export interface KernelDefinition {
  /**
   * WGSL statements. Each array is in row-major order, and has the function `NAME_shape(axis)`.
   * `index` counts the threads, `workgroup` the workgroups, and `thread` the threads in one.
   */
  body: string;
  inputs: KernelArrays;
  /** They start as zeros. */
  outputs: KernelArrays;
  /** Declarations that the body needs. */
  helpers?: string;
  /** Then whole workgroups run, so the body may use barriers, and must check `index` itself. */
  workgroupSize?: number;
  /** Gives the cotangent of each input. */
  gradient?: (inputs: Tensor[], outputs: Tensor[], cotangents: Tensor[]) => Tensor[];
}

export interface KernelLaunch {
  /** Of the outputs. They have that of the first input unless these are given. */
  shapes?: readonly Dims[];
  /** One for each element of the first output, unless it is given. */
  threads?: number;
}

export type Kernel = Owning<(inputs: readonly Tensor[], launch?: KernelLaunch) => Tensor[]>;

function ruleOf({ inputs, outputs, gradient }: KernelDefinition): Callback | undefined {
  if (!gradient) return undefined;
  return new Callback((all) => {
    const found: unknown = gradient(
      all.splice(0, Object.keys(inputs).length),
      all.splice(0, Object.keys(outputs).length),
      all,
    );
    if (Array.isArray(found) && found.every((item) => item instanceof Tensor)) return found;
    throw failure("DtypeError", "kernel: its gradient must give a list of tensors");
  });
}

/** Compiles your own WGSL. It rejects with the compiler's message, which counts the body's lines. */
export async function kernel(definition: KernelDefinition): Promise<Kernel> {
  requireKernels();
  const { executor } = currentCore();
  if (!executor) throw failure("DeviceError", "kernel: the host cannot run WGSL");
  const [inputs, outputs] = [definition.inputs, definition.outputs].map(Object.entries);
  const [address, source] = call(
    "Kernel",
    definition.body,
    inputs,
    outputs,
    definition.helpers ?? "",
    definition.workgroupSize,
  ) as [number, string];
  const handle = keptObject(address);
  const fault = await faultOf(executor.device, source, outputs.length, inputs.length);
  if (fault !== undefined) {
    handle.dispose();
    throw failure("ValueError", `kernel: ${fault}`);
  }
  const rule = ruleOf(definition);
  const launch = (
    given: readonly Tensor[],
    { shapes = [], threads }: KernelLaunch = {},
  ): Tensor[] => scope(() => call("kernel", handle, given, shapes, threads, rule) as Tensor[]);
  return owning(launch, () => {
    handle.dispose();
  });
}
