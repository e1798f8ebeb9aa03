"""The methods by which Python and other libraries handle an array."""

from __future__ import annotations  # The stub copies annotations as they are written.

import collections.abc
import sys
import textwrap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _conversion, _core
from ._conversion import DLPACK_CPU, asarray
from ._core import Array, Device
from ._inspection import API_VERSIONS
from ._numpy_dispatch import call_function, call_ufunc

Method = collections.abc.Callable[..., Any]


def _method(function: Method) -> Method:
    """Adds a function to the compiled class, in whose stub it then appears."""
    function.__module__ = Array.__module__
    function.__qualname__ = f"Array.{function.__name__}"
    setattr(Array, function.__name__, function)
    return function


def restore(data: NDArray[Any], on_host: bool) -> Array:
    """Pickles name this function."""
    return asarray(data, device="host" if on_host else None)


@_method
def __repr__(self: Array) -> str:
    elements = textwrap.indent(str(self), " " * len("Array(")).lstrip()
    shape = f", shape={self.shape}" if self.size == 0 or self.size > 1000 else ""
    return f"Array({elements}{shape}, dtype={self.dtype})"


@_method
def __format__(self: Array, spec: str, /) -> str:
    return format(self.item(), spec) if spec else str(self)


@_method
def __iter__(self: Array) -> collections.abc.Iterator[Array]:
    return map(self.__getitem__, range(len(self)))


@_method
def __reduce__(self: Array) -> tuple[Any, ...]:
    """Another process has other devices, so the array comes back on its default one."""
    return restore, (_conversion.download(self), self.device.info.type == "host")


@_method
def tolist(self: Array) -> Any:
    """The elements as nested lists of Python numbers."""
    return _conversion.download(self).tolist()


@_method
def download(self: Array, /, out: Any = None) -> Any:
    """A NumPy array of the elements. Reusing one as `out` saves the time to map new memory."""
    return _conversion.download(self, out)


@_method
def to_device(self: Array, device: Device | str, /, *, stream: None = None) -> Array:
    """A copy on a device, or this array if it is there."""
    if stream is not None:
        raise ValueError("to_device: there are no streams")
    return _core.to_device(self, device)


@_method
def __array__(self: Array, dtype: Any = None, copy: bool | None = None) -> Any:
    if copy is False:
        raise ValueError("an array must be copied to leave its device")
    return np.asarray(_conversion.download(self), dtype)


@_method
def __array_namespace__(self: Array, /, *, api_version: str | None = None) -> Any:
    if api_version is not None and api_version not in API_VERSIONS:
        raise ValueError(f"the Array API version {api_version!r} is none of {API_VERSIONS}")
    return sys.modules["wgtensor"]


@_method
def __array_function__(self: Array, *call: Any) -> Any:
    return call_function(self, *call)


@_method
def __array_ufunc__(self: Array, *call: Any, **keywords: Any) -> Any:
    return call_ufunc(self, *call, **keywords)


@_method
def __dlpack__(
    self: Array,
    /,
    *,
    stream: None = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> Any:
    """A DLPack capsule of a copy in host memory."""
    if copy is False:
        raise BufferError("an array must be copied to leave its device")
    return _conversion.download(self).__dlpack__(
        stream=stream, max_version=max_version, dl_device=dl_device
    )


@_method
def __dlpack_device__(self: Array) -> tuple[int, int]:
    return DLPACK_CPU, 0
