/** The `name` of an error says what kind it is. */
export type ErrorName =
  | "ValueError"
  | "ShapeError"
  | "DtypeError"
  | "IndexError"
  | "MemoryError"
  | "DeviceError"
  | "FileError";

export function failure(name: ErrorName, message: string, cause?: unknown): Error {
  return Object.assign(new Error(message, cause === undefined ? {} : { cause }), { name });
}
