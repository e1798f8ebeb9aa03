"""A case of `wgtensor bench --json`, as the libraries for Python take it."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

REPEATS = 1000

Arrays = list[NDArray[Any]]
Programs = dict[str, Callable[..., Any]]


@dataclass
class Prepared:
    """A program with its inputs on the device."""

    call: Callable[[], object]  # Queues it once.
    finish: Callable[[], object]  # Waits for all that is queued.
    read: Callable[[], NDArray[Any]]


@functools.cache
def _hashes(count: int) -> NDArray[np.uint32]:
    bits = np.arange(count, dtype=np.uint32) * np.uint32(2654435761)
    return np.asarray(((bits ^ (bits >> 15)) * np.uint32(2246822519)) >> 8, np.uint32)


@functools.cache
def _floats(count: int) -> NDArray[np.float32]:
    return _hashes(count).astype(np.float32) * np.float32(2**-23) - np.float32(1)


def make_input(index: int, shape: list[int], dtype: str, limit: int) -> NDArray[Any]:
    """The numbers of `make_input` in measure.cpp."""
    count = math.prod(shape)
    # Cases share the numbers of a few lengths.
    length = (1 << (count - 1).bit_length()) + 4096
    part = slice(1009 * index, 1009 * index + count)
    numbers = _floats(length)[part] if "float" in dtype else _hashes(length)[part] % limit
    return numbers.astype(getattr(ml_dtypes, dtype, dtype), copy=False).reshape(shape)


def many_adds(total: Any, addend: Any) -> Any:
    for _ in range(REPEATS):
        total = total + addend
    return total


def turned(x: Any, is_transposed: int) -> Any:
    return x.T if is_transposed else x


def common_programs(p: list[int]) -> Programs:
    """Those that every library spells alike."""
    return {
        "add": lambda a, b: a + b,
        "add_transposed": lambda a, b: a + b.T,
        "matmul": lambda a, b: turned(a, p[0]) @ turned(b, p[1]),
        "many_adds": many_adds,
    }
