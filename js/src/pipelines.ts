import { computeStage } from "./flags.js";

/** A pipeline that compiles in the background. */
export class Pipeline {
  compiled: GPUComputePipeline | undefined;
  readonly ready: Promise<void>;
  private readonly descriptor: GPUComputePipelineDescriptor;

  constructor(
    private readonly device: GPUDevice,
    code: string,
    layout: GPUPipelineLayout,
  ) {
    this.descriptor = {
      layout,
      compute: { module: device.createShaderModule({ code }), entryPoint: "main" },
    };
    this.ready = device.createComputePipelineAsync(this.descriptor).then((pipeline) => {
      this.compiled ??= pipeline;
    });
    // Whatever needs the pipeline reports a failure.
    this.ready.catch(() => undefined);
  }

  /** A browser then holds up the GPU until it is compiled, but still not the page. */
  now(): GPUComputePipeline {
    return (this.compiled ??= this.device.createComputePipeline(this.descriptor));
  }
}

interface Layout {
  group: GPUBindGroupLayout;
  pipeline: GPUPipelineLayout;
}

/** Every shader binds its parameters at 0, then its outputs, and then its inputs. */
export class Layouts {
  private readonly known: (Layout | undefined)[][] = [];

  constructor(private readonly device: GPUDevice) {}

  get(outputs: number, inputs: number): Layout {
    return ((this.known[outputs] ??= [])[inputs] ??= this.create(outputs, inputs));
  }

  private create(outputs: number, inputs: number): Layout {
    const buffers: GPUBufferBindingLayout[] = [
      { type: "uniform", hasDynamicOffset: true },
      ...Array<GPUBufferBindingLayout>(outputs).fill({ type: "storage" }),
      ...Array<GPUBufferBindingLayout>(inputs).fill({ type: "read-only-storage" }),
    ];
    const group = this.device.createBindGroupLayout({
      entries: buffers.map((buffer, binding) => ({ binding, visibility: computeStage, buffer })),
    });
    return { group, pipeline: this.device.createPipelineLayout({ bindGroupLayouts: [group] }) };
  }
}

/** Why a shader cannot be a pipeline, if it cannot. It leaves the device as it was. */
export async function faultOf(
  device: GPUDevice,
  code: string,
  outputs: number,
  inputs: number,
): Promise<string | undefined> {
  device.pushErrorScope("validation");
  const pipeline = new Pipeline(device, code, new Layouts(device).get(outputs, inputs).pipeline);
  const refusal = await device.popErrorScope();
  return refusal?.message ?? pipeline.ready.then(() => undefined, String);
}
