import type { Runtime } from "wgtensor";

import { byId, setText } from "./dom.js";
import { warn } from "./notices.js";
import { byteSize } from "./text.js";

/** Says which device the page runs on, and what follows if it is not a real GPU. */
export function showAdapter(runtime: Runtime): void {
  const card = byId("adapter", HTMLElement);
  if (runtime.device === "host") {
    card.dataset.kind = "host";
    setText("adapter-name", "Host device");
    setText("adapter-details", "WebAssembly on the CPU");
    warn(
      `WebGPU is not available: ${runtime.fallback?.message ?? "it was not asked for"}. ` +
        "The classifier runs on the host device instead, which is slower.",
    );
    return;
  }
  const { name, isSoftware, limits } = runtime.adapter;
  card.dataset.kind = isSoftware ? "software" : "hardware";
  setText("adapter-name", name);
  setText("adapter-details", `WebGPU · buffers up to ${byteSize(limits.maxBufferSize)}`);
  if (isSoftware) {
    warn("This is a software adapter: it runs on the CPU, so its timings say little about a GPU.");
  }
}
