export function percent(share: number, decimals = 0): string {
  return `${(100 * share).toFixed(decimals)}%`;
}

/** To three significant digits, in the unit that suits it. */
export function duration(milliseconds: number): string {
  const rounded = Number(milliseconds.toPrecision(3));
  if (rounded < 1) return `${(rounded * 1000).toPrecision(3)} µs`;
  if (rounded < 1000) return `${rounded.toPrecision(3)} ms`;
  return `${(rounded / 1000).toPrecision(3)} s`;
}

export function byteSize(bytes: number): string {
  const units = ["B", "KiB", "MiB", "GiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${String(Number((bytes / 1024 ** power).toFixed(1)))} ${units[power]}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
