/** The fields of `Dispatch` in src/webgpu/port.hpp, a word each. */
export interface Dispatch {
  pipeline: number;
  bindGroup: number;
  parameterOffset: number;
  width: number;
  height: number;
  renewsOutput: boolean;
}

const wordsEach = 6;

export function readDispatches(memory: ArrayBuffer, address: number, count: number): Dispatch[] {
  const words = new Uint32Array(memory, address, wordsEach * count);
  return Array.from({ length: count }, (_, index) => {
    const at = wordsEach * index;
    return {
      pipeline: words[at],
      bindGroup: words[at + 1],
      parameterOffset: words[at + 2],
      width: words[at + 3],
      height: words[at + 4],
      renewsOutput: words[at + 5] !== 0,
    };
  });
}
