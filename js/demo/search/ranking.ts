import * as wgt from "wgtensor";

import { takeTurn } from "../turns.js";
import { batches, type Encoder } from "./encoder.js";
import { type Passage, split } from "./passages.js";

export interface Match extends Passage {
  /** The cosine between the passage and the query. */
  score: number;
}

/** The passages of one text, and a vector for each on the device. */
export class Index {
  private constructor(
    readonly text: string,
    readonly passages: Passage[],
    private readonly vectors: wgt.Tensor,
    private readonly encoder: Encoder,
  ) {}

  /** Each batch takes its own turn, so a long text holds up nothing. `onProgress` may throw. */
  static async build(
    text: string,
    encoder: Encoder,
    onProgress: (done: number, total: number) => void,
  ): Promise<Index> {
    const all = [...split(text, encoder)];
    const done: Passage[] = [];
    const parts: wgt.Tensor[] = [];
    try {
      for (const batch of batches(all)) {
        onProgress(done.length, all.length);
        await takeTurn(() => {
          parts.push(encoder.embed(batch.map(({ tokens }) => tokens)));
          return wgt.synchronize();
        });
        done.push(...batch);
      }
      const vectors = wgt.concat(parts);
      await takeTurn(() => wgt.flush(vectors));
      return new Index(text, done, vectors, encoder);
    } finally {
      wgt.dispose(parts);
    }
  }

  /** The best come first. Only their scores and places leave the device. */
  async search(query: number[], count: number): Promise<Match[]> {
    const [scores, places] = await takeTurn(() =>
      wgt.scope(() => {
        const cosines = this.vectors.matmul(this.encoder.embed([query]).at(0));
        const { values, indices } = cosines.topK(Math.min(count, this.passages.length));
        return Promise.all([values.data("float32"), indices.data("int32")]);
      }),
    );
    return Array.from(places, (place, rank) => ({ ...this.passages[place], score: scores[rank] }));
  }

  dispose(): void {
    this.vectors.dispose();
  }
}
