"""Times the main cases of `wgtensor bench` in PyTorch on CUDA, by the same method."""

import functools
import statistics
import time
from collections.abc import Callable

import torch
from torch.nn import functional

SQUARE = (8192, 8192)
VECTOR = 1 << 22


def thousand_adds(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    for _ in range(1000):
        a = a + b
    return a


@functools.cache
def scrambled(count: int) -> torch.Tensor:
    return torch.arange(count, device="cuda") * 2654435761 % count


def histogram(x: torch.Tensor) -> torch.Tensor:
    """Unlike index_add_, this gives the same bits in every run."""
    return x.new_zeros(1000).index_put_((scrambled(len(x)) % 1000,), x, accumulate=True)


CASES: list[tuple[str, list[tuple[int, ...]], Callable[..., torch.Tensor]]] = [
    ("copy", [SQUARE], torch.clone),
    ("add", [SQUARE] * 2, torch.add),
    ("add a row", [SQUARE, (8192,)], torch.add),
    ("tanh(a*b+c)*0.5", [SQUARE] * 3, lambda a, b, c: torch.tanh(a * b + c) * 0.5),
    ("sum, all", [SQUARE], torch.sum),
    ("sum, axis 0", [SQUARE], lambda x: x.sum(0)),
    ("sum, axis 1", [SQUARE], lambda x: x.sum(1)),
    ("softmax", [SQUARE], lambda x: x.softmax(-1)),
    ("softmax, short rows", [(524288, 128)], lambda x: x.softmax(-1)),
    (
        "layer norm",
        [(65536, 1024), (1024,), (1024,)],
        lambda x, w, b: functional.layer_norm(x, (1024,), w, b),
    ),
    ("transpose", [SQUARE], lambda x: x.T.contiguous()),
    ("permute (0,2,3,1)", [(64, 64, 128, 128)], lambda x: x.permute(0, 2, 3, 1).contiguous()),
    ("permute, reversed", [(3,) * 15], lambda x: x.permute(*range(14, -1, -1)).contiguous()),
    ("matrix x vector", [SQUARE, (8192,)], torch.matmul),
    ("matmul 1024", [(1024, 1024)] * 2, torch.matmul),
    ("matmul 4096", [(4096, 4096)] * 2, torch.matmul),
    ("matmul, batched", [(128, 512, 64), (128, 64, 512)], torch.matmul),
    ("1000 adds", [(1024,)] * 2, thousand_adds),
    ("add a row, odd", [(8001, 8197), (8197,)], torch.add),
    ("sum, axis 0, odd", [(8001, 8197)], lambda x: x.sum(0)),
    ("sum, axis 1, odd", [(8001, 8197)], lambda x: x.sum(1)),
    ("softmax, odd", [(340000, 197)], lambda x: x.softmax(-1)),
    ("softmax, 10 classes", [(6700000, 10)], lambda x: x.softmax(-1)),
    ("softmax, long rows", [(1300, 50257)], lambda x: x.softmax(-1)),
    ("softmax, axis 0", [SQUARE], lambda x: x.softmax(0)),
    ("transpose, odd", [(8001, 8197)], lambda x: x.T.contiguous()),
    ("vector x matrix", [(8192,), SQUARE], torch.matmul),
    ("matmul, odd", [(2730, 2731), (2731, 2733)], torch.matmul),
    ("matmul, transposed", [(4096, 4096)] * 2, lambda a, b: a @ b.T),
    ("matmul, 16 rows", [(16, 8192), SQUARE], torch.matmul),
    ("matmul, long inner", [(96, 524288), (524288, 96)], torch.matmul),
    ("matmul, small", [(128, 256), (256, 128)], torch.matmul),
    ("sin", [SQUARE], torch.sin),
    ("atan2", [SQUARE] * 2, torch.atan2),
    ("add normal noise", [SQUARE], lambda x: x + torch.randn_like(x)),
    ("argmax, axis 1", [SQUARE], lambda x: x.argmax(1)),
    ("var, axis 1", [SQUARE], lambda x: x.var(1)),
    ("float16 add", [SQUARE] * 2, torch.add),
    ("float16 softmax", [SQUARE], lambda x: x.softmax(-1)),
    ("float64 add", [SQUARE] * 2, torch.add),
    ("float64 exp", [SQUARE], torch.exp),
    ("float64 matmul", [(4096, 4096)] * 2, torch.matmul),
    ("cumulative sum", [(VECTOR,)], lambda x: x.cumsum(-1)),
    ("cumulative sum, odd", [(VECTOR + 1001,)], lambda x: x.cumsum(-1)),
    ("cumulative sum, rows", [SQUARE], lambda x: x.cumsum(-1)),
    ("cumulative sum, axis 0", [SQUARE], lambda x: x.cumsum(0)),
    ("sort", [(VECTOR,)], lambda x: x.sort(stable=True).values),
    ("sort, rows", [(4096, 1000)], lambda x: x.sort(stable=True).values),
    ("take rows", [(32768, 1024)], lambda x: x[scrambled(len(x))]),
    ("take elements", [(VECTOR,)], lambda x: x[scrambled(len(x))]),
    ("mask", [(VECTOR,)], lambda x: x[x > 0]),
    ("scatter_add", [(VECTOR // 4,)], histogram),
    ("float16 matmul", [(4096, 4096)] * 2, torch.matmul),
]


def milliseconds(run: Callable[..., torch.Tensor], inputs: list[torch.Tensor]) -> float:
    def time_batch(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            run(*inputs)
        torch.cuda.synchronize()
        return (time.perf_counter() - start) * 1000 / calls

    calls = 1
    time_batch(calls)
    while time_batch(calls) * calls < 25:
        calls *= 2
    return statistics.median(time_batch(calls) for _ in range(7))


def main() -> None:
    torch.backends.cuda.matmul.allow_tf32 = False
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    for name, shapes, run in CASES:
        dtype = getattr(torch, name.split()[0]) if name.startswith("float") else torch.float32
        inputs = [(torch.rand(shape, device="cuda") * 2 - 1).to(dtype) for shape in shapes]
        print(f"{name:30} {milliseconds(run, inputs):9.3f}")


if __name__ == "__main__":
    main()
