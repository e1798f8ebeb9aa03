import { bar, byId, html, setText, svg } from "../dom.js";
import { percent } from "../text.js";
import { imageSide } from "./bitmap.js";
import { classCount } from "./classifier.js";

export interface Prediction {
  pixels: Float32Array;
  probabilities: Float32Array;
}

function square(ink: number, index: number): SVGElement {
  const [x, y] = [index % imageSide, Math.floor(index / imageSide)];
  return svg("rect", { x, y, width: 1, height: 1, "fill-opacity": ink });
}

/** Shows what the network sees and what it makes of that, or blanks. */
export function showPrediction(prediction?: Prediction): void {
  const pixels = [...(prediction?.pixels ?? new Float32Array(imageSide ** 2))];
  const probabilities = [...(prediction?.probabilities ?? new Float32Array(classCount))];
  const best = prediction && probabilities.indexOf(Math.max(...probabilities));

  const rows = probabilities.map((probability, digit) =>
    html(
      "li",
      digit === best ? "best" : "",
      html("span", "digit", String(digit)),
      bar(probability),
      html("span", "figure", prediction ? percent(probability) : "–"),
    ),
  );
  byId("network-input", Element).replaceChildren(...pixels.map(square));
  byId("probabilities", Element).replaceChildren(...rows);
  setText("answer", String(best ?? "–"));
}
