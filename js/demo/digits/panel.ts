import * as wgt from "wgtensor";

import { byId, nextFrame, setText } from "../dom.js";
import { showError } from "../notices.js";
import { byteSize, percent } from "../text.js";
import { takeTurn } from "../turns.js";
import { imageOf } from "./bitmap.js";
import { Classifier, split } from "./classifier.js";
import { loadDigits } from "./dataset.js";
import { startLossCurve } from "./loss_curve.js";
import { Pad } from "./pad.js";
import { type Prediction, showPrediction } from "./prediction.js";
import type { Stroke } from "./strokes.js";

const steps = 100;
const stepsPerScore = 10;

async function predict(classifier: Classifier, strokes: Stroke[]): Promise<Prediction | undefined> {
  if (strokes.length === 0) return undefined;
  using image = imageOf(strokes);
  const [pixels, probabilities] = await Promise.all([
    image.data("float32"),
    classifier.classify(image),
  ]);
  return { pixels, probabilities };
}

/** Trains a classifier, and keeps its answer for the drawing up to date. */
export async function startDigitsPanel(): Promise<void> {
  const trainButton = byId("train", HTMLButtonElement);
  const pad = new Pad(byId("pad", SVGSVGElement), refreshPrediction);
  let seed = 0;
  let classifier = new Classifier(seed);
  let isRefreshQueued = false;

  function refreshPrediction(): void {
    if (isRefreshQueued) return;
    isRefreshQueued = true;
    takeTurn(async () => {
      isRefreshQueued = false;
      showPrediction(await predict(classifier, pad.strokes));
    }).catch(showError);
  }

  async function train(): Promise<void> {
    trainButton.disabled = true;
    const plot = startLossCurve(byId("loss-curve", SVGSVGElement), steps);
    for (let step = 1; step <= steps; step++) {
      await takeTurn(async () => {
        const loss = await classifier.train(training);
        plot(loss);
        setText("step", String(step));
        setText("loss", loss.toFixed(3));
        if (step !== 1 && step % stepsPerScore !== 0) return;
        setText("accuracy", percent(await classifier.accuracy(heldOut), 1));
        setText("memory", byteSize(wgt.memory().liveBytes));
        refreshPrediction();
      });
      await nextFrame();
    }
    trainButton.disabled = false;
  }

  byId("clear", Element).addEventListener("click", () => {
    pad.clear();
  });
  trainButton.addEventListener("click", () => {
    classifier.dispose();
    classifier = new Classifier(++seed);
    train().catch(showError);
  });

  showPrediction();
  const digits = await loadDigits();
  const { training, heldOut } = split(digits);
  wgt.dispose(digits);
  await train();
}
