"""MiniLM and GPT-2 with random weights, in the fused operators of ONNX Runtime's WebGPU provider.

Shapes are static and integers have 32 bits, so that every node runs on the GPU and the whole
graph can be captured.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from model_cases import WEIGHT_DEVIATION, Transformer
from numpy.typing import ArrayLike, NDArray

FLOAT, INT32 = onnx.TensorProto.FLOAT, onnx.TensorProto.INT32
FUSED = "com.microsoft"


class Graph:
    """Builds an ONNX graph, whose values are known by their names."""

    def __init__(self) -> None:
        opsets = [onnx.helper.make_opsetid("", 21), onnx.helper.make_opsetid(FUSED, 1)]
        self._model = onnx.ModelProto(ir_version=10, opset_import=opsets, graph={"name": "model"})
        self._graph = self._model.graph
        self._random = np.random.default_rng(0)

    def input(self, name: str, dtype: int, shape: list[int]) -> str:
        self._graph.input.append(onnx.helper.make_tensor_value_info(name, dtype, shape))
        return name

    def output(self, name: str, dtype: int, shape: list[int]) -> str:
        self._graph.output.append(onnx.helper.make_tensor_value_info(name, dtype, shape))
        return name

    def infer_output(self, like: str | None = None) -> None:
        """Makes the last node give the output "result". ONNX cannot infer a fused one's type."""
        self._graph.node[-1].output[0] = "result"
        inferred = onnx.shape_inference.infer_shapes(self._model).graph
        known = {info.name: info.type for info in [*inferred.input, *inferred.value_info]}
        self._graph.output.add(name="result", type=known[like or "result"])

    def constant(self, values: ArrayLike, dtype: type[np.generic] = np.float32) -> str:
        name = f"constant{len(self._graph.initializer)}"
        self._graph.initializer.append(onnx.numpy_helper.from_array(np.array(values, dtype), name))
        return name

    def random(self, *shape: int) -> NDArray[np.float32]:
        return self._random.standard_normal(shape, np.float32) * np.float32(WEIGHT_DEVIATION)

    def weight(self, *shape: int) -> str:
        return self.constant(self.random(*shape))

    def node(self, kind: str, *inputs: str, to_names: list[str] | None = None, **rest: Any) -> str:
        """Adds a node and returns its first output."""
        outputs = to_names or [self.fresh_name()]
        self._graph.node.append(onnx.helper.make_node(kind, inputs, outputs, **rest))
        return outputs[0]

    def fresh_name(self) -> str:
        return f"value{len(self._graph.node)}"

    def save(self, path: Path) -> None:
        onnx.save(self._model, path, save_as_external_data=True, location=f"{path.stem}.weights")


def add_and_norm(
    g: Graph, size: Transformer, x: str, skip: str, *bias: str, keep_sum: bool = False
) -> tuple[str, str]:
    """Returns the layer norm of `x + skip + bias` and, if it is kept, that sum."""
    norm = g.fresh_name()
    total = f"{norm}_sum"
    inputs = [x, skip, g.constant(np.ones(size.width)), g.weight(size.width), *bias]
    outputs = [norm, "", "", total] if keep_sum else [norm]
    g.node("SkipLayerNormalization", *inputs, to_names=outputs, domain=FUSED, epsilon=size.epsilon)
    return norm, total


def feed_forward(g: Graph, size: Transformer, x: str, gelu: str) -> str:
    """Leaves the last bias to the norm that follows."""
    x = g.node("MatMul", x, g.weight(size.width, size.hidden))
    x = g.node(gelu, x, g.weight(size.hidden), domain=FUSED)
    return g.node("MatMul", x, g.weight(size.hidden, size.width))


def argmax(g: Graph, row: str, length: int, name: str) -> None:
    """The provider's ArgMax scans a row in one thread; these reductions use a workgroup."""
    is_largest = g.node("Equal", row, g.node("ReduceMax", row))
    indices = g.node("Where", is_largest, g.constant(np.arange(length)), g.constant(length))
    first = g.node("ReduceMin", indices, g.constant([-1], np.int64), keepdims=0)
    g.node("Cast", first, to=INT32, to_names=[name])


def minilm(size: Transformer, batch: int, length: int) -> Graph:
    """From `ids` and `mask` to pooled and normalised `embeddings`."""
    g, width = Graph(), size.width
    ids = g.input("ids", INT32, [batch, length])
    mask = g.input("mask", FLOAT, [batch, 1, 1, length])
    # The provider's Attention takes a mask only as a bias with a row for each query.
    penalty = g.node("Mul", g.node("Sub", mask, g.constant(1)), g.constant(1e4))
    penalty = g.node("Expand", penalty, g.constant([batch, 1, length, length], np.int64))

    words = g.node("Gather", g.weight(size.vocabulary, width), ids)
    x, _ = add_and_norm(g, size, words, g.weight(1, length, width), g.weight(width))
    for _layer in range(size.layers):
        qkv = g.weight(width, 3 * width), g.weight(3 * width)
        y = g.node("Attention", x, *qkv, "", "", penalty, domain=FUSED, num_heads=size.heads)
        y = g.node("MatMul", y, g.weight(width, width))
        x, _ = add_and_norm(g, size, y, x, g.weight(width))
        x, _ = add_and_norm(g, size, feed_forward(g, size, x, "BiasGelu"), x, g.weight(width))

    # Normalising makes the mean's division needless.
    total = g.node("MatMul", g.node("Squeeze", mask, g.constant([1], np.int64)), x)
    norm = g.node("ReduceL2", total, g.constant([-1], np.int64))
    g.node("Div", total, norm, to_names=[g.output("embeddings", FLOAT, [batch, 1, width])])
    return g


def gpt2(size: Transformer) -> Graph:
    """One step of greedy decoding. An output `next_x` is meant to share the buffer of input `x`.

    Capturing runs the graph more than once, so the first step's token is to be discarded.
    """
    g, width = Graph(), size.width
    token = g.input("token", INT32, [1, 1])
    position = g.input("position", INT32, [1])
    length = g.input("length", INT32, [1])
    cache_shape = [1, size.heads, size.positions, width // size.heads]

    table = g.random(size.vocabulary, width)
    word = g.node("Gather", g.constant(table), token)
    place = g.node("Gather", g.weight(1, size.positions, width), position, axis=1)
    x, stream = add_and_norm(g, size, word, place, keep_sum=True)
    for layer in range(size.layers):
        past = [g.input(f"{part}{layer}", FLOAT, cache_shape) for part in ("keys", "values")]
        present = [g.output(f"next_{name}", FLOAT, cache_shape) for name in past]
        qkv = g.node("Add", g.node("MatMul", x, g.weight(width, 3 * width)), g.weight(3 * width))
        y = g.node(
            "GroupQueryAttention",
            *(qkv, "", "", *past, position, length),
            to_names=[g.fresh_name(), *present],
            domain=FUSED,
            num_heads=size.heads,
            kv_num_heads=size.heads,
        )
        y = g.node("MatMul", y, g.weight(width, width))
        x, stream = add_and_norm(g, size, y, stream, g.weight(width), keep_sum=True)
        y = feed_forward(g, size, x, "FastGelu")
        x, stream = add_and_norm(g, size, y, stream, g.weight(width), keep_sum=True)

    # MatMul loads vectors only from rows of a multiple of four. Copies of the last token never win.
    head = np.pad(table.T, [(0, 0), (0, -size.vocabulary % 4)], "edge")
    logits = g.node("MatMul", x, g.constant(head))
    argmax(g, logits, head.shape[1], g.output("next_token", INT32, [1, 1]))
    return g
