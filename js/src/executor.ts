import { failure } from "./errors.js";
import { Usage } from "./flags.js";
import { Layouts, Pipeline } from "./pipelines.js";
import { Readback, type Receiver } from "./readback.js";
import { Timeline } from "./timeline.js";
import { Timestamps } from "./timestamps.js";

// As in src/webgpu/port.hpp.
const parameterWindow = 8 << 10;
const parameterCapacity = 256 << 10;
const dispatchWords = 5;

/** Past this much data held behind a compile, the compile is no longer waited for. */
const maxHeldBytes = 256 << 20;

/** Dawn reuses its staging memory for small writes once they are submitted, and not for large ones. */
const writePartBytes = 1 << 20;

/** A result may be drawn from. */
const arrayUsage =
  Usage.Storage |
  Usage.CopySrc |
  Usage.CopyDst |
  Usage.Vertex |
  Usage.Index |
  Usage.Uniform |
  Usage.Indirect;

function find<Item>(items: Map<number, Item>, id: number): Item {
  const item = items.get(id);
  if (item === undefined) throw new Error(`object ${String(id)} does not exist`);
  return item;
}

/** Carries out the core's commands on a `GPUDevice`. Numbers stand for the objects. */
export class Executor {
  private readonly timeline: Timeline;
  private readonly layouts: Layouts;
  private readonly readback: Readback;
  private readonly parameters: GPUBuffer;
  private readonly buffers = new Map<number, GPUBuffer>();
  private readonly foreign = new WeakSet<GPUBuffer>();
  private readonly pipelines = new Map<number, Pipeline>();
  private readonly bindGroups = new Map<number, GPUBindGroup>();
  private readonly reads = new Set<Promise<void>>();
  private heldBytes = 0;
  private timestamps: Timestamps | undefined;

  constructor(readonly device: GPUDevice) {
    this.timeline = new Timeline(device);
    this.layouts = new Layouts(device);
    this.readback = new Readback(device, this.timeline);
    this.parameters = device.createBuffer({
      size: parameterCapacity + parameterWindow,
      usage: Usage.Uniform | Usage.CopyDst,
    });
  }

  get failure(): Error | undefined {
    return this.timeline.failure;
  }

  createBuffer(id: number, size: number): void {
    this.timeline.add({
      run: () => this.buffers.set(id, this.device.createBuffer({ size, usage: arrayUsage })),
    });
  }

  /** Takes in a buffer that is someone else's to destroy, or marks one of its own as that. */
  shareBuffer(id: number, buffer: GPUBuffer): void {
    this.buffers.set(id, buffer);
    this.foreign.add(buffer);
  }

  createPipeline(id: number, code: string, outputs: number, inputs: number): void {
    this.pipelines.set(
      id,
      new Pipeline(this.device, code, this.layouts.get(outputs, inputs).pipeline),
    );
  }

  /** `ranges` has a buffer, an offset and a size for each output, and then for each input. */
  createBindGroup(id: number, ranges: Float64Array): void {
    this.timeline.add({ run: () => this.bindGroups.set(id, this.bind(ranges)) });
  }

  destroyBuffer(id: number): void {
    this.timeline.run({
      run: () => {
        this.destroyOwn(find(this.buffers, id));
        this.buffers.delete(id);
      },
    });
  }

  destroyPipeline(id: number): void {
    this.timeline.add({ run: () => this.pipelines.delete(id) });
  }

  destroyBindGroup(id: number): void {
    this.timeline.add({ run: () => this.bindGroups.delete(id) });
  }

  /** Each dispatch is a pipeline, a bind group, the offset of its parameters, and a grid. Unless
   * `times` is 0, that buffer receives two timestamps for each. */
  submit(dispatches: Uint32Array, parameters: Uint8Array, times: number): void {
    const blocker = (): Promise<unknown> | undefined => {
      for (
        let at = 0;
        at < dispatches.length && this.heldBytes <= maxHeldBytes;
        at += dispatchWords
      ) {
        const pipeline = find(this.pipelines, dispatches[at]);
        if (!pipeline.compiled) return pipeline.ready;
      }
      return undefined;
    };
    this.runWith(parameters, blocker, (bytes) => {
      this.device.queue.writeBuffer(this.parameters, 0, bytes);
      this.device.queue.submit([this.encode(dispatches, times)]);
    });
  }

  write(id: number, source: Uint8Array): void {
    this.runWith(source, undefined, (bytes) => {
      const buffer = find(this.buffers, id);
      const whole = bytes.length - (bytes.length % 4);
      for (let at = 0; at < whole; at += writePartBytes) {
        if (at > 0) this.device.queue.submit([]);
        this.device.queue.writeBuffer(buffer, at, bytes, at, Math.min(writePartBytes, whole - at));
      }
      if (whole === bytes.length) return;
      const lastWord = new Uint8Array(4);
      lastWord.set(bytes.subarray(whole));
      this.device.queue.writeBuffer(buffer, whole, lastWord);
    });
  }

