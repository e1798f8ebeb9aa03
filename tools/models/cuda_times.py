"""Times MiniLM, GPT-2 and a training step in eager PyTorch on CUDA, in float32 without TF32."""

import json

import torch
from model_cases import (
    GENERATED_TOKENS,
    GPT2,
    MINILM,
    MINILM_SHAPES,
    WEIGHT_DEVIATION,
    Transformer,
    median_milliseconds,
)
from torch.nn import functional

DEVICE = "cuda"
QUEUED_STEPS = 100


def weight(*shape: int) -> torch.Tensor:
    return torch.randn(shape, device=DEVICE) * WEIGHT_DEVIATION


class Linear:
    def __init__(self, inputs: int, outputs: int) -> None:
        self.weight, self.bias = weight(outputs, inputs), weight(outputs)

    def __call__(self, x: torch.Tensor) -> torch.Tensor:
        return functional.linear(x, self.weight, self.bias)


class Norm:
    def __init__(self, size: Transformer) -> None:
        self.scale, self.bias = torch.ones(size.width, device=DEVICE), weight(size.width)
        self.epsilon = size.epsilon

    def __call__(self, x: torch.Tensor) -> torch.Tensor:
        return functional.layer_norm(x, self.scale.shape, self.scale, self.bias, self.epsilon)


class Layer:
    def __init__(self, size: Transformer) -> None:
        self.heads = size.heads
        self.qkv, self.out = Linear(size.width, 3 * size.width), Linear(size.width, size.width)
        self.up, self.down = Linear(size.width, size.hidden), Linear(size.hidden, size.width)
        self.attention_norm, self.feed_forward_norm = Norm(size), Norm(size)

    def project(self, x: torch.Tensor) -> torch.Tensor:
        """Queries, keys and values, stacked as [3, batch, head, token, feature]."""
        return self.qkv(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)

    def attend(self, *qkv: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        heads = functional.scaled_dot_product_attention(*qkv, attn_mask=mask)
        return self.out(heads.transpose(1, 2).flatten(2))


def minilm_milliseconds(batch: int, length: int) -> float:
    words, places = weight(MINILM.vocabulary, MINILM.width), weight(length, MINILM.width)
    norm, layers = Norm(MINILM), [Layer(MINILM) for _ in range(MINILM.layers)]
    host_ids = torch.randint(MINILM.vocabulary, (batch, length))
    host_mask = torch.ones(batch, 1, length)

    def embed() -> torch.Tensor:
        ids, mask = host_ids.to(DEVICE), host_mask.to(DEVICE)
        penalty = (mask[:, None] - 1) * 1e4
        x = norm(functional.embedding(ids, words) + places)
        for layer in layers:
            x = layer.attention_norm(x + layer.attend(*layer.project(x), mask=penalty))
            x = layer.feed_forward_norm(x + layer.down(functional.gelu(layer.up(x))))
        # Normalising makes the mean's division needless.
        return functional.normalize(mask @ x, dim=-1).cpu()

    assert embed().isfinite().all()
    return median_milliseconds(embed)


def gpt2_milliseconds() -> float:
    words, places = weight(GPT2.vocabulary, GPT2.width), weight(GPT2.positions, GPT2.width)
    norm, layers = Norm(GPT2), [Layer(GPT2) for _ in range(GPT2.layers)]
    cache_shape = (2, 1, GPT2.heads, GPT2.positions, GPT2.width // GPT2.heads)
    caches = [torch.zeros(cache_shape, device=DEVICE) for _ in layers]

    def step(token: torch.Tensor, position: int) -> torch.Tensor:
        x = functional.embedding(token, words) + places[position]
        for layer, cache in zip(layers, caches, strict=True):
            qkv = layer.project(layer.attention_norm(x))
            cache.narrow(3, position, 1).copy_(qkv[1:])
            x = x + layer.attend(qkv[0], *cache.narrow(3, 0, position + 1))
            hidden = layer.up(layer.feed_forward_norm(x))
            x = x + layer.down(functional.gelu(hidden, approximate="tanh"))
        return functional.linear(norm(x), words).argmax(-1)

    def generate() -> None:
        token = torch.zeros((1, 1), dtype=torch.int64, device=DEVICE)
        for position in range(GENERATED_TOKENS):
            token = step(token, position)
            token.item()

    milliseconds = median_milliseconds(generate) / GENERATED_TOKENS
    assert caches[-1].isfinite().all()
    return milliseconds


def training_milliseconds() -> float:
    *hidden, last = layers = [Linear(784, 1024), Linear(1024, 1024), Linear(1024, 10)]
    parameters = [p.requires_grad_() for layer in layers for p in (layer.weight, layer.bias)]
    optimizer = torch.optim.AdamW(parameters, fused=True)
    images = torch.randn(256, 784, device=DEVICE)
    labels = torch.randint(10, (256,), device=DEVICE)

    def train() -> torch.Tensor:
        for _ in range(QUEUED_STEPS):
            x = images
            for layer in hidden:
                x = functional.gelu(layer(x), approximate="tanh")
            loss = functional.cross_entropy(last(x), labels)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        return loss.detach().cpu()

    assert train().isfinite()
    return median_milliseconds(train) / QUEUED_STEPS


def main() -> None:
    torch.backends.cuda.matmul.allow_tf32 = False
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    with torch.inference_mode():
        times = {f"MiniLM {b}x{n}": minilm_milliseconds(b, n) for b, n in MINILM_SHAPES}
        times["GPT-2 token"] = gpt2_milliseconds()
    times["training step"] = training_milliseconds()
    print(json.dumps({name: round(milliseconds, 4) for name, milliseconds in times.items()}))


if __name__ == "__main__":
    main()
