import type { Allocations } from "./allocations.js";
import { mapRead, Usage } from "./flags.js";
import type { Timeline } from "./timeline.js";

const partBytes = 16 << 20;
const partsInFlight = 3;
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
    let next = 0;
    const readParts = async (): Promise<void> => {
      while (next < bytes) {
        const at = next;
        next += partBytes;
        await this.readPart(id, offset + at, Math.min(partBytes, bytes - at), (part) => {
          receive(part, at);
        });
      }
    };
    await Promise.all(Array.from({ length: partsInFlight }, readParts));
  }

  release(): void {
    for (const buffer of this.spare.splice(0)) buffer.destroy();
    this.spareBytes = 0;
  }

  private async readPart(
    id: number,
    offset: number,
    bytes: number,
    receive: (part: Uint8Array) => void,
  ): Promise<void> {
    const skipped = offset % 4;
    const copied = Math.ceil((skipped + bytes) / 4) * 4;
    const copy = (): GPUBuffer | Error => {
      const source = this.allocations.readable(id);
      if (source instanceof Error) return source;
      const buffer = this.take(copied);
      const encoder = this.device.createCommandEncoder();
      encoder.copyBufferToBuffer(source, offset - skipped, buffer, 0, copied);
      this.device.queue.submit([encoder.finish()]);
      return buffer;
    };
    const staging = await this.timeline.reach(copy, {
      blocker: () => this.allocations.doubt,
      uses: () => [id],
    });
    if (staging instanceof Error) throw staging;
    await staging.mapAsync(mapRead, 0, copied).finally(() => this.timeline.verify());
    receive(new Uint8Array(staging.getMappedRange(0, copied), skipped, bytes));
    staging.unmap();
    this.giveBack(staging);
  }

  private take(bytes: number): GPUBuffer {
    const size =
      bytes > partBytes / 2 ? partBytes + 4 : 2 ** Math.ceil(Math.log2(Math.max(bytes, 256)));
    const index = this.spare.findIndex((buffer) => buffer.size === size);
    if (index < 0) return this.device.createBuffer({ size, usage: Usage.MapRead | Usage.CopyDst });
    this.spareBytes -= size;
    return this.spare.splice(index, 1)[0];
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
