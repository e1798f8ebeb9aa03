import { Allocations } from "./allocations.js";
import type { Dispatch } from "./dispatches.js";
import { failure } from "./errors.js";
import { Usage } from "./flags.js";
import { Layouts, Pipeline } from "./pipelines.js";
import { Readback, type Receiver } from "./readback.js";
import { type Command, Timeline } from "./timeline.js";
import { Timestamps } from "./timestamps.js";

// As in src/webgpu/port.hpp.
const parameterWindow = 8 << 10;
const parameterCapacity = 256 << 10;

/** Past this much data held behind a compile, the compile is no longer waited for. */
const maxHeldBytes = 256 << 20;

/** Dawn reuses its staging memory for small writes once they are submitted, and not for large ones. */
const writePartBytes = 1 << 20;

interface BindGroup {
  /** A buffer, an offset and a size for each output, and then for each input. */
  ranges: Float64Array;
  /** Made when its buffers are known to exist. */
  made?: GPUBindGroup;
}

function find<Item>(items: Map<number, Item>, id: number): Item {
  const item = items.get(id);
  if (item === undefined) throw new Error(`object ${String(id)} does not exist`);
  return item;
}

/** Carries out the core's commands on a `GPUDevice`. Numbers stand for the objects. */
export class Executor {
  /** Of the latest read that failed. */
  readFailure: Error | undefined;

  private readonly timeline: Timeline;
  private readonly layouts: Layouts;
  private readonly readback: Readback;
  private readonly parameters: GPUBuffer;
  private readonly allocations: Allocations;
  private readonly pipelines = new Map<number, Pipeline>();
  private readonly bindGroups = new Map<number, BindGroup>();
  private readonly reads = new Set<Promise<void>>();
  private heldBytes = 0;
  private timestamps: Timestamps | undefined;

  constructor(readonly device: GPUDevice) {
    this.timeline = new Timeline(device);
    this.layouts = new Layouts(device);
    this.allocations = new Allocations(device);
    this.readback = new Readback(device, this.timeline, this.allocations);
    this.parameters = device.createBuffer({
      size: parameterCapacity + parameterWindow,
      usage: Usage.Uniform | Usage.CopyDst,
    });
  }

  get failure(): Error | undefined {
    return this.timeline.failure;
  }

  /** `releasePool` is called when the device has no room. It gives the bytes that tensors hold. */
  onExhaustion(releasePool: () => number): void {
    this.allocations.relieve = async () => {
      const liveBytes = releasePool();
      this.readback.release();
      this.timeline.freeEarly();
      // Memory returns only when the work that used it is done.
      await this.device.queue.onSubmittedWorkDone();
      return liveBytes;
    };
  }

  createBuffer(id: number, size: number): void {
    this.timeline.add({
      run: () => {
        this.allocations.create(id, size);
      },
      uses: () => [id],
    });
  }

  /** Takes in a buffer that is someone else's to destroy, or marks one of its own as that. */
  shareBuffer(id: number, buffer: GPUBuffer): void {
    this.allocations.share(id, buffer);
  }

  createPipeline(id: number, code: string, outputs: number, inputs: number): void {
    this.pipelines.set(
      id,
      new Pipeline(this.device, code, this.layouts.get(outputs, inputs).pipeline),
    );
  }

  createBindGroup(id: number, ranges: Float64Array): void {
    this.bindGroups.set(id, { ranges });
  }

  destroyBuffer(id: number): void {
    this.timeline.run({
      run: () => {
        this.allocations.destroy(id);
      },
      frees: id,
    });
  }

  destroyPipeline(id: number): void {
    this.timeline.add({ run: () => this.pipelines.delete(id) });
  }

  destroyBindGroup(id: number): void {
    this.timeline.add({ run: () => this.bindGroups.delete(id) });
  }

