import { type LibraryName, libraryNames } from "../../bench/library.js";
import { bar, html } from "../dom.js";
import { duration } from "../text.js";
import type { Outcome, Row } from "./run.js";
import { standingIn } from "./standing.js";

function line(name: LibraryName, outcome: Outcome | undefined, longest: number): HTMLElement {
  const element = html("li", "", html("span", "library", name));
  element.dataset.library = name;
  if (outcome === undefined) element.append(bar(0), html("span", "figure", "–"));
  else if (typeof outcome === "string") element.append(html("span", "failure", outcome));
  else element.append(bar(outcome / longest), html("span", "figure", duration(outcome)));
  return element;
}

function group(row: Row): HTMLElement {
  const { trial, outcomes } = row;
  const longest = Math.max(...[...outcomes.values()].filter((time) => typeof time === "number"));
  const standing = standingIn(row);
  return html(
    "section",
    "trial",
    html(
      "header",
      "",
      html("h3", "", trial.name, " ", html("small", "", trial.detail)),
      standing ? html("p", `standing ${standing.kind}`, standing.text) : "",
    ),
    html("ul", "bars", ...libraryNames.map((name) => line(name, outcomes.get(name), longest))),
  );
}

/** Draws a group of bars for each row, on a scale of its own. */
export function drawChart(chart: Element, rows: Row[]): void {
  chart.replaceChildren(...rows.map(group));
}
