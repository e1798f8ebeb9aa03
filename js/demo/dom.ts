/** The page's element with this id, which must be of this kind. */
export function byId<Kind extends Element>(id: string, kind: new () => Kind): Kind {
  const found = document.getElementById(id);
  if (found instanceof kind) return found;
  throw new Error(`the page has no ${kind.name} with the id "${id}"`);
}

export function setText(id: string, text: string): void {
  byId(id, Element).textContent = text;
}

/** A new element. Strings among its children become text, never HTML. */
export function html(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

export function svg(
  tag: string,
  attributes: Record<string, number | string>,
  ...children: (Node | string)[]
): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** A horizontal bar that fills a share of its track. */
export function bar(share: number): HTMLElement {
  const element = html("span", "bar");
  element.style.setProperty("--share", String(share));
  return element;
}

export function nextFrame(): Promise<unknown> {
  return new Promise(requestAnimationFrame);
}