  /** Unless `times` is 0, that buffer gets two timestamps for each dispatch. */
  submit(dispatches: Dispatch[], parameters: Uint8Array, times: number): void {
    let hasRetried = false;
    const blocker = (): Promise<unknown> | undefined => {
      if (this.heldBytes > maxHeldBytes) return undefined;
      if (this.allocations.hasSpoilt && !hasRetried) {
        for (const one of dispatches)
          if (one.renewsOutput) this.allocations.retry(this.buffersOf(one)[0]);
      }
      hasRetried = true;
      const compiling = dispatches.find((one) => !find(this.pipelines, one.pipeline).compiled);
      return (
        this.allocations.doubt ?? (compiling && find(this.pipelines, compiling.pipeline).ready)
      );
    };
    const uses = (): number[] => [times, ...dispatches.flatMap((one) => this.buffersOf(one))];
    this.runWith(parameters, { blocker, uses }, (bytes) => {
      this.device.queue.writeBuffer(this.parameters, 0, bytes);
      this.device.queue.submit([this.encode(dispatches, times)]);
    });
  }

  /** Fills a new buffer, in order. `offset` is a multiple of four. */
  write(id: number, offset: number, source: Uint8Array): void {
    const { queue } = this.device;
    this.runWith(source, { uses: () => [id] }, (bytes) => {
      this.allocations.fill(id, offset === 0, (buffer) => {
        const whole = bytes.length - (bytes.length % 4);
        for (let at = 0; at < whole; at += writePartBytes) {
          if (at > 0) queue.submit([]);
          queue.writeBuffer(buffer, offset + at, bytes, at, Math.min(writePartBytes, whole - at));
        }
        if (whole === bytes.length) return;
        const lastWord = new Uint8Array(4);
        lastWord.set(bytes.subarray(whole));
        queue.writeBuffer(buffer, offset + whole, lastWord);
      });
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
      .read(id, offset, bytes, receive)
      .then(
        () => undefined,
        (error: unknown) =>
          (this.readFailure =
            error === this.allocations.causeOf(id) ? (error as Error) : this.timeline.fail(error)),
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
  async bufferOf(id: number): Promise<GPUBuffer> {
    const found = await this.timeline.reach(() => this.allocations.readable(id), {
      blocker: () => this.allocations.doubt,
    });
    if (found instanceof Error) throw found;
    return found;
  }

  releaseCaches(): void {
    this.readback.release();
  }

  close(): void {
    this.timeline.fail(failure("DeviceError", "wgtensor was shut down, and its tensors with it"));
    this.parameters.destroy();
    this.allocations.close();
    for (const objects of [this.pipelines, this.bindGroups]) objects.clear();
    this.readback.release();
    this.timestamps?.destroy();
  }

  private buffersOf(dispatch: Dispatch): number[] {
    return [...find(this.bindGroups, dispatch.bindGroup).ranges].filter((_, at) => at % 3 === 0);
  }

  /** `source` may change once this returns, so a command that has to wait gets a copy. */
  private runWith(
    source: Uint8Array,
    needs: Pick<Command, "blocker" | "uses">,
    use: (bytes: Uint8Array) => void,
  ): void {
    let bytes = source;
    const run = (): void => {
      if (bytes !== source) this.heldBytes -= bytes.length;
      use(bytes);
    };
    if (this.timeline.run({ ...needs, run }) || this.failure) return;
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
      const buffer = this.allocations.get(ranges[at]);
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

  private encode(dispatches: Dispatch[], times: number): GPUCommandBuffer {
    const encoder = this.device.createCommandEncoder();
    if (times === 0) {
      this.encodePass(encoder.beginComputePass(), dispatches);
      return encoder.finish();
    }
    // Only whole passes can be timed.
    const timestamps = (this.timestamps ??= new Timestamps(this.device));
    dispatches.forEach((one, i) => {
      this.encodePass(encoder.beginComputePass({ timestampWrites: timestamps.around(i) }), [one]);
    });
    timestamps.copy(encoder, dispatches.length, this.allocations.get(times));
    return encoder.finish();
  }

  private encodePass(pass: GPUComputePassEncoder, dispatches: Dispatch[]): void {
    let pipeline = 0;
    for (const one of dispatches) {
      if (
        this.allocations.hasSpoilt &&
        !this.allocations.admits(this.buffersOf(one), one.renewsOutput)
      )
        continue;
      if (one.pipeline !== pipeline)
        pass.setPipeline(find(this.pipelines, (pipeline = one.pipeline)).now());
      const group = find(this.bindGroups, one.bindGroup);
      pass.setBindGroup(0, (group.made ??= this.bind(group.ranges)), [one.parameterOffset]);
      pass.dispatchWorkgroups(one.width, one.height);
    }
    pass.end();
  }
}
