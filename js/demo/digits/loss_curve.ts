import { svg } from "../dom.js";
import { percent } from "../text.js";

const [lowestLoss, highestLoss] = [0.01, 3];
const lossTicks = [0.01, 0.03, 0.1, 0.3, 1, 3];
const stepsPerTick = 25;

/** From 0 at the top to 1 at the bottom, on a logarithmic scale. */
function depthOf(loss: number): number {
  return Math.min(Math.log(highestLoss / loss) / Math.log(highestLoss / lowestLoss), 1);
}

function axes(steps: number): SVGElement[] {
  const rows = lossTicks.flatMap((loss) => {
    const y = percent(depthOf(loss), 2);
    return [
      svg("line", { x2: "100%", y1: y, y2: y }),
      svg("text", { x: -8, y, dy: "0.35em", "text-anchor": "end" }, String(loss)),
    ];
  });
  const columns = Array.from({ length: steps / stepsPerTick + 1 }, (_, i) => {
    const step = i * stepsPerTick;
    const x = percent(step / steps, 2);
    return svg("text", { x, y: "100%", dy: "1.6em", "text-anchor": "middle" }, String(step));
  });
  return [...rows, ...columns];
}

/** Draws empty axes, and gives a function that adds the next step's loss. */
export function startLossCurve(chart: SVGSVGElement, steps: number): (loss: number) => void {
  const area = svg("polygon", {});
  const line = svg("polyline", {});
  // Only the curve stretches with the chart, so labels keep their size.
  const plot = svg(
    "svg",
    { viewBox: `0 0 ${String(steps)} 1`, preserveAspectRatio: "none" },
    area,
    line,
  );
  chart.replaceChildren(...axes(steps), plot);

  const points: string[] = [];
  return (loss) => {
    const step = String(points.length + 1);
    points.push(`${step},${String(depthOf(loss))}`);
    line.setAttribute("points", points.join(" "));
    area.setAttribute("points", `1,1 ${points.join(" ")} ${step},1`);
  };
}
