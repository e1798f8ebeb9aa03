import { byId, html } from "./dom.js";
import { messageOf } from "./text.js";

/** Adds a notice above the tabs. */
export function warn(message: string): void {
  byId("notices", Element).append(html("p", "notice", message));
}

/** Shows an error, once however often it repeats. */
export function showError(error: unknown): void {
  const notice = byId("error", HTMLElement);
  notice.textContent = `Something failed: ${messageOf(error)}`;
  notice.hidden = false;
  console.error(error);
}
