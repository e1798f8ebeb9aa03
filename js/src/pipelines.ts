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

/** Every shader binds its parameters at 0, its output at 1, and its inputs from 2. */
export class Layouts {
  private readonly known: (Layout | undefined)[] = [];

  constructor(private readonly device: GPUDevice) {}

  forInputs(inputs: number): Layout {
    return (this.known[inputs] ??= this.create(inputs));
  }

  private create(inputs: number): Layout {
    const buffers: GPUBufferBindingLayout[] = [
      { type: "uniform", hasDynamicOffset: true },
      { type: "storage" },
      ...Array<GPUBufferBindingLayout>(inputs).fill({ type: "read-only-storage" }),
    ];
    const group = this.device.createBindGroupLayout({
      entries: buffers.map((buffer, binding) => ({ binding, visibility: computeStage, buffer })),
    });
    return { group, pipeline: this.device.createPipelineLayout({ bindGroupLayouts: [group] }) };
  }
}
