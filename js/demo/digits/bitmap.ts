// Makes a drawing look like the data set. Its digits fill the height of a 32 by 32 bitmap, all with
// about the same width and amount of ink, and are then reduced to 8 by 8.

import * as wgt from "wgtensor";

import {
  centreOf,
  extentOf,
  lengthOf,
  pathThrough,
  slantOf,
  type Stroke,
  transformed,
} from "./strokes.js";

export const imageSide = 8;
const blockSide = 4;
const bitmapSide = imageSide * blockSide;
const digitWidth = 21;
const inkArea = 313;
const [thinnestPen, thickestPen] = [5, 9];
/** How far a narrow drawing is widened. More would turn the wobble of a 1 into a curve. */
const maxStretch = 1.25;
/** The share of the slant that is taken out. The rest belongs to shapes such as 7. */
const straightening = 0.5;

function straighten(strokes: Stroke[]): Stroke[] {
  const shear = straightening * slantOf(strokes);
  return transformed(strokes, ({ x, y }) => ({ x: x - shear * y, y }));
}

/** Scales and centres strokes in the bitmap, with room for the pen's width. */
function fit(strokes: Stroke[], pen: number): Stroke[] {
  const [across, down] = [extentOf(strokes, "x"), extentOf(strokes, "y")];
  const yScale = (bitmapSide - pen) / (down.size || 1);
  const xScale = Math.min((digitWidth - pen) / across.size, maxStretch * yScale);
  const centre = centreOf(strokes);
  return transformed(strokes, ({ x, y }) => ({
    x: bitmapSide / 2 + (x - centre.x) * xScale,
    y: bitmapSide / 2 + (y - down.middle) * yScale,
  }));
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
    const bitmap = wgt.asarray(redraw(straighten(strokes)), { dtype: "float32" });
    const alpha = bitmap.at("...", 3).divide(255);
    return alpha.reshape([imageSide, blockSide, imageSide, blockSide]).mean([1, 3]);
  });
}
