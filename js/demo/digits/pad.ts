import { svg } from "../dom.js";
import { pathThrough, type Stroke } from "./strokes.js";

/** A square to draw in with a mouse, a pen or a finger. */
export class Pad {
  /** From 0 to 1 along each side. */
  strokes: Stroke[] = [];
  private readonly ink = svg("path", {});

  constructor(
    private readonly surface: SVGSVGElement,
    private readonly onChange: () => void,
  ) {
    surface.append(this.ink);
    surface.addEventListener("pointerdown", (event) => {
      if (!event.isPrimary || event.button !== 0) return;
      surface.setPointerCapture(event.pointerId);
      this.strokes.push([]);
      this.extendStroke(event);
    });
    surface.addEventListener("pointermove", (event) => {
      if (event.isPrimary && surface.hasPointerCapture(event.pointerId)) this.extendStroke(event);
    });
  }

  clear(): void {
    this.strokes = [];
    this.update();
  }

  private extendStroke({ clientX, clientY }: PointerEvent): void {
    const { left, top, width, height } = this.surface.getBoundingClientRect();
    const within = (share: number): number => Math.min(Math.max(share, 0), 1);
    const point = { x: within((clientX - left) / width), y: within((clientY - top) / height) };
    this.strokes.at(-1)?.push(point);
    this.update();
  }

  private update(): void {
    this.ink.setAttribute("d", pathThrough(this.strokes));
    this.surface.classList.toggle("inked", this.strokes.length > 0);
    this.onChange();
  }
}
