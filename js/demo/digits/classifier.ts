// A classifier with one hidden layer, trained by gradient descent with momentum.

import * as wgt from "wgtensor";
import type { Tensor } from "wgtensor";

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
  const random = new wgt.random.Generator(seed);
  const layer = (inputs: number, outputs: number): Tensor[] => [
    random.normal([inputs, outputs]).divide(Math.sqrt(inputs)),
    wgt.zeros(outputs),
  ];
  return wgt.scope(() => [...layer(pixelCount, hiddenUnits), ...layer(hiddenUnits, classCount)]);
}

function forward([w1, b1, w2, b2]: Tensor[], pixels: Tensor): { hidden: Tensor; logits: Tensor } {
  const hidden = pixels.matmul(w1).add(b1).relu();
  return { hidden, logits: hidden.matmul(w2).add(b2) };
}

/** The cross-entropy, and its gradient for each parameter. */
function lossAndGradients(parameters: Tensor[], { pixels, labels }: Examples): [Tensor, Tensor[]] {
  const [, , w2] = parameters;
  const { hidden, logits } = forward(parameters, pixels);
  const targets = labels.expandDims(1).equal(wgt.arange(classCount));
  const logProbabilities = logits.logSoftmax();
  const dLogits = logProbabilities.exp().subtract(targets).divide(labels.size);
  const dHidden = wgt.where(hidden.greater(0), dLogits.matmul(w2.T), 0);
  return [
    logProbabilities.multiply(targets).sum(1).mean().negative(),
    [pixels.T.matmul(dHidden), dHidden.sum(0), hidden.T.matmul(dLogits), dLogits.sum(0)],
  ];
}

export class Classifier {
  private readonly parameters: Tensor[];
  private readonly velocities: Tensor[];

  constructor(seed: number) {
    this.parameters = initialParameters(seed);
    this.velocities = this.parameters.map((parameter) => wgt.zerosLike(parameter));
  }

  /** Takes one step, and gives the loss before it. Only that number leaves the device. */
  async train(examples: Examples): Promise<number> {
    using loss = wgt.scope(() => {
      const [loss, gradients] = lossAndGradients(this.parameters, examples);
      this.velocities.forEach((velocity, i) => {
        velocity.assign(velocity.multiply(momentum).add(gradients[i]));
        this.parameters[i].subtractAssign(velocity.multiply(learningRate));
      });
      return loss;
    });
    wgt.evaluate(loss, ...this.parameters, ...this.velocities);
    return await loss.item();
  }

  /** The share of the examples that it gets right. */
  accuracy({ pixels, labels }: Examples): Promise<number> {
    return wgt.scope(() =>
      forward(this.parameters, pixels).logits.argmax(1).equal(labels).mean().item(),
    );
  }

  /** The probability of each class, for one image. */
  classify(image: Tensor): Promise<Float32Array> {
    return wgt.scope(() =>
      forward(this.parameters, image.reshape([1, pixelCount]))
        .logits.softmax()
        .data("float32"),
    );
  }

  dispose(): void {
    wgt.dispose(this.parameters, this.velocities);
  }
}
