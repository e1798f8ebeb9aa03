// scikit-learn's copy of "Optical Recognition of Handwritten Digits" by E. Alpaydin and C. Kaynak.

import * as wgt from "wgtensor";

import labelsUrl from "../../../build/digits-labels.npy?url";
import samplesUrl from "../../../build/digits-samples.npy?url";
import type { Examples } from "./classifier.js";

/** Each pixel counts the ink in a block of 4 by 4. */
const fullInk = 16;

async function download(url: string): Promise<ArrayBuffer> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${String(response.status)} for ${url}`);
  return response.arrayBuffer();
}

export async function loadDigits(): Promise<Examples> {
  const [samples, labels] = await Promise.all([download(samplesUrl), download(labelsUrl)]);
  return wgt.scope(() => ({
    // One scale for all pixels: the deviation of one that is nearly always blank would magnify ink.
    pixels: wgt.fromNpy(samples).astype("float32").reshape([-1, 64]).divide(fullInk),
    labels: wgt.fromNpy(labels),
  }));
}
