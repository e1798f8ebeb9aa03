"""The programs in wgtensor's Python package."""

from collections.abc import Iterator

import numpy as np
from workload import Arrays, Prepared, Programs, common_programs

import wgtensor as xp
from wgtensor import nn


def scattered(values: xp.Array, indices: xp.Array, rows: int) -> xp.Array:
    totals = xp.zeros((rows, *values.shape[1:]), dtype=values.dtype)
    xp.scatter_add(totals, indices, values)
    return totals


def programs(p: list[int]) -> Programs:
    return common_programs(p) | {
        "chain": lambda a, b, c: xp.tanh(a * b + c) * 0.5,
        "stepped": lambda x: x[..., :: p[0]].copy(),
        "sum": lambda x: xp.sum(x, axis=p[0] if p else None),
        "max": lambda x: xp.max(x, axis=p[0]),
        "argmax": lambda x: xp.argmax(x, axis=p[0]),
        "softmax": lambda x: xp.softmax(x, axis=p[0]),
        "layer_norm": lambda x, scale, shift: nn.layer_norm(x, scale.shape, scale, shift),
        "permute": lambda x: xp.permute_dims(x, tuple(p)).copy(),
        "cumulative_sum": lambda x: xp.cumulative_sum(x, axis=p[0]),
        "sort": xp.sort,
        "take": lambda x, indices: xp.take(x, indices, axis=0),
        "scatter_add": lambda values, indices: scattered(values, indices, p[0]),
        "conv": lambda x, weight: nn.conv2d(x, weight, padding=p[0]),
        "attention": nn.scaled_dot_product_attention,
    }


def prepare(program: str, p: list[int], inputs: Arrays) -> Iterator[Prepared]:
    xp.release_caches()
    x = [xp.asarray(given) for given in inputs]
    if program == "upload":
        yield Prepared(lambda: xp.asarray(inputs[0]), xp.synchronize, lambda: np.asarray(x[0]))
    elif program == "download":
        yield Prepared(lambda: np.asarray(x[0]), xp.synchronize, lambda: np.asarray(x[0]))
    else:
        run = programs(p)[program]
        yield Prepared(lambda: xp.eval(run(*x)), xp.synchronize, lambda: np.asarray(run(*x)))
