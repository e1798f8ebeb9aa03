// How wgtensor compares with the faster of its peers.

import { libraryNames } from "../../bench/library.js";
import type { Row } from "./run.js";

/** Times closer than this ratio count as level. */
const margin = 1.1;

const kinds = ["faster", "level", "slower", "failed"] as const;

export interface Standing {
  kind: (typeof kinds)[number];
  text: string;
}

/** Nothing until the row is complete, or if no peer has a time. */
export function standingIn({ outcomes }: Row): Standing | undefined {
  if (outcomes.size < libraryNames.length) return undefined;
  const own = outcomes.get("wgtensor");
  if (typeof own !== "number") return { kind: "failed", text: "wgtensor failed" };
  const peer = [...outcomes]
    .flatMap(([name, time]) =>
      name !== "wgtensor" && typeof time === "number" ? [{ name, time }] : [],
    )
    .sort((a, b) => a.time - b.time)
    .at(0);
  if (!peer) return undefined;
  const ratio = Math.max(own / peer.time, peer.time / own);
  if (ratio < margin) return { kind: "level", text: `level with ${peer.name}` };
  const kind = own < peer.time ? "faster" : "slower";
  return { kind, text: `${ratio.toFixed(1)}× ${kind} than ${peer.name}` };
}

export function summarize(rows: Row[]): string {
  const standings = rows.flatMap((row) => standingIn(row) ?? []);
  if (standings.length === 0) return "There is nothing to compare.";
  const [faster, level, slower, failed] = kinds.map((kind) =>
    String(standings.filter((standing) => standing.kind === kind).length),
  );
  return (
    `Against the faster peer, wgtensor is faster in ${faster}, level in ${level} and slower in ${slower}.` +
    (failed === "0" ? "" : ` It failed in ${failed}.`)
  );
}
