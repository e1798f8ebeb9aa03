"""Dtypes, which are NumPy's own objects, and questions about them."""

from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeAlias

import ml_dtypes
import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._core import Array

Dtype: TypeAlias = np.dtype[Any]

bool_: Dtype = np.dtype("bool")
int8: Dtype = np.dtype("int8")
int16: Dtype = np.dtype("int16")
int32: Dtype = np.dtype("int32")
int64: Dtype = np.dtype("int64")
uint8: Dtype = np.dtype("uint8")
uint16: Dtype = np.dtype("uint16")
uint32: Dtype = np.dtype("uint32")
uint64: Dtype = np.dtype("uint64")
float16: Dtype = np.dtype("float16")
bfloat16: Dtype = np.dtype(ml_dtypes.bfloat16)
float32: Dtype = np.dtype("float32")
float64: Dtype = np.dtype("float64")
complex64: Dtype = np.dtype("complex64")
complex128: Dtype = np.dtype("complex128")

KINDS = {
    "bool": [bool_],
    "signed integer": [int8, int16, int32, int64],
    "unsigned integer": [uint8, uint16, uint32, uint64],
    "real floating": [float16, bfloat16, float32, float64],
    "complex floating": [complex64, complex128],
}
KINDS["integral"] = KINDS["signed integer"] + KINDS["unsigned integer"]
KINDS["numeric"] = KINDS["integral"] + KINDS["real floating"] + KINDS["complex floating"]
ALL = KINDS["bool"] + KINDS["numeric"]


def dtype_of(given: Array | DTypeLike) -> Dtype:
    return given.dtype if isinstance(given, Array | np.ndarray) else np.dtype(given)


@dataclass(frozen=True)
class FloatInfo:
    """The range and precision of a floating dtype."""

    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: Dtype


def finfo(type: Array | DTypeLike, /) -> FloatInfo:
    """The range and precision of a floating dtype, or of a complex one's parts."""
    info = ml_dtypes.finfo(dtype_of(type))  # type: ignore[no-untyped-call]
    limits = (float(value) for value in (info.eps, info.max, info.min, info.smallest_normal))
    eps, greatest, least, smallest_normal = limits
    return FloatInfo(info.bits, eps, greatest, least, smallest_normal, np.dtype(info.dtype))


def iinfo(type: Array | DTypeLike, /) -> "np.iinfo[Any]":
    """The range of an integer dtype."""
    return np.iinfo(dtype_of(type))


def isdtype(dtype: DTypeLike, kind: DTypeLike | tuple[DTypeLike, ...]) -> bool:
    """Whether a dtype is a given one, of a kind such as 'integral', or any in a tuple."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, one) for one in kind)
    if not isinstance(kind, str):
        return np.dtype(dtype) == np.dtype(kind)
    if kind not in KINDS:
        raise ValueError(f"isdtype: the kind {kind!r} is none of {list(KINDS)}")
    return np.dtype(dtype) in KINDS[kind]


def can_cast(from_: Array | DTypeLike, to: DTypeLike, /) -> bool:
    """Whether NumPy counts the cast as safe: it loses nothing, or takes integers to float64."""
    return _core.can_cast(dtype_of(from_), to)


def result_type(*arrays_and_dtypes: Array | DTypeLike | complex) -> Dtype:
    """The dtype in which arrays, dtypes and plain numbers meet."""
    numbers = [item for item in arrays_and_dtypes if isinstance(item, int | float | complex)]
    dtypes = [
        dtype_of(item) for item in arrays_and_dtypes if not isinstance(item, int | float | complex)
    ]
    if not dtypes:
        raise ValueError("result_type: it needs at least one array or dtype")
    return reduce(_core.promote_with_number, numbers, reduce(_core.promote, dtypes))
