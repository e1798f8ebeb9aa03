// A classifier with one hidden layer, trained by gradient descent with momentum.

import * as wgt from "wgtensor";
import { nn, type Tensor } from "wgtensor";

export const classCount = 10;
const pixelCount = 64;
const hiddenUnits = 64;
const folds = 5;
const learningRate = 0.3;
const momentum = 0.9;

export interface Examples {
  /** [count, 64], from 0 for paper to 1 for ink. */
  pixels: Tensor;
  labels: Tensor;
}

/** Sets every fifth example aside, for scoring. */
export function split({ pixels, labels }: Examples): { training: Examples; heldOut: Examples } {
  const trainingPart = (x: Tensor): Tensor =>
    wgt.concat(Array.from({ length: folds - 1 }, (_, i) => x.at({ start: i + 1, step: folds })));
  return wgt.scope(() => ({
    training: { pixels: trainingPart(pixels), labels: trainingPart(labels) },
    heldOut: { pixels: pixels.at({ step: folds }), labels: labels.at({ step: folds }) },
  }));
}

function initialParameters(seed: number): Tensor[] {
  return wgt.scope(() => {
    const random = new wgt.random.Generator(seed);
    const layer = (inputs: number, outputs: number): Tensor[] => [
      random.normal([inputs, outputs]).divide(Math.sqrt(inputs)),
      wgt.zeros(outputs),
    ];
    return [...layer(pixelCount, hiddenUnits), ...layer(hiddenUnits, classCount)];
  });
}

function logits([w1, b1, w2, b2]: Tensor[], pixels: Tensor): Tensor {
  return pixels.matmul(w1).add(b1).relu().matmul(w2).add(b2);
}

const lossAndGradients = wgt.valueAndGrad((parameters: Tensor[], { pixels, labels }: Examples) =>
  nn.crossEntropy(logits(parameters, pixels), labels),
);

export class Classifier {
  private readonly parameters: Tensor[];
  private readonly optimizer: nn.SGD<Tensor[]>;
  private readonly step = wgt.compile((examples: Examples) => {
    const [loss, gradients] = lossAndGradients(this.parameters, examples);
    this.optimizer.step(gradients);
    return loss;
  });

  constructor(seed: number) {
    this.parameters = initialParameters(seed);
    this.optimizer = new nn.SGD(this.parameters, { lr: learningRate, momentum });
  }

  /** Takes one step, and gives the loss before it. Only that number leaves the device. */
  async train(examples: Examples): Promise<number> {
    using loss = this.step(examples);
    return await loss.item();
  }

  /** The share of the examples that it gets right. */
  accuracy({ pixels, labels }: Examples): Promise<number> {
    return wgt.scope(() => logits(this.parameters, pixels).argmax(1).equal(labels).mean().item());
  }

  /** The probability of each class, for one image. */
  classify(image: Tensor): Promise<Float32Array> {
    return wgt.scope(() =>
      logits(this.parameters, image.reshape([1, pixelCount]))
        .softmax()
        .data("float32"),
    );
  }

  dispose(): void {
    this.step.dispose();
    wgt.dispose(this.parameters, this.optimizer);
  }
}
