import { Tokenizer } from "@huggingface/tokenizers";
import * as wgt from "wgtensor";

import { takeTurn } from "../turns.js";
import { type Config, MiniLM } from "./minilm.js";
import type { Source } from "./sources.js";

/** The limit that the model's authors give. */
export const mostTokens = 256;
const shortestRow = 16;
const tokensPerBatch = 1024;

/** To a power of two. Each shape is traced once, so there should be few. */
function roundUp(count: number): number {
  return 2 ** Math.ceil(Math.log2(count));
}

function paddedLength(row: number[]): number {
  return Math.max(roundUp(row.length), shortestRow);
}

/** Groups the items whose tokens are padded to the same length. */
export function* batches<Item extends { tokens: number[] }>(items: Item[]): Generator<Item[]> {
  for (let length = shortestRow; length <= mostTokens; length *= 2) {
    const alike = items.filter(({ tokens }) => paddedLength(tokens) === length);
    while (alike.length > 0) yield alike.splice(0, tokensPerBatch / length);
  }
}

async function readJson(source: Source, file: string): Promise<Record<string, unknown>> {
  const text = await (await source(file)).text();
  try {
    return { ...(JSON.parse(text) as object) };
  } catch (cause) {
    throw new Error(`${file} is not JSON`, { cause });
  }
}

/** Turns texts into tokens, and tokens into unit vectors. */
export class Encoder {
  private constructor(
    private readonly tokenizer: Tokenizer,
    private readonly model: MiniLM,
  ) {}

  /** Checks the settings first, so that a wrong model costs no large download. */
  static async load(source: Source): Promise<Encoder> {
    const config = await readJson(source, "config.json");
    if (String(config.architectures) !== "BertModel" || config.hidden_act !== "gelu") {
      throw new Error(`it is a ${String(config.architectures)}, not a BertModel with GELU`);
    }
    const tokenizer = new Tokenizer(await readJson(source, "tokenizer.json"), {});
    const bytes = await (await source("model.safetensors")).arrayBuffer();
    const weights = await takeTurn(() => Promise.resolve(wgt.fromSafetensors(bytes)));
    return new Encoder(tokenizer, new MiniLM(weights, config as unknown as Config));
  }

  tokenize(text: string): number[] {
    return this.tokenizer.encode(text).ids;
  }

  /** A vector for each row of one batch. */
  embed(rows: number[][]): wgt.Tensor {
    const shape = [roundUp(rows.length), Math.max(...rows.map(paddedLength))];
    const tokens = new Int32Array(shape[0] * shape[1]);
    const mask = new Uint8Array(tokens.length);
    for (let place = 0; place < shape[0]; place++) {
      // Spare rows repeat real ones, since a row of nothing but padding has no mean.
      const row = rows[place % rows.length];
      const start = place * shape[1];
      tokens.set(row, start);
      mask.fill(1, start, start + row.length);
    }
    return wgt.scope(() =>
      this.model
        .embed(wgt.asarray(tokens, { shape }), wgt.asarray(mask, { shape, dtype: "bool" }))
        .at({ stop: rows.length }),
    );
  }

  dispose(): void {
    this.model.dispose();
  }
}
