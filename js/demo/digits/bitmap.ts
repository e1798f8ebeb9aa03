// Makes a drawing look like the data set. Its digits were scaled to fill the height of a 32 by 32
// bitmap, all with about the same width and amount of ink, and then reduced to 8 by 8.

import * as wgt from "wgtensor";

import { pathThrough, type Stroke } from "./pad.js";

export const imageSide = 8;
const blockSide = 4;
const bitmapSide = imageSide * blockSide;
const digitWidth = 21;
const inkArea = 313;
const [thinnestPen, thickestPen] = [4, 9];
/** How far a narrow drawing is widened. More would turn the wobble of a 1 into a curve. */
const maxStretch = 1.5;

function extent(values: number[]): { middle: number; size: number } {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  return { middle: (low + high) / 2, size: Math.max(high - low, Number.EPSILON) };
}

/** Centres strokes in the bitmap, with room for the pen's width. */
function fit(strokes: Stroke[], pen: number): Stroke[] {
  const across = extent(strokes.flat().map(({ x }) => x));
  const down = extent(strokes.flat().map(({ y }) => y));
  const yScale = (bitmapSide - pen) / down.size;
  const xScale = Math.min((digitWidth - pen) / across.size, maxStretch * yScale);
  return strokes.map((stroke) =>
    stroke.map(({ x, y }) => ({
      x: bitmapSide / 2 + (x - across.middle) * xScale,
      y: bitmapSide / 2 + (y - down.middle) * yScale,
    })),
  );
}

function lengthOf(strokes: Stroke[]): number {
  return strokes
    .flatMap((stroke) =>
      stroke.slice(1).map(({ x, y }, i) => Math.hypot(x - stroke[i].x, y - stroke[i].y)),
    )
    .reduce((sum, length) => sum + length, 0);
}

function redraw(strokes: Stroke[]): ImageData {
  const canvas = new OffscreenCanvas(bitmapSide, bitmapSide);
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("this browser has no 2D canvas");
  const evenPen = inkArea / lengthOf(fit(strokes, thinnestPen));
  context.lineWidth = Math.min(Math.max(evenPen, thinnestPen), thickestPen);
  context.lineCap = context.lineJoin = "round";
  context.stroke(new Path2D(pathThrough(fit(strokes, context.lineWidth))));
  return context.getImageData(0, 0, bitmapSide, bitmapSide);
}

/** The 8 by 8 image of at least one stroke, from 0 for paper to 1 for ink. */
export function imageOf(strokes: Stroke[]): wgt.Tensor {
  return wgt.scope(() => {
    const alpha = wgt.asarray(redraw(strokes), { dtype: "float32" }).at("...", 3).divide(255);
    return alpha.reshape([imageSide, blockSide, imageSide, blockSide]).mean([1, 3]);
  });
}
