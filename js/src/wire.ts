// Arguments and results cross as a list of doubles. core/wire.hpp gives the format.

import { Callback } from "./callbacks.js";
import type { Core } from "./core.js";
import { failure } from "./errors.js";
import { Handle } from "./handle.js";

enum Tag {
  None,
  Number,
  Boolean,
  Bigint,
  Complex,
  Array,
  Object,
  Function,
  Text,
  List,
  Bytes,
}

const maxDepth = 8;
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export class Wire {
  private numbers: Float64Array = new Float64Array(0);
  private next = 0;

  constructor(
    private readonly core: Core,
    private readonly own: (address: number) => Handle,
  ) {}

  encode(caller: string, values: readonly unknown[]): void {
    this.next = 0;
    for (const value of values) this.put(caller, value, 0);
  }

  decode(): unknown {
    this.next = 0;
    // A view is empty once the memory has grown.
    if (this.numbers.length === 0) this.numbers = this.core.reserveWire(0);
    return this.take();
  }

  /** Call it when a long result has moved the list. */
  forgetPlace(): void {
    this.numbers = new Float64Array(0);
  }

  private append(tag: Tag, number: number, more = 0): void {
    const needed = this.next + 2 + more;
    if (needed > this.numbers.length) this.numbers = this.core.reserveWire(2 * needed);
    this.numbers[this.next++] = tag;
    if (tag !== Tag.None) this.numbers[this.next++] = number;
  }

  private put(caller: string, value: unknown, depth: number): void {
    if (value instanceof Handle) {
      const address = this.core.addressOf(caller, value);
      this.append(address > 0 ? Tag.Array : Tag.Object, address);
    } else if (typeof value === "number") {
      this.append(Tag.Number, value);
    } else if (value === undefined || value === null) {
      this.append(Tag.None, 0);
    } else if (typeof value === "boolean") {
      this.append(Tag.Boolean, Number(value));
    } else if (typeof value === "string") {
      this.putText(value);
    } else if (typeof value === "bigint") {
      this.append(Tag.Bigint, Number(value), 2);
      this.numbers[this.next++] = Number(BigInt.asUintN(32, value >> 32n));
      this.numbers[this.next++] = Number(BigInt.asUintN(32, value));
    } else if (Array.isArray(value) && depth < maxDepth) {
      this.append(Tag.List, value.length);
      for (const item of value) this.put(caller, item, depth + 1);
    } else if (value instanceof Callback) {
      this.append(Tag.Function, this.core.callbacks.add(value));
    } else if (isComplex(value)) {
      this.append(Tag.Complex, value.re, 1);
      this.numbers[this.next++] = value.im;
    } else {
      const advice =
        value instanceof Promise
          ? "; await it first"
          : ArrayBuffer.isView(value)
            ? "; use asarray first"
            : "";
      throw failure("DtypeError", `${caller}: it cannot take ${describe(value)}${advice}`);
    }
  }

  private putText(text: string): void {
    // The encoder is slow to call, and most texts are the short names of dtypes.
    const bytes = /^[ -~]*$/.test(text) ? undefined : encoder.encode(text);
    const count = (bytes ?? text).length;
    this.append(Tag.Text, count, count);
    for (let i = 0; i < count; i++)
      this.numbers[this.next++] = bytes ? bytes[i] : text.charCodeAt(i);
  }

  private take(): unknown {
    // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment
    const tag: Tag = this.numbers[this.next++];
    if (tag === Tag.None) return undefined;
    const first = this.numbers[this.next++];
    if (tag === Tag.Array) return this.own(first);
    // Its class makes the handle of an object.
    if (tag === Tag.Number || tag === Tag.Object) return first;
    if (tag === Tag.Boolean) return first !== 0;
    if (tag === Tag.List) return Array.from({ length: first }, () => this.take());
    const bytes = this.core.bytesAt(first, this.numbers[this.next++]);
    return tag === Tag.Text ? decoder.decode(bytes) : bytes.slice();
  }
}

export function isComplex(value: unknown): value is { re: number; im: number } {
  const { re, im } = Object(value) as { re?: unknown; im?: unknown };
  return typeof re === "number" && typeof im === "number";
}

/** What kind of thing a value is, for an error. */
export function describe(value: unknown): string {
  return `a value of type ${Object.prototype.toString.call(value).slice("[object ".length, -1)}`;
}
