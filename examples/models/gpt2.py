"""GPT-2, with a cache of keys and values that each step updates in place."""

from collections.abc import Iterator, Mapping, Sequence

import wgtensor as xp
from wgtensor import Array, nn


class GPT2:
    def __init__(self, weights: Mapping[str, Array], layers: int, heads: int, eps: float) -> None:
        # Its layers keep their weights as (inputs, outputs). A row for each output reads faster.
        self.weights = {
            name: x.T.copy() if ".c_" in name and x.ndim == 2 else x for name, x in weights.items()
        }
        self.heads, self.eps = heads, eps
        self.capacity, width = self.weights["wpe.weight"].shape
        self.caches = [xp.zeros((2, heads, self.capacity, width // heads)) for _ in range(layers)]
        self.position = xp.zeros((), xp.int32)
        self.step = xp.compile(self._step)

    def _linear(self, name: str, x: Array) -> Array:
        return nn.linear(x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _norm(self, name: str, x: Array) -> Array:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return nn.layer_norm(x, weight.shape, weight, bias, self.eps)

    def _attend(self, name: str, x: Array, cache: Array) -> Array:
        count = x.shape[0]
        joined = self._linear(f"{name}.c_attn", x).reshape(count, 3, self.heads, -1)
        joined = joined.transpose(1, 2, 0, 3)
        xp.dynamic_update(cache, self.position, joined[1:], axis=2)
        mixed = nn.scaled_dot_product_attention(
            joined[0], cache[0], cache[1], is_causal=True, key_length=self.position + count
        )
        return self._linear(f"{name}.c_proj", mixed.swapaxes(0, 1).reshape(x.shape))

    def _step(self, tokens: Array) -> Array:
        """Takes in more tokens, and gives the likeliest next one."""
        x = nn.embedding(tokens, self.weights["wte.weight"])
        x = x + xp.dynamic_slice(self.weights["wpe.weight"], self.position, tokens.size)
        for layer, cache in enumerate(self.caches):
            name = f"h.{layer}"
            x = x + self._attend(f"{name}.attn", self._norm(f"{name}.ln_1", x), cache)
            hidden = self._linear(f"{name}.mlp.c_fc", self._norm(f"{name}.ln_2", x))
            x = x + self._linear(f"{name}.mlp.c_proj", nn.gelu(hidden, "tanh"))
        self.position += tokens.size
        return nn.linear(self._norm("ln_f", x[-1:]), self.weights["wte.weight"]).argmax(axis=-1)

    def generate(self, prompt: Sequence[int]) -> Iterator[int]:
        """The likeliest continuation, until the cache is full."""
        self.position[...] = 0
        tokens = xp.asarray(prompt, dtype=xp.int64)
        for _ in range(self.capacity - len(prompt) + 1):
            tokens = self.step(tokens)
            yield tokens.item()