  /** The buffer must not change until `done` is called. */
  read(
    id: number,
    offset: number,
    bytes: number,
    receive: Receiver,
    done: (error: Error | undefined) => void,
  ): void {
    const reading = this.readback
      .read(() => find(this.buffers, id), offset, bytes, receive)
      .then(
        () => undefined,
        (error: unknown) => this.timeline.fail(error),
      )
      .then((error) => {
        this.reads.delete(reading);
        done(error);
      });
    this.reads.add(reading);
  }

  async finishReads(): Promise<void> {
    await Promise.all(this.reads);
  }

  /** Settles once the device's queue has all the work so far. */
  async flush(): Promise<void> {
    await this.timeline.reach(() => undefined);
  }

  async synchronize(): Promise<void> {
    await this.flush();
    await Promise.all([this.device.queue.onSubmittedWorkDone(), this.finishReads()]).finally(() =>
      this.timeline.verify(),
    );
  }

  /** Once the device's queue has the work that fills it. */
  bufferOf(id: number): Promise<GPUBuffer> {
    return this.timeline.reach(() => find(this.buffers, id));
  }

  releaseCaches(): void {
    this.readback.release();
  }

  close(): void {
    this.timeline.fail(failure("DeviceError", "wgtensor was shut down, and its tensors with it"));
    for (const buffer of [this.parameters, ...this.buffers.values()]) this.destroyOwn(buffer);
    for (const objects of [this.buffers, this.pipelines, this.bindGroups]) objects.clear();
    this.readback.release();
    this.timestamps?.destroy();
  }

  private destroyOwn(buffer: GPUBuffer): void {
    if (!this.foreign.has(buffer)) buffer.destroy();
  }

  /** `source` may change once this returns, so a command that has to wait gets a copy. */
  private runWith(
    source: Uint8Array,
    blocker: (() => Promise<unknown> | undefined) | undefined,
    use: (bytes: Uint8Array) => void,
  ): void {
    let bytes = source;
    const run = (): void => {
      if (bytes !== source) this.heldBytes -= bytes.length;
      use(bytes);
    };
    if (this.timeline.run({ blocker, run }) || this.failure) return;
    bytes = new Uint8Array(source);
    this.heldBytes += bytes.length;
    if (this.heldBytes > maxHeldBytes) this.timeline.drain();
  }

  private bind(ranges: Float64Array): GPUBindGroup {
    const entries: GPUBindGroupEntry[] = [
      { binding: 0, resource: { buffer: this.parameters, size: parameterWindow } },
    ];
    let outputs = 0;
    for (let at = 0; at < ranges.length; at += 3) {
      if (ranges[at] === ranges[0]) outputs++;
      const buffer = find(this.buffers, ranges[at]);
      const offset = ranges[at + 1];
      // A caller's buffer is not padded.
      const size = Math.min(ranges[at + 2], Math.floor((buffer.size - offset) / 4) * 4);
      entries.push({ binding: entries.length, resource: { buffer, offset, size } });
    }
    return this.device.createBindGroup({
      layout: this.layouts.get(outputs, entries.length - 1 - outputs).group,
      entries,
    });
  }

  private encode(dispatches: Uint32Array, times: number): GPUCommandBuffer {
    const encoder = this.device.createCommandEncoder();
    if (times === 0) {
      this.encodePass(encoder.beginComputePass(), dispatches);
      return encoder.finish();
    }
    // Only whole passes can be timed.
    const timestamps = (this.timestamps ??= new Timestamps(this.device));
    const count = dispatches.length / dispatchWords;
    for (let i = 0; i < count; i++) {
      const pass = encoder.beginComputePass({ timestampWrites: timestamps.around(i) });
      this.encodePass(pass, dispatches.subarray(i * dispatchWords, (i + 1) * dispatchWords));
    }
    timestamps.copy(encoder, count, find(this.buffers, times));
    return encoder.finish();
  }

  private encodePass(pass: GPUComputePassEncoder, dispatches: Uint32Array): void {
    for (let at = 0; at < dispatches.length; at += dispatchWords) {
      if (at === 0 || dispatches[at] !== dispatches[at - dispatchWords]) {
        pass.setPipeline(find(this.pipelines, dispatches[at]).now());
      }
      pass.setBindGroup(0, find(this.bindGroups, dispatches[at + 1]), dispatches, at + 2, 1);
      pass.dispatchWorkgroups(dispatches[at + 3], dispatches[at + 4]);
    }
    pass.end();
  }
}
