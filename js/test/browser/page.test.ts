import { afterEach, expect, test, vi } from "vitest";
import * as wgt from "wgtensor";

import { fails, holds } from "../support.js";

afterEach(() => {
  wgt.shutdown();
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
});

test("it runs in a worker", async () => {
  const worker = new Worker(new URL("worker.ts", import.meta.url), { type: "module" });
  const { data } = await new Promise((onmessage, onerror) =>
    Object.assign(worker, { onmessage, onerror }),
  );
  worker.terminate();
  expect(data).toEqual(["gpu", 10]);
});

test.each([
  ["no-api", { gpu: undefined }, true],
  ["insecure-page", { gpu: undefined }, false],
  ["no-adapter", { gpu: { requestAdapter: async () => null } }, true],
  ["no-adapter", { gpu: { requestAdapter: () => Promise.reject(new Error("blocked")) } }, true],
])("with %s, the check says so and init uses the host", async (reason, stub, isSecure) => {
  vi.stubGlobal("navigator", { userAgent: "Some browser", ...stub });
  vi.stubGlobal("isSecureContext", isSecure);
  const warn = vi.spyOn(console, "warn").mockImplementation(() => undefined);
  const support = await wgt.checkSupport();
  expect(support).toMatchObject({ supported: false, reason, runtime: "Some browser" });
  await fails(() => wgt.init({ device: "gpu" }), "DeviceError", support.message);
  expect(await wgt.init()).toEqual({
    device: "host",
    fallback: { reason, message: support.message },
  });
  expect(warn).toHaveBeenCalledOnce();
  await holds(wgt.arange(5).sum(), 10);
});

test("a result is drawn with no readback", async () => {
  const { gpuDevice: device } = await wgt.init();
  using triangle = await wgt
    .asarray([
      [0, 0],
      [2, 0],
      [0, 2],
    ])
    .multiply(2)
    .subtract(1)
    .toBuffer();
  const module = device.createShaderModule({
    code: `@vertex fn place(@location(0) at: vec2f) -> @builtin(position) vec4f { return vec4f(at, 0, 1); }
           @fragment fn paint() -> @location(0) vec4f { return vec4f(0, 1, 0, 1); }`,
  });
  const format = "rgba8unorm";
  const texture = device.createTexture({
    size: [1, 1],
    format,
    usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC,
  });
  const pixel = device.createBuffer({
    size: 4,
    usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST,
  });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({
    colorAttachments: [{ view: texture.createView(), loadOp: "clear", storeOp: "store" }],
  });
  pass.setPipeline(
    device.createRenderPipeline({
      layout: "auto",
      vertex: {
        module,
        buffers: [
          { arrayStride: 8, attributes: [{ shaderLocation: 0, offset: 0, format: "float32x2" }] },
        ],
      },
      fragment: { module, targets: [{ format }] },
    }),
  );
  pass.setVertexBuffer(0, triangle.buffer);
  pass.draw(3);
  pass.end();
  encoder.copyTextureToBuffer({ texture }, { buffer: pixel }, [1, 1]);
  device.queue.submit([encoder.finish()]);
  await holds(wgt.fromBuffer(pixel, 4, "uint8"), [0, 255, 0, 255]);
});
