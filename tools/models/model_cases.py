"""The sizes of the timed models, and the method of timing them."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Transformer:
    layers: int
    width: int
    heads: int
    hidden: int
    vocabulary: int
    positions: int
    epsilon: float


MINILM = Transformer(
    layers=6, width=384, heads=12, hidden=1536, vocabulary=30522, positions=512, epsilon=1e-12
)
GPT2 = Transformer(
    layers=12, width=768, heads=12, hidden=3072, vocabulary=50257, positions=1024, epsilon=1e-5
)
MINILM_SHAPES = [(1, 32), (64, 128)]
GENERATED_TOKENS = 256
WEIGHT_DEVIATION = 0.02


def median_milliseconds(run: Callable[[], object]) -> float:
    """Times `run`, which must wait for its own result, after a second of warm-up."""

    def sample(at_least: int) -> list[float]:
        seconds: list[float] = []
        deadline = time.perf_counter() + 1
        while (start := time.perf_counter()) < deadline or len(seconds) < at_least:
            run()
            seconds.append(time.perf_counter() - start)
        return seconds

    run()  # Compiling kernels does not count as warming up.
    sample(at_least=1)
    return statistics.median(sample(at_least=3)) * 1000
