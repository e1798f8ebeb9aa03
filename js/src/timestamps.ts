import { Usage } from "./flags.js";

/** Two for each of `max_dispatches` in src/webgpu/port.hpp. */
const count = 128;
const timestampBytes = 8;

/** The queries that time the passes of one batch. */
export class Timestamps {
  private readonly querySet: GPUQuerySet;
  private readonly resolved: GPUBuffer;

  constructor(device: GPUDevice) {
    this.querySet = device.createQuerySet({ type: "timestamp", count });
    this.resolved = device.createBuffer({
      size: count * timestampBytes,
      usage: Usage.QueryResolve | Usage.CopySrc,
    });
  }

  around(pass: number): GPUComputePassTimestampWrites {
    return {
      querySet: this.querySet,
      beginningOfPassWriteIndex: 2 * pass,
      endOfPassWriteIndex: 2 * pass + 1,
    };
  }

  /** Encodes a copy of both times of the first `passes` to the start of a buffer. */
  copy(encoder: GPUCommandEncoder, passes: number, destination: GPUBuffer): void {
    encoder.resolveQuerySet(this.querySet, 0, 2 * passes, this.resolved, 0);
    encoder.copyBufferToBuffer(this.resolved, 0, destination, 0, 2 * passes * timestampBytes);
  }

  destroy(): void {
    this.querySet.destroy();
    this.resolved.destroy();
  }
}
