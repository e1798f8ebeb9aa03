"""The programs in ONNX Runtime's WebGPU provider, each as one graph that stays on the device."""

import functools
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx_graphs import FUSED, Graph
from onnx_session import FASTEST_SETTINGS, Session
from workload import REPEATS, Arrays, Prepared, Programs


def programs(g: Graph, p: list[int], inputs: Arrays) -> Programs:
    node, shape = g.node, inputs[0].shape

    def integers(values: Any) -> str:
        return g.constant(values, np.int64)

    def axes() -> list[str]:
        return [integers(p)] if p else []

    def half() -> str:
        return g.constant(0.5, inputs[0].dtype.type)

    def scattered(values: str, indices: str) -> str:
        zeros = g.constant(np.zeros((p[0], *shape[1:])))
        rows = node("Unsqueeze", indices, integers([1]))
        return node("ScatterND", zeros, rows, values, reduction="add")

    return {
        "add": lambda a, b: node("Add", a, b),
        "add_transposed": lambda a, b: node("Add", a, node("Transpose", b)),
        "many_adds": lambda a, b: functools.reduce(
            functools.partial(node, "Add"), [b] * REPEATS, a
        ),
        "chain": lambda a, b, c: node(
            "Mul", node("Tanh", node("Add", node("Mul", a, b), c)), half()
        ),
        "stepped": lambda x: node("Slice", x, *map(integers, ([0], [shape[-1]], [-1], p))),
        "sum": lambda x: node("ReduceSum", x, *axes()),
        "max": lambda x: node("ReduceMax", x, *axes()),
        "argmax": lambda x: node("ArgMax", x, axis=p[0]),
        "softmax": lambda x: node("Softmax", x, axis=p[0]),
        "layer_norm": lambda *x: node("LayerNormalization", *x),
        "permute": lambda x: node("Transpose", x, perm=p),
        "matmul": lambda *x: (
            node("Gemm", *x, transA=p[0], transB=p[1]) if any(p) else node("MatMul", *x)
        ),
        "cumulative_sum": lambda x: node("CumSum", x, g.constant(p[0], np.int32)),
        "sort": lambda x: node("TopK", x, integers([shape[-1]]), to_names=["y", "i"], largest=0),
        "take": lambda x, indices: node("Gather", x, indices),
        "scatter_add": scattered,
        "conv": lambda x, weight: node("Conv", x, weight, pads=p * 4),
        "attention": lambda *x: node(
            "MultiHeadAttention", *x, domain=FUSED, num_heads=inputs[1].shape[1]
        ),
        "upload": lambda x: node("Neg", x),
        "download": lambda x: node("Neg", x),
    }


def open_session(program: str, p: list[int], inputs: Arrays, settings: dict[str, str]) -> Session:
    g = Graph()
    named = {f"x{index}": given for index, given in enumerate(inputs)}
    for name, given in named.items():
        g.input(name, onnx.helper.np_dtype_to_tensor_dtype(given.dtype), list(given.shape))
    programs(g, p, inputs)[program](*named)
    g.infer_output(like="x0" if program == "attention" else None)
    with tempfile.TemporaryDirectory() as folder:
        g.save(Path(folder, "case.onnx"))
        session = Session(Path(folder, "case.onnx"), FASTEST_SETTINGS | settings)
    session.write(**named)
    return session


@functools.cache
def fence() -> Session:
    """Sessions share a queue, so a read of this tiny one waits for all."""
    return open_session("upload", [], [np.zeros(1, np.float32)], {"enableGraphCapture": "0"})


def finish() -> None:
    fence().read("x0")


def prepare(program: str, p: list[int], inputs: Arrays) -> Iterator[Prepared]:
    if program == "attention":
        # Its queries and results have their heads side by side.
        batch, heads, length, features = inputs[0].shape
        inputs = [inputs[0].swapaxes(1, 2).reshape(batch, length, -1), *inputs[1:]]
    elif program == "scatter_add":
        inputs = [inputs[0], inputs[1].astype(np.int64)]

    def with_layout(layout: str) -> Prepared:
        settings = {"enableGraphCapture": "1", "enableInt64": "1", "preferredLayout": layout}
        session = open_session(program, p, inputs, settings)
        if program == "upload":
            return Prepared(lambda: session.write(x0=inputs[0]), finish, lambda: session.read("x0"))
        if program == "download":
            return Prepared(lambda: session.read("x0"), finish, lambda: session.read("x0"))

        def read() -> Any:
            result = session.read("result")
            if program != "attention":
                return result
            return result.reshape(batch, length, heads, features).swapaxes(1, 2)

        return Prepared(session.run, finish, read)

    yield from map(with_layout, ["NHWC", "NCHW"] if program == "conv" else ["NHWC"])
