import * as wgt from "wgtensor";

import { bar, byId, html, setText } from "../dom.js";
import { byteSize, duration, messageOf } from "../text.js";
import { Encoder, mostTokens } from "./encoder.js";
import { readText } from "./passages.js";
import { Index, type Match } from "./ranking.js";
import sample from "./sample.txt?raw";
import { fromFolder, fromHuggingFace, type Source } from "./sources.js";

const matchesShown = 5;

/** Each card has a status line, and one that works for long has a progress bar. */
type Card = "model" | "text" | "query";

function report(card: Card, message: string, { failed = false } = {}): void {
  setText(`${card}-status`, message);
  byId(`${card}-status`, Element).classList.toggle("failed", failed);
}

function showProgress(card: Card, share: number): void {
  byId(`${card}-progress`, HTMLProgressElement).value = share;
}

function showDownload(file: string, received: number, total: number): void {
  const outOf = received <= total ? ` of ${byteSize(total)}` : "";
  report("model", `Downloading ${file}: ${byteSize(received)}${outOf}`);
  showProgress("model", total ? received / total : 0);
}

function showMatches(matches: Match[]): void {
  const rows = matches.map(({ line, text, score }) =>
    html(
      "li",
      "",
      html("p", "passage", text),
      html("span", "label", `Line ${String(line)}`),
      bar(Math.max(score, 0)),
      html("span", "figure", score.toFixed(3)),
    ),
  );
  byId("matches", Element).replaceChildren(...rows);
}

function onSubmit(id: string, run: () => Promise<void>): void {
  byId(id, HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    void run();
  });
}

/** Makes a button open the hidden file input beside it. */
function onPick(id: string, run: (files: File[]) => Promise<void>): void {
  const input = byId(id, HTMLInputElement);
  byId(`pick-${id}`, Element).addEventListener("click", () => {
    input.click();
  });
  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])];
    input.value = ""; // Otherwise the same choice could not be made twice.
    if (files.length > 0) void run(files);
  });
}

export function startSearchPanel(): void {
  const textBox = byId("text", HTMLTextAreaElement);
  const queryBox = byId("query", HTMLInputElement);
  let encoder: Encoder | undefined;
  let index: Index | undefined;
  let isBusy = false;

  function setBusy(busy: boolean): void {
    isBusy = busy;
    byId("model-controls", HTMLFieldSetElement).disabled = busy;
    byId("find", HTMLButtonElement).disabled = busy || !encoder;
  }

  /** One task at a time, so that nothing in use is disposed. */
  async function work(card: Card, failure: string, task: () => Promise<string>): Promise<void> {
    if (isBusy) return;
    setBusy(true);
    try {
      report(card, await task());
      showProgress(card, 1);
    } catch (error) {
      report(card, `${failure}: ${messageOf(error)}.`, { failed: true });
      showProgress(card, 0);
    }
    setBusy(false);
  }

  function dropIndex(): void {
    index?.dispose();
    index = undefined;
  }

  function load(source: Source): Promise<void> {
    return work("model", "The model was not loaded", async () => {
      report("model", "Loading…");
      const loaded = await Encoder.load(source);
      dropIndex();
      encoder?.dispose();
      encoder = loaded;
      showMatches([]);
      report("query", "Type a query, and press Enter.");
      return "The model is ready.";
    });
  }

  async function indexOf(text: string, encoder: Encoder): Promise<Index> {
    if (index?.text === text) return index;
    dropIndex();
    return (index = await Index.build(text, encoder, (done, total) => {
      if (textBox.value !== text) throw new Error("the text changed");
      report("query", `Embedding passages: ${String(done)} of ${String(total)}`);
      showProgress("query", done / total);
    }));
  }

  async function search(): Promise<string> {
    showMatches([]);
    if (!encoder) throw new Error("there is no model");
    if (!textBox.value.trim()) throw new Error("there is no text to search");
    if (!queryBox.value.trim()) throw new Error("the query is empty");
    const query = encoder.tokenize(queryBox.value);
    if (query.length > mostTokens) {
      throw new Error(`the query is longer than the model's ${String(mostTokens)} tokens`);
    }
    const current = await indexOf(textBox.value, encoder);
    report("query", "Searching…");
    const start = performance.now();
    showMatches(await current.search(query, matchesShown));
    const time = duration(performance.now() - start);
    const count = current.passages.length;
    const passages = `${String(count)} ${count === 1 ? "passage" : "passages"}`;
    return `Searched ${passages} in ${time}. Tensor memory: ${byteSize(wgt.memory().liveBytes)}.`;
  }

  function showText(text: string, origin: string): void {
    textBox.value = text;
    report("text", origin);
    showMatches([]);
  }

  async function open([file]: File[]): Promise<void> {
    try {
      showText(await readText(file), `Opened ${file.name}.`);
    } catch (error) {
      report("text", `${messageOf(error)}.`, { failed: true });
    }
  }

  onSubmit("model-form", () =>
    load(fromHuggingFace(byId("model-name", HTMLInputElement).value.trim(), showDownload)),
  );
  onPick("model-folder", (files) => load(fromFolder(files)));
  onPick("text-file", open);
  onSubmit("query-form", () => work("query", "Nothing was searched", search));
  textBox.addEventListener("input", () => {
    report("text", "");
  });
  if (!textBox.value) showText(sample, "These are sample lines. Paste your own text over them.");
  setBusy(false);
}
