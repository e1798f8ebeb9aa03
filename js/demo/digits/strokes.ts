// The geometry of a drawing.

export interface Point {
  x: number;
  y: number;
}

export type Stroke = Point[];

/** SVG path data. Each stroke repeats its first point, so that a lone one shows as a dot. */
export function pathThrough(strokes: Stroke[]): string {
  const pair = ({ x, y }: Point): string => `${String(x)},${String(y)}`;
  return strokes.map((stroke) => `M${[stroke[0], ...stroke].map(pair).join(" ")}`).join("");
}

export function transformed(strokes: Stroke[], move: (point: Point) => Point): Stroke[] {
  return strokes.map((stroke) => stroke.map(move));
}

export function extentOf(strokes: Stroke[], axis: keyof Point): { middle: number; size: number } {
  const values = strokes.flat().map((point) => point[axis]);
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  return { middle: (low + high) / 2, size: high - low };
}

/** Integrates along the strokes. A dot has a tiny length, so that it has a centre too. */
function integral(strokes: Stroke[], valueAt: (point: Point) => number): number {
  let sum = 0;
  for (const stroke of strokes) {
    stroke.forEach((to, i) => {
      const from = stroke[Math.max(i - 1, 0)];
      const length = Math.hypot(to.x - from.x, to.y - from.y, Number.EPSILON);
      sum += length * valueAt({ x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 });
    });
  }
  return sum;
}

export function lengthOf(strokes: Stroke[]): number {
  return integral(strokes, () => 1);
}

/** The centre of mass. */
export function centreOf(strokes: Stroke[]): Point {
  const length = lengthOf(strokes);
  return {
    x: integral(strokes, ({ x }) => x) / length,
    y: integral(strokes, ({ y }) => y) / length,
  };
}

/** The slope of x against y, by least squares, up to 45 degrees either way. */
export function slantOf(strokes: Stroke[]): number {
  const centre = centreOf(strokes);
  const covariance = integral(strokes, ({ x, y }) => (x - centre.x) * (y - centre.y));
  const variance = integral(strokes, ({ y }) => (y - centre.y) ** 2);
  return covariance / Math.max(variance, Math.abs(covariance), Number.EPSILON);
}
