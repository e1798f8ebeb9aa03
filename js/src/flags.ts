// The specification's flags. In Node they are not globals.

export enum Usage {
  MapRead = 0x1,
  CopySrc = 0x4,
  CopyDst = 0x8,
  Index = 0x10,
  Vertex = 0x20,
  Uniform = 0x40,
  Storage = 0x80,
  Indirect = 0x100,
  QueryResolve = 0x200,
}

export const computeStage = 0x4;
export const mapRead = 0x1;
