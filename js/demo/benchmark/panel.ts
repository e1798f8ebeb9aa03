import type { Runtime } from "wgtensor";

import { libraryNames } from "../../bench/library.js";
import { byId, nextFrame, setText } from "../dom.js";
import { showError } from "../notices.js";
import { takeTurn } from "../turns.js";
import { drawChart } from "./chart.js";
import { measureRows, rowsOfSize } from "./run.js";
import { summarize } from "./standing.js";

const sizes = [128, 512, 1024, 2048];
const [softwareSize, hardwareSize] = [128, 1024];

export function startBenchmarkPanel(runtime: Runtime): void {
  const sizeMenu = byId("size", HTMLSelectElement);
  const runButton = byId("run", HTMLButtonElement);
  const progress = byId("progress", HTMLProgressElement);
  const chart = byId("chart", Element);
  let running: AbortController | undefined;

  if (runtime.device === "host") {
    byId("benchmark-controls", HTMLElement).hidden = true;
    setText("benchmark-status", "The benchmark cannot run without WebGPU.");
    return;
  }

  function showEmptyChart(): void {
    drawChart(chart, rowsOfSize(Number(sizeMenu.value)));
    progress.value = 0;
    setText("benchmark-status", "Press Run to load the other two libraries and measure.");
  }

  function setRunning(controller: AbortController | undefined): void {
    running = controller;
    runButton.textContent = running ? "Stop" : "Run";
    sizeMenu.disabled = running !== undefined;
    for (const notice of document.querySelectorAll<HTMLElement>(".paused"))
      notice.hidden = !running;
  }

  async function run(signal: AbortSignal): Promise<void> {
    const rows = rowsOfSize(Number(sizeMenu.value));
    progress.max = rows.length * libraryNames.length;
    progress.value = 0;
    for await (const next of measureRows(rows)) {
      if (signal.aborted) break;
      drawChart(chart, rows);
      setText("benchmark-status", `Measuring ${next}…`);
      // The second frame comes once the first is painted, which would otherwise be timed too.
      await nextFrame();
      await nextFrame();
      progress.value++;
    }
    drawChart(chart, rows);
    setText("benchmark-status", `${signal.aborted ? "Stopped" : "Done"}. ${summarize(rows)}`);
  }

  sizeMenu.append(...sizes.map((size) => new Option([size, size].join(" × "), String(size))));
  sizeMenu.value = String(runtime.adapter.isSoftware ? softwareSize : hardwareSize);
  sizeMenu.addEventListener("change", showEmptyChart);
  runButton.addEventListener("click", () => {
    if (running) {
      running.abort();
      setText("benchmark-status", "Stopping after this measurement…");
      return;
    }
    const controller = new AbortController();
    setRunning(controller);
    takeTurn(() => run(controller.signal))
      .finally(() => {
        setRunning(undefined);
      })
      .catch(showError);
  });
  sizeMenu.disabled = runButton.disabled = false;
  showEmptyChart();
}
