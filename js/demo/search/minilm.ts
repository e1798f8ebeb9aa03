// A BERT encoder that turns sentences into unit vectors, as all-MiniLM-L6-v2 is.

import * as wgt from "wgtensor";
import { nn, type Tensor } from "wgtensor";

/** The part of config.json that the weights' shapes do not tell. */
export interface Config {
  num_hidden_layers: number;
  num_attention_heads: number;
  layer_norm_eps: number;
}

export class MiniLM {
  /** Both are [sentences, length]. The boolean mask is false for padding. */
  readonly embed = wgt.compile((tokens: Tensor, mask: Tensor) => this.forward(tokens, mask));

  constructor(
    private readonly weights: Partial<Record<string, Tensor>>,
    private readonly config: Config,
  ) {}

  private weight(name: string): Tensor {
    const found = this.weights[name];
    if (found) return found;
    throw new Error(`the model's weights lack ${name}`);
  }

  private linear(name: string, x: Tensor): Tensor {
    return nn.linear(x, this.weight(`${name}.weight`), this.weight(`${name}.bias`));
  }

  private norm(name: string, x: Tensor): Tensor {
    const weight = this.weight(`${name}.LayerNorm.weight`);
    const bias = this.weight(`${name}.LayerNorm.bias`);
    return nn.layerNorm(x, weight.shape, { weight, bias, eps: this.config.layer_norm_eps });
  }

  private attend(name: string, x: Tensor, mask: Tensor): Tensor {
    const [batch, length] = x.shape;
    const [query, key, value] = ["query", "key", "value"].map((part) =>
      this.linear(`${name}.self.${part}`, x)
        .reshape([batch, length, this.config.num_attention_heads, -1])
        .swapaxes(1, 2),
    );
    const attnMask = mask.expandDims([1, 2]);
    const mixed = nn.scaledDotProductAttention(query, key, value, { attnMask });
    return this.linear(`${name}.output.dense`, mixed.swapaxes(1, 2).reshape(x.shape));
  }

  private layer(name: string, x: Tensor, mask: Tensor): Tensor {
    x = this.norm(`${name}.attention.output`, x.add(this.attend(`${name}.attention`, x, mask)));
    const hidden = nn.gelu(this.linear(`${name}.intermediate.dense`, x));
    return this.norm(`${name}.output`, x.add(this.linear(`${name}.output.dense`, hidden)));
  }

  private forward(tokens: Tensor, mask: Tensor): Tensor {
    const table = (kind: string): Tensor => this.weight(`embeddings.${kind}_embeddings.weight`);
    let x = nn.embedding(tokens, table("word"));
    x = x.add(table("token_type").at(0)).add(table("position").at({ stop: tokens.shape[1] }));
    x = this.norm("embeddings", x);
    for (let layer = 0; layer < this.config.num_hidden_layers; layer++) {
      x = this.layer(`encoder.layer.${String(layer)}`, x, mask);
    }
    const total = wgt.where(mask.expandDims(2), x, 0).sum(1);
    return total.divide(total.vectorNorm(1, { keepdims: true }));
  }

  dispose(): void {
    this.embed.dispose();
    wgt.dispose(this.weights);
  }
}
