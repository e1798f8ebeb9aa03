import type { Allocations } from "./allocations.js";
import { mapRead, Usage } from "./flags.js";
import type { Timeline } from "./timeline.js";

const partBytes = 16 << 20;
const partsInFlight = 3;
const mostUncheckedBytes = 16 << 10;

/** Copies work in multiples of this, so a part may need one more. */
const word = 4;

const maxSpareBytes = partsInFlight * partBytes + (1 << 20);

/** Takes some of the bytes of a read, and their place in it. They are gone once it returns. */
export type Receiver = (part: Uint8Array, at: number) => void;

/** Reads buffers through a few staging buffers, which it reuses. */
export class Readback {
  private spare: GPUBuffer[] = [];
  private spareBytes = 0;

  constructor(
    private readonly device: GPUDevice,
    private readonly timeline: Timeline,
    private readonly allocations: Allocations,
  ) {}

  /** The buffer must not change meanwhile. */
  async read(id: number, offset: number, bytes: number, receive: Receiver): Promise<void> {
    const room = Math.min(2 ** Math.ceil(Math.log2(Math.max(bytes, 256))), partBytes);
    let next = 0;
    const readParts = async (): Promise<void> => {
      // Where it can, the first copy is queued ahead of whatever the caller does next.
      const staging = this.takeAtOnce(room) ?? (await this.takeLargest(room));
      try {
        while (next < bytes) {
          const at = next;
          const count = Math.min(staging.size - word, bytes - at);
          next += count;
          await this.readPart(staging, id, offset + at, count, (part) => {
            receive(part, at);
          });
        }
      } catch (error) {
        staging.destroy();
        throw error;
      }
      this.giveBack(staging);
    };
    const length = Math.min(partsInFlight, Math.ceil(bytes / partBytes));
    await Promise.all(Array.from({ length }, readParts));
  }

  release(): void {
    for (const buffer of this.spare.splice(0)) buffer.destroy();
    this.spareBytes = 0;
  }

  private async readPart(
    staging: GPUBuffer,
    id: number,
    offset: number,
    bytes: number,
    receive: (part: Uint8Array) => void,
  ): Promise<void> {
    const skipped = offset % word;
    const copied = Math.ceil((skipped + bytes) / word) * word;
    const copy = (): Error | undefined => {
      const source = this.allocations.readable(id);
      if (source instanceof Error) return source;
      const encoder = this.device.createCommandEncoder();
      encoder.copyBufferToBuffer(source, offset - skipped, staging, 0, copied);
      this.device.queue.submit([encoder.finish()]);
      return undefined;
    };
    const refusal = await this.timeline.reach(copy, {
      blocker: () => this.allocations.doubt,
      uses: () => [id],
    });
    if (refusal) throw refusal;
    await staging.mapAsync(mapRead, 0, copied).finally(() => this.timeline.verify());
    receive(new Uint8Array(staging.getMappedRange(0, copied), skipped, bytes));
    staging.unmap();
  }

  private create(room: number): GPUBuffer {
    return this.device.createBuffer({ size: room + word, usage: Usage.MapRead | Usage.CopyDst });
  }

  private takeAtOnce(room: number): GPUBuffer | undefined {
    const index = this.spare.findIndex((buffer) => buffer.size === room + word);
    if (index < 0) return room <= mostUncheckedBytes ? this.create(room) : undefined;
    this.spareBytes -= room + word;
    return this.spare.splice(index, 1)[0];
  }

  /** As large as the device has room for, up to `most`. */
  private async takeLargest(most: number): Promise<GPUBuffer> {
    for (let room = most; room > mostUncheckedBytes; room /= 2) {
      this.device.pushErrorScope("out-of-memory");
      const buffer = this.create(room);
      if (!(await this.device.popErrorScope())) return buffer;
      if (room === most) await this.allocations.relieve();
    }
    return this.create(mostUncheckedBytes);
  }

  private giveBack(buffer: GPUBuffer): void {
    this.spare.push(buffer);
    this.spareBytes += buffer.size;
    while (this.spareBytes > maxSpareBytes) {
      const [oldest] = this.spare.splice(0, 1);
      this.spareBytes -= oldest.size;
      oldest.destroy();
    }
  }
}
