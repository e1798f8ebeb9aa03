"""A BERT encoder that turns sentences into unit vectors, as all-MiniLM-L6-v2 is."""

from collections.abc import Mapping

import wgtensor as xp
from wgtensor import Array, nn


class MiniLM:
    def __init__(self, weights: Mapping[str, Array], layers: int, heads: int, eps: float) -> None:
        self.weights = dict(weights)
        self.layers, self.heads, self.eps = layers, heads, eps
        # One product gives the queries, the keys and the values.
        for layer in range(layers):
            name = f"encoder.layer.{layer}.attention.self"
            for kind in ("weight", "bias"):
                parts = [self.weights.pop(f"{name}.{p}.{kind}") for p in ("query", "key", "value")]
                self.weights[f"{name}.{kind}"] = xp.concat(parts)
        self.embed = xp.compile(self._embed)

    def _linear(self, name: str, x: Array) -> Array:
        return nn.linear(x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _norm(self, name: str, x: Array) -> Array:
        weight, bias = (self.weights[f"{name}.LayerNorm.{kind}"] for kind in ("weight", "bias"))
        return nn.layer_norm(x, weight.shape, weight, bias, self.eps)

    def _layer(self, name: str, x: Array, mask: Array) -> Array:
        batch, length, _ = x.shape
        joined = self._linear(f"{name}.attention.self", x).reshape(batch, length, 3, self.heads, -1)
        query, key, value = xp.unstack(joined.transpose(2, 0, 3, 1, 4))
        mixed = nn.scaled_dot_product_attention(query, key, value, mask[:, None, None])
        mixed = self._linear(
            f"{name}.attention.output.dense", mixed.swapaxes(1, 2).reshape(x.shape)
        )
        x = self._norm(f"{name}.attention.output", x + mixed)
        hidden = nn.gelu(self._linear(f"{name}.intermediate.dense", x))
        return self._norm(f"{name}.output", x + self._linear(f"{name}.output.dense", hidden))

    def _embed(self, tokens: Array, mask: Array) -> Array:
        """Both are (sentences, length). The boolean mask is false for padding."""
        x = nn.embedding(tokens, self.weights["embeddings.word_embeddings.weight"])
        x = x + self.weights["embeddings.token_type_embeddings.weight"][0]
        x = x + self.weights["embeddings.position_embeddings.weight"][: tokens.shape[1]]
        x = self._norm("embeddings", x)
        for layer in range(self.layers):
            x = self._layer(f"encoder.layer.{layer}", x, mask)
        total = xp.where(mask[..., None], x, 0).sum(axis=1)
        return total / xp.vector_norm(total, axis=-1, keepdims=True)
