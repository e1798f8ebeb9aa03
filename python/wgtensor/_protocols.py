"""The methods by which Python and other libraries handle an array."""

import sys
import textwrap
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._conversion import asarray, download
from ._core import Array
from ._inspection import API_VERSIONS
from ._numpy_dispatch import call_function, call_ufunc

__all__ = ["call_function", "call_ufunc"]

_DLPACK_HOST = (1, 0)


def represent(x: Array) -> str:
    elements = textwrap.indent(str(x), " " * len("Array(")).lstrip()
    shape = f", shape={x.shape}" if x.size == 0 or x.size > 1000 else ""
    return f"Array({elements}{shape}, dtype={x.dtype})"


def format_array(x: Array, spec: str) -> str:
    return format(x.item(), spec) if spec else str(x)


def iterate(x: Array) -> Iterator[Array]:
    return map(x.__getitem__, range(len(x)))


def restore(data: NDArray[Any], on_host: bool) -> Array:
    return asarray(data, device="host" if on_host else None)


def reduce(x: Array) -> tuple[Callable[..., Array], tuple[object, ...]]:
    """Another process has other devices, so the array comes back on its default one."""
    return restore, (download(x), x.device.info.type == "host")


def to_list(x: Array) -> Any:
    return download(x).tolist()


def to_numpy(x: Array, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
    if copy is False:
        raise ValueError("an array must be copied to leave its device")
    return np.asarray(download(x), dtype)


def namespace(x: Array, *, api_version: str | None = None) -> ModuleType:
    if api_version is not None and api_version not in API_VERSIONS:
        raise ValueError(f"the Array API version {api_version!r} is none of {API_VERSIONS}")
    return sys.modules["wgtensor"]


def to_dlpack(x: Array, *, copy: bool | None = None, **keywords: Any) -> Any:
    if copy is False:
        raise BufferError("an array must be copied to leave its device")
    return download(x).__dlpack__(**keywords)


def dlpack_device(x: Array) -> tuple[int, int]:
    return _DLPACK_HOST
