"""Runs NumPy's functions on the device when they are given our arrays, as Dask gives them.

A function with no counterpart here is a TypeError; it never falls back to the CPU.
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _core, _functions
from ._conversion import as_operand, asarray
from ._core import Array


def _full_like(
    x: Array,
    fill_value: complex,
    dtype: Any = None,
    order: str = "K",
    subok: bool = True,
    shape: Any = None,
) -> Array:
    return _core.full(
        x.shape if shape is None else shape,
        fill_value,
        x.dtype if dtype is None else dtype,
        device=x.device,
    )


def _like(value: int) -> Callable[..., Array]:
    return lambda x, *more, **keywords: _full_like(x, value, *more, **keywords)


def _einsum(
    subscripts: str, *operands: Array, dtype: Any = None, optimize: object = False
) -> Array:
    return _functions.einsum(subscripts, *(asarray(x, dtype) for x in operands))


_COUNTERPARTS: dict[str, str | Callable[..., Any]] = {
    "absolute": "abs",
    "amax": "max",
    "amin": "min",
    "arccos": "acos",
    "arccosh": "acosh",
    "arcsin": "asin",
    "arcsinh": "asinh",
    "arctan": "atan",
    "arctan2": "atan2",
    "arctanh": "atanh",
    "concatenate": "concat",
    "conjugate": "conj",
    "invert": "bitwise_invert",
    "left_shift": "bitwise_left_shift",
    "power": "pow",
    "right_shift": "bitwise_right_shift",
    "rint": "round",
    "cumprod": Array.cumprod,
    "cumsum": Array.cumsum,
    "ravel": Array.ravel,
    "ndim": lambda x: x.ndim,
    "shape": lambda x: x.shape,
    "transpose": lambda x, axes=None: x.T if axes is None else x.transpose(axes),
    "einsum": _einsum,
    "around": "round",
    "empty_like": _like(0),
    "full_like": _full_like,
    "ones_like": _like(1),
    "zeros_like": _like(0),
}

# These have a namesake here that means something else.
_FALSE_FRIENDS = {"save", "load"}


def _counterpart(name: str) -> Callable[..., Any] | None:
    found = _COUNTERPARTS.get(name, name)
    if not isinstance(found, str):
        return found
    return None if name in _FALSE_FRIENDS else getattr(sys.modules["wgtensor"], found, None)


def _on_device(given: object, x: Array) -> object:
    if isinstance(given, list | tuple):
        return [_on_device(item, x) for item in given]
    return asarray(given, device=x.device) if isinstance(given, np.ndarray) else given


def _is_ours(kind: type) -> bool:
    return issubclass(kind, Array | np.ndarray)


def call_function(
    x: Array,
    function: Callable[..., Any],
    types: tuple[type, ...],
    arguments: tuple[object, ...],
    keywords: dict[str, object],
) -> Any:
    counterpart = _counterpart(function.__name__) if function.__module__ == "numpy" else None
    if counterpart is None or not all(map(_is_ours, types)):
        return NotImplemented
    return counterpart(*(_on_device(argument, x) for argument in arguments), **keywords)


def call_ufunc(x: Array, ufunc: np.ufunc, method: str, *inputs: object, **keywords: Any) -> Any:
    if any(hasattr(one, "__array_ufunc__") and not _is_ours(type(one)) for one in inputs):
        return NotImplemented
    if ufunc is np.add and method == "at" and isinstance(inputs[0], Array):
        arguments: Any = inputs
        return _core.scatter_add(*arguments)
    counterpart = (
        _counterpart(ufunc.__name__) if ufunc is getattr(np, ufunc.__name__, None) else None
    )
    dtype = keywords.pop("dtype", None)
    if "out" in keywords:
        raise TypeError(
            f"{ufunc.__name__} cannot write to out=, as `numpy_array += x` does; assign its result"
        )
    if counterpart is None or method != "__call__" or keywords:
        return NotImplemented
    if dtype is not None:
        # It names the result's dtype, from which NumPy finds those of the inputs.
        arrays = [as_operand(one, None, x.device, np.dtype(dtype).itemsize >= 8) for one in inputs]
        signature: Any = (*[None] * ufunc.nin, np.dtype(dtype))
        dtypes = ufunc.resolve_dtypes((*(one.dtype for one in arrays), None), signature=signature)
        return counterpart(*map(asarray, arrays, dtypes)).astype(dtype)
    return counterpart(*(_on_device(one, x) for one in inputs))
