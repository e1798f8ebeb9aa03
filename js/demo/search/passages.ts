// Reads a text file, and cuts text into passages that the model can take whole.

import { type Encoder, mostTokens } from "./encoder.js";

export interface Passage {
  line: number;
  text: string;
  tokens: number[];
}

const lines = /\S[^\n]*/g;
const paragraphs = /\S[^\n]*(?:\n[^\S\n]*\S[^\n]*)*/g;
/** The best place to cut comes first. */
const breaks = [/[.!?]\s/, /\n/, /\s/];

/** Unlike `file.text()`, a reader follows a byte order mark, and so takes UTF-16 too. */
export async function readText(file: File): Promise<string> {
  const reader = new FileReader();
  reader.readAsText(file);
  await new Promise((resolve) => (reader.onloadend = resolve));
  const text = reader.result;
  if (typeof text !== "string") throw new Error(`${file.name} cannot be read`);
  if (text.includes("\0") || text.includes("\uFFFD")) {
    throw new Error(`${file.name} is not UTF-8 text; save it as UTF-8, or paste its text here`);
  }
  if (!text.trim()) throw new Error(`${file.name} is empty`);
  return text;
}

function newlinesIn(text: string): number {
  return text.split("\n").length - 1;
}

function breakNearMiddle(text: string): number {
  const middle = Math.floor(text.length / 2);
  const nearby = text.slice(middle, 1.5 * middle);
  const match = breaks.map((pattern) => pattern.exec(nearby)).find((found) => found !== null);
  return middle + (match ? match.index + match[0].length : 0);
}

function* halveToFit(line: number, text: string, encoder: Encoder): Generator<Passage> {
  const tokens = encoder.tokenize(text);
  if (tokens.length > mostTokens) {
    const head = text.slice(0, breakNearMiddle(text));
    yield* halveToFit(line, head, encoder);
    yield* halveToFit(line + newlinesIn(head), text.slice(head.length), encoder);
  } else if (text.trim()) {
    yield { line: line + newlinesIn(text.slice(0, text.search(/\S/))), text: text.trim(), tokens };
  }
}

/** Paragraphs, or lines where no blank line parts the text. Long ones are cut until they fit. */
export function* split(text: string, encoder: Encoder): Generator<Passage> {
  const hasParagraphs = (text.match(paragraphs)?.length ?? 0) > 1;
  let [line, counted] = [1, 0];
  for (const match of text.matchAll(hasParagraphs ? paragraphs : lines)) {
    line += newlinesIn(text.slice(counted, match.index));
    counted = match.index;
    yield* halveToFit(line, match[0], encoder);
  }
}
