"""Times MiniLM and GPT-2 on ONNX Runtime's WebGPU provider, each with its best settings.

Needs the packages onnx, onnxruntime and onnxruntime-ep-webgpu. The Node binding would be slower: it
cannot bind an output to a given buffer, which graph capture and an in-place cache both require.
"""

import argparse
import json
import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import onnx_graphs
from model_cases import (
    GENERATED_TOKENS,
    GPT2,
    MINILM,
    MINILM_SHAPES,
    Transformer,
    median_milliseconds,
)
from numpy.typing import NDArray
from onnx_session import FASTEST_SETTINGS, Session, Settings

# The provider's fused attention is off by 1e-3 on some drivers, which does not change its time.
TOLERANCE = 1e-2
TRIED_SETTINGS = [
    {"enableGraphCapture": "1", "maxNumPendingDispatches": "16"},
    {"enableGraphCapture": "1", "maxNumPendingDispatches": "64"},
    # This fusion replaces MatMul by Gemm, another kernel, which may be slower on a single row.
    {"enableGraphCapture": "1", "optimization.disable_specified_optimizers": "MatMulAddFusion"},
    {"enableGraphCapture": "0", "maxNumPendingDispatches": "16"},
]


@dataclass(frozen=True)
class Embedding:
    size: Transformer
    batch: int
    length: int

    def graph(self) -> onnx_graphs.Graph:
        return onnx_graphs.minilm(self.size, self.batch, self.length)

    def inputs(self, kept: int) -> dict[str, NDArray[Any]]:
        shape = (self.batch, self.length)
        ids = np.random.default_rng(kept).integers(self.size.vocabulary, size=shape, dtype=np.int32)
        mask = np.zeros((self.batch, 1, 1, self.length), np.float32)
        mask[..., :kept] = 1
        return {"ids": ids, "mask": mask}

    def embed(self, session: Session, inputs: dict[str, NDArray[Any]]) -> NDArray[Any]:
        session.write(**inputs)
        session.run()
        return session.read("embeddings")

    def sample(self, session: Session) -> NDArray[Any]:
        return self.embed(session, self.inputs(kept=self.length // 2))

    def milliseconds(self, session: Session) -> float:
        inputs = self.inputs(kept=self.length)
        return median_milliseconds(lambda: self.embed(session, inputs))


@dataclass(frozen=True)
class Decoding:
    size: Transformer
    tokens: int

    def graph(self) -> onnx_graphs.Graph:
        return onnx_graphs.gpt2(self.size)

    def generate(self, session: Session, count: int, first: int) -> list[int]:
        session.write(token=np.array([[first]], np.int32))
        tokens = []
        for position in np.arange(count, dtype=np.int32)[:, None]:
            session.write(position=position, length=position + 1)
            session.run()
            tokens.append(session.read("token").item())
        return tokens

    def sample(self, session: Session) -> NDArray[Any]:
        count = min(self.tokens, 8)
        tokens = self.generate(session, count, first=1)
        return np.append(tokens, session.read(f"values{self.size.layers - 1}")[:, :, :count])

    def milliseconds(self, session: Session) -> float:
        total = median_milliseconds(lambda: self.generate(session, self.tokens, first=0))
        return total / self.tokens


Case = Embedding | Decoding


def trial(case: Case, model: Path, settings: Settings) -> tuple[float, NDArray[Any]]:
    session = Session(model, FASTEST_SETTINGS | settings)
    # Sampling last, with other inputs, exposes a captured graph that replays stale buffers.
    return case.milliseconds(session), case.sample(session)


def best_milliseconds(name: str, case: Case) -> float:
    """The least time among the settings whose results agree with the CPU provider's."""
    times = []
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.onnx")
        case.graph().save(model)
        expected = case.sample(Session(model, None))
        for settings in TRIED_SETTINGS:
            # Some settings last as long as the device, so each trial has a process of its own.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                milliseconds, result = process.submit(trial, case, model, settings).result()
            error = np.abs(result - expected).max()
            print(f"{name:14} {milliseconds:9.3f} ms, error {error:.0e}, {settings}", flush=True)
            if error < TOLERANCE:  # False if any value is not finite.
                times.append(milliseconds)
    if not times:
        raise RuntimeError(f"{name}: no setting gives the CPU provider's results")
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="tiny models, to test this script")
    minilm, gpt2, shapes, tokens = MINILM, GPT2, MINILM_SHAPES, GENERATED_TOKENS
    if parser.parse_args().quick:
        minilm, gpt2 = (replace(size, layers=2, vocabulary=1001) for size in (minilm, gpt2))
        shapes, tokens = [(2, 32)], 4

    cases: dict[str, Case] = {f"MiniLM {b}x{n}": Embedding(minilm, b, n) for b, n in shapes}
    cases["GPT-2 token"] = Decoding(gpt2, tokens)
    print(", ".join(f"{name} {version(name)}" for name in ("onnxruntime", "onnxruntime-ep-webgpu")))
    print(json.dumps({name: round(best_milliseconds(name, c), 4) for name, c in cases.items()}))


if __name__ == "__main__":
    main()
