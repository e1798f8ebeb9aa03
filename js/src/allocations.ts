import { failure } from "./errors.js";
import { Usage } from "./flags.js";

/** Smaller buffers are trusted at once, since a verdict holds up the work behind it. */
const leastCheckedBytes = 1 << 20;

/** A result may be drawn from. */
const usage =
  Usage.Storage |
  Usage.CopySrc |
  Usage.CopyDst |
  Usage.Vertex |
  Usage.Index |
  Usage.Uniform |
  Usage.Indirect;

/**
 * The buffers behind tensors. WebGPU says only later that it had no room for one. That buffer is
 * then spoilt, as is whatever is computed from it, until each is filled anew.
 */
export class Allocations {
  /** Frees what can be freed, and gives the bytes that tensors hold. */
  relieve: () => Promise<number> = () => Promise.resolve(0);

  private readonly buffers = new Map<number, GPUBuffer>();
  private readonly foreign = new WeakSet<GPUBuffer>();
  private readonly verdicts = new Map<number, Promise<void>>();
  private readonly written = new WeakSet<GPUBuffer>();
  private readonly missing = new WeakSet<GPUBuffer>();
  private readonly spoilt = new Map<number, Error>();

  constructor(private readonly device: GPUDevice) {}

  /** Settles when a buffer that is still in doubt no longer is. */
  get doubt(): Promise<void> | undefined {
    return this.verdicts.values().next().value;
  }

  get hasSpoilt(): boolean {
    return this.spoilt.size > 0;
  }

  get(id: number): GPUBuffer {
    const buffer = this.buffers.get(id);
    if (buffer) return buffer;
    throw new Error(`buffer ${String(id)} does not exist`);
  }

  causeOf(id: number): Error | undefined {
    return this.spoilt.get(id);
  }

  /** The buffer, or why its contents are not to be had. */
  readable(id: number): GPUBuffer | Error {
    return this.spoilt.get(id) ?? this.get(id);
  }

  create(id: number, size: number): void {
    if (size < leastCheckedBytes) {
      this.buffers.set(id, this.device.createBuffer({ size, usage }));
      return;
    }
    const verdict = this.createChecked(id, size).finally(() => this.verdicts.delete(id));
    this.verdicts.set(id, verdict);
    // A lost device is reported by whatever waits.
    verdict.catch(() => undefined);
  }

  /** Tries again for one that the device had no room for. */
  retry(id: number): void {
    const buffer = this.get(id);
    if (this.missing.has(buffer) && !this.verdicts.has(id)) this.create(id, buffer.size);
  }

  /** Takes in a buffer that is someone else's to destroy, or marks one of its own as that. */
  share(id: number, buffer: GPUBuffer): void {
    this.buffers.set(id, buffer);
    this.foreign.add(buffer);
  }

  /** Runs an upload, which does not wait for a verdict, since that would need a copy of the data. */
  fill(id: number, isFirst: boolean, write: (buffer: GPUBuffer) => void): void {
    if (isFirst) {
      this.retry(id);
      this.spoilt.delete(id);
    }
    const buffer = this.get(id);
    this.written.add(buffer);
    const mayBeMissing = this.verdicts.has(id) || this.missing.has(buffer);
    if (mayBeMissing) this.device.pushErrorScope("validation");
    write(buffer);
    if (mayBeMissing) this.device.popErrorScope().catch(() => undefined);
  }

  /** Whether a dispatch can run. If not, its output is spoilt. `ids` start with the output's. */
  admits(ids: number[], renewsOutput: boolean): boolean {
    if (renewsOutput && !this.missing.has(this.get(ids[0]))) this.spoilt.delete(ids[0]);
    const cause = ids.map((id) => this.spoilt.get(id)).find(Boolean);
    if (cause) this.spoilt.set(ids[0], cause);
    return !cause;
  }

  destroy(id: number): void {
    const buffer = this.get(id);
    if (!this.foreign.has(buffer)) buffer.destroy();
    this.buffers.delete(id);
    this.spoilt.delete(id);
  }

  close(): void {
    for (const id of this.buffers.keys()) this.destroy(id);
  }

  private async createChecked(id: number, size: number): Promise<void> {
    for (let liveBytes: number | undefined; ;) {
      this.device.pushErrorScope("out-of-memory");
      const buffer = this.device.createBuffer({ size, usage });
      this.buffers.set(id, buffer);
      if (!(await this.device.popErrorScope())) return;
      this.missing.add(buffer);
      const isLastTry = liveBytes !== undefined;
      liveBytes ??= await this.relieve();
      if (!this.buffers.has(id)) return;
      if (!isLastTry && !this.written.has(buffer)) continue;
      const message = `the device has no room for ${String(size)} more bytes; tensors hold or wait for ${String(liveBytes)} bytes on it`;
      this.spoilt.set(id, failure("MemoryError", message));
      return;
    }
  }
}
