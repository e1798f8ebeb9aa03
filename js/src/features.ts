// The optional features that add speed or a profile.

const matrixFeatures = ["chromium-experimental-subgroup-matrix", "shader-f16", "subgroups"];

interface MatrixConfig {
  componentType: string;
  resultComponentType: string;
  M: number;
  N: number;
  K: number;
}

export function wantedFeatures({ features }: GPUAdapter): GPUFeatureName[] {
  const wanted = ["timestamp-query", ...(features.has(matrixFeatures[0]) ? matrixFeatures : [])];
  return wanted.filter((name) => features.has(name)) as GPUFeatureName[];
}

/** The members of the core's `MatrixShape` for each that suits it, if `probe` compiles. */
export async function matrixShapes(
  device: GPUDevice,
  info: GPUAdapterInfo & { subgroupMatrixConfigs?: MatrixConfig[] },
  probe: string,
): Promise<number[]> {
  if (!matrixFeatures.every((name) => device.features.has(name))) return [];
  device.pushErrorScope("validation");
  device.createShaderModule({ code: probe });
  if (await device.popErrorScope()) return [];
  return [...(info.subgroupMatrixConfigs ?? [])]
    .filter((one) => one.componentType === "f16" && one.resultComponentType === "f32")
    .flatMap(({ M, N, K }) => [M, N, K, info.subgroupMaxSize]);
}
