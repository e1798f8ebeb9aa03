"""The functions whose Python arguments or results have another form than the core's."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._core import Array


class UniqueAll(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    values: Array
    inverse_indices: Array


class TopK(NamedTuple):
    values: Array
    indices: Array


def unique_all(x: Array, /) -> UniqueAll:
    """The distinct values in ascending order, where each first occurs, and how often."""
    return UniqueAll(*_core.unique_all(x))


def unique_counts(x: Array, /) -> UniqueCounts:
    """The distinct values in ascending order, and how often each occurs."""
    found = unique_all(x)
    return UniqueCounts(found.values, found.counts)


def unique_inverse(x: Array, /) -> UniqueInverse:
    """The distinct values in ascending order, and the indices that rebuild x from them."""
    found = unique_all(x)
    return UniqueInverse(found.values, found.inverse_indices)


def unique_values(x: Array, /) -> Array:
    """The distinct values in ascending order. Each NaN is distinct."""
    return unique_all(x).values


def top_k(x: Array, k: int, /, axis: int = -1, *, largest: bool = True) -> TopK:
    """The k greatest or least elements along an axis, best first, and their indices."""
    return TopK(*_core.top_k(x, k, axis, largest))


def broadcast_arrays(*arrays: Array) -> tuple[Array, ...]:
    """Views of the arrays in the shape to which they all broadcast."""
    return tuple(_core.broadcast_arrays(arrays))


def broadcast_shapes(*shapes: Sequence[int]) -> tuple[int, ...]:
    """The shape to which these all broadcast."""
    return _core.broadcast_shapes(shapes)


def meshgrid(*arrays: Array, indexing: Literal["xy", "ij"] = "xy") -> tuple[Array, ...]:
    """One grid of coordinates for each vector."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"meshgrid: indexing is 'xy' or 'ij', not {indexing!r}")
    return tuple(_core.meshgrid(arrays, indexing == "xy"))


def pad(
    x: Array, /, pad_width: ArrayLike, mode: str = "constant", *, constant_values: complex = 0
) -> Array:
    """Extends each axis as numpy.pad does: 'constant', 'edge', 'reflect', 'symmetric' or 'wrap'."""
    widths = np.broadcast_to(pad_width, (x.ndim, 2))
    return _core.pad(x, widths.tolist(), mode, constant_values)


def tensordot(x1: Array, x2: Array, /, axes: int | Sequence[int | Sequence[int]] = 2) -> Array:
    """Sums products over the last axes of x1 and the first of x2, or over two lists of axes."""
    if not isinstance(axes, Sequence):
        return _core.tensordot(x1, x2, axes)
    first, second = axes
    return _core.tensordot(x1, x2, first, second)


def einsum(subscripts: str, /, *operands: Array) -> Array:
    """numpy.einsum, as matrix products of pairs in an order that keeps results small."""
    return _core.einsum(subscripts, operands)


@contextmanager
def exact(enabled: bool = True) -> Iterator[None]:
    """Inside it, the operations that this thread records give the same bits on every device."""
    with closing(_core.ExactMode(enabled)):
        yield


@contextmanager
def profile(device: _core.Device | str | None = None) -> Iterator[_core.Profile]:
    """Times each kernel that the GPU runs inside it. The profile is filled as the block ends."""
    result, profiling = _core.Profile(), _core.Profiling(device)
    try:
        yield result
    finally:
        result.kernels = profiling.finish().kernels
