"""Times the example models on wgtensor, with random weights. Put examples/models on the path."""

import itertools
import json

import numpy as np
from gpt2 import GPT2 as Decoder
from minilm import MiniLM
from model_cases import (
    GENERATED_TOKENS,
    GPT2,
    MINILM,
    MINILM_SHAPES,
    WEIGHT_DEVIATION,
    median_milliseconds,
)

import wgtensor as xp
from wgtensor import Array, nn

generator = xp.random.Generator(0)


def normal(*shape: int) -> Array:
    return generator.normal(shape) * WEIGHT_DEVIATION


def layer(name: str, weight: Array, outputs: int) -> dict[str, Array]:
    return {f"{name}.weight": weight, f"{name}.bias": normal(outputs)}


def minilm() -> MiniLM:
    width, hidden = MINILM.width, MINILM.hidden
    weights = layer("embeddings.LayerNorm", xp.ones(width), width)
    for name, rows in [
        ("word", MINILM.vocabulary),
        ("position", MINILM.positions),
        ("token_type", 2),
    ]:
        weights[f"embeddings.{name}_embeddings.weight"] = normal(rows, width)
    for name in (f"encoder.layer.{i}" for i in range(MINILM.layers)):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            weights |= layer(f"{name}.attention.{part}", normal(width, width), width)
        weights |= layer(f"{name}.intermediate.dense", normal(hidden, width), hidden)
        weights |= layer(f"{name}.output.dense", normal(width, hidden), width)
        for part in ("attention.output", "output"):
            weights |= layer(f"{name}.{part}.LayerNorm", xp.ones(width), width)
    return MiniLM(weights, MINILM.layers, MINILM.heads, MINILM.epsilon)


def gpt2() -> Decoder:
    width, hidden = GPT2.width, GPT2.hidden
    weights = layer("ln_f", xp.ones(width), width)
    weights["wte.weight"] = normal(GPT2.vocabulary, width)
    weights["wpe.weight"] = normal(GPT2.positions, width)
    shapes = {
        "attn.c_attn": (width, 3 * width),
        "attn.c_proj": (width, width),
        "mlp.c_fc": (width, hidden),
        "mlp.c_proj": (hidden, width),
    }
    for name in (f"h.{i}" for i in range(GPT2.layers)):
        for part, shape in shapes.items():
            weights |= layer(f"{name}.{part}", normal(*shape), shape[1])
        for part in ("ln_1", "ln_2"):
            weights |= layer(f"{name}.{part}", xp.ones(width), width)
    return Decoder(weights, GPT2.layers, GPT2.heads, GPT2.epsilon)


def time_encoder(model: MiniLM, shape: tuple[int, int]) -> float:
    tokens = np.random.default_rng(0).integers(MINILM.vocabulary, size=shape)
    mask = np.ones(shape, bool)
    return median_milliseconds(
        lambda: np.asarray(model.embed(xp.asarray(tokens), xp.asarray(mask)))
    )


def time_decoder(model: Decoder) -> float:
    total = median_milliseconds(
        lambda: list(itertools.islice(model.generate([0]), GENERATED_TOKENS))
    )
    return total / GENERATED_TOKENS


def time_training(steps: int = 100) -> float:
    sizes = itertools.pairwise((784, 1024, 1024, 10))
    layers = [(normal(outputs, inputs), xp.zeros(outputs)) for inputs, outputs in sizes]
    samples, labels = generator.normal((256, 784)), xp.arange(256) % 10
    optimizer = nn.AdamW(layers)

    def loss(layers: list[tuple[Array, Array]]) -> Array:
        x = samples
        for weight, bias in layers[:-1]:
            x = nn.gelu(nn.linear(x, weight, bias), "tanh")
        return nn.cross_entropy(nn.linear(x, *layers[-1]), labels)

    step = xp.compile(lambda: optimizer.step(xp.grad(loss)(layers)))

    def run() -> None:
        for _ in range(steps):
            step()
        xp.synchronize()

    return median_milliseconds(run) / steps


def main() -> None:
    encoder = minilm()
    times = {f"MiniLM {b}x{n}": time_encoder(encoder, (b, n)) for b, n in MINILM_SHAPES}
    times["GPT-2 token"] = time_decoder(gpt2())
    times["training step"] = time_training()
    print(json.dumps(times))


if __name__ == "__main__":
    main()
