import { failure } from "./errors.js";

export interface Command {
  /** Settles when the command can run. Later ones wait behind it. */
  blocker?: () => Promise<unknown> | undefined;
  run(): void;
  /** The buffers that it needs. */
  uses?: () => number[];
  /** The buffer that it destroys. */
  frees?: number;
  /** Called in place of `run` once the device has failed. */
  cancel?: (error: Error) => void;
}

/** Runs commands on a device in order, and keeps the first error that any of them causes. */
export class Timeline {
  /** Nothing can be trusted after it, so it stays. */
  failure: Error | undefined;

  private commands: Command[] = [];
  private isBlocked = false;
  private readonly verdicts = new Set<Promise<void>>();

  constructor(private readonly device: GPUDevice) {
    void device.lost.then(({ message }) => {
      this.fail(failure("DeviceError", `the device was lost, and its tensors with it: ${message}`));
    });
  }

  /** Adds a command that can wait for the next `run`. */
  add(command: Command): void {
    if (this.failure) command.cancel?.(this.failure);
    else this.commands.push(command);
  }

  /** Adds a command and runs all that can run. Returns false if it has to wait. */
  run(command: Command): boolean {
    this.add(command);
    if (!this.isBlocked) this.drain();
    return !this.isBlocked;
  }

  /** Settles with what `action` gives, in its turn. */
  reach<Result>(
    action: () => Result,
    needs: Pick<Command, "blocker" | "uses"> = {},
  ): Promise<Result> {
    return new Promise((resolve, cancel) => {
      this.run({
        ...needs,
        run: () => {
          resolve(action());
        },
        cancel,
      });
    });
  }

  /** Rejects if a command that has run was refused. An invalid one does nothing, in silence. */
  async verify(): Promise<void> {
    await Promise.all(this.verdicts);
    if (this.failure) throw this.failure;
  }

  /** Returns the failure that stands, which may be an earlier one. */
  fail(cause: unknown): Error {
    this.failure ??=
      cause instanceof Error && cause.name === "DeviceError"
        ? cause
        : failure("DeviceError", `WebGPU reported an error: ${messageOf(cause)}`, cause);
    for (const command of this.commands.splice(0)) command.cancel?.(this.failure);
    return this.failure;
  }

  /** Destroys now the buffers that no waiting command needs. */
  freeEarly(): void {
    const needed = new Set<number>();
    this.commands = this.commands.filter((command) => {
      for (const id of command.uses?.() ?? []) needed.add(id);
      const waits = command.frees === undefined || needed.has(command.frees);
      if (!waits) command.run();
      return waits;
    });
  }

  /** Runs what can run. */
  drain(): void {
    if (this.commands.length === 0) return;
    this.device.pushErrorScope("out-of-memory");
    this.device.pushErrorScope("validation");
    let done = 0;
    try {
      for (; done < this.commands.length && !this.blocks(this.commands[done]); done++)
        this.commands[done].run();
      this.commands = this.commands.slice(done);
    } catch (error) {
      this.fail(error);
    }
    this.judge(this.device.popErrorScope(), this.device.popErrorScope());
  }

  private blocks(command: Command): boolean {
    const blocker = command.blocker?.();
    this.isBlocked = blocker !== undefined;
    blocker?.then(
      () => {
        this.drain();
      },
      (error: unknown) => this.fail(error),
    );
    return this.isBlocked;
  }

  private judge(invalid: Promise<GPUError | null>, exhausted: Promise<GPUError | null>): void {
    const verdict = Promise.all([exhausted, invalid])
      .then(
        ([noRoom, refusal]) => {
          if (noRoom) {
            this.failure ??= failure(
              "MemoryError",
              "the device ran out of memory, and its tensors are lost; call shutdown(), and init() with a smaller memoryBudget",
            );
          }
          if (noRoom ?? refusal) this.fail(noRoom ?? refusal);
        },
        (error: unknown) => void this.fail(error),
      )
      .finally(() => this.verdicts.delete(verdict));
    this.verdicts.add(verdict);
  }
}

function messageOf(cause: unknown): string {
  return String((Object(cause) as { message?: unknown }).message ?? cause);
}
