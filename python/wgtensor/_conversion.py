"""From Python's and other libraries' data to arrays, and back."""

import operator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._core import Array, Device
from ._dtypes import ALL, bfloat16, complex64, complex128, float32, float64

Place: TypeAlias = Device | str | None

DLPACK_CPU = 1
FOREIGN_DATA = (np.ndarray, np.generic, list, tuple, range)
_DEFAULT_WIDTHS = {float64: float32, complex128: complex64}


def _leaf_types(data: object) -> set[type]:
    """The types in nested lists. It stays in C for the innermost ones."""
    if not isinstance(data, list | tuple):
        return {type(data)}
    types = set(map(type, data))
    if any(issubclass(one, list | tuple) for one in types):
        return set[type]().union(*map(_leaf_types, data))
    return types


def _upload(data: NDArray[Any], device: Place) -> Array:
    dtype = data.dtype.newbyteorder("=")
    if dtype not in ALL:
        raise TypeError(f"asarray: no dtype of this library can hold NumPy's {data.dtype}")
    if not data.dtype.isnative or any(stride % data.itemsize for stride in data.strides):
        data = data.astype(dtype, order="C")
    return _core.upload(data.view(np.uint16) if dtype == bfloat16 else data, dtype, device)


def _from_python(
    data: object, dtype: DTypeLike | None, device: Place, keeps_doubles: bool
) -> Array:
    """From numbers and nested lists, which may hold arrays."""
    leaves = _leaf_types(data)
    if type(None) in leaves or str in leaves:
        raise TypeError("asarray: None and text are not numbers")
    if Array in leaves and isinstance(data, list | tuple):
        arrays = _arrays_in(data)
        keeps_doubles = keeps_doubles or any(x.dtype in _DEFAULT_WIDTHS for x in arrays)
        device = arrays[0].device if device is None else device
        return _core.stack([as_operand(item, dtype, device, keeps_doubles) for item in data])
    converted = np.asarray(data, dtype)
    if (
        dtype is None
        and converted.dtype in _DEFAULT_WIDTHS
        and leaves <= {bool, int, float, complex}
    ):
        if leaves and leaves <= {bool, int}:
            raise ValueError("asarray: no integer dtype holds all of these numbers")
        if not keeps_doubles:
            converted = converted.astype(_DEFAULT_WIDTHS[converted.dtype])
    return _upload(converted, device)


def _arrays_in(data: object) -> list[Array]:
    if isinstance(data, list | tuple):
        return [x for item in data for x in _arrays_in(item)]
    return [data] if isinstance(data, Array) else []


def as_operand(given: object, dtype: DTypeLike | None, device: Place, keeps_doubles: bool) -> Array:
    """As asarray, but Python's floats can stay doubles, to meet float64 without loss."""
    if isinstance(given, list | tuple | range | int | float | complex):
        return _from_python(given, dtype, device, keeps_doubles)
    return asarray(given, dtype, device=device)


def asarray(
    obj: object,
    /,
    dtype: DTypeLike | None = None,
    *,
    device: Place = None,
    copy: bool | None = None,
) -> Array:
    """An array from numbers, nested lists, a NumPy array, a buffer or a DLPack producer.

    Python's floats become float32, and anything with a dtype of its own keeps it.
    """
    if isinstance(obj, Array):
        wanted = obj.dtype if dtype is None else np.dtype(dtype)
        stays = device is None or obj.device == (
            Device(device) if isinstance(device, str) else device
        )
        if stays and wanted == obj.dtype and not copy:
            return obj
        if copy is False:
            raise ValueError("asarray: another dtype or device needs a copy")
        return obj.astype(wanted, device=device)
    if copy is False:
        raise ValueError("asarray: data must be copied to reach a device")
    if isinstance(obj, np.ma.MaskedArray):
        raise TypeError("asarray: a masked array would lose its mask; pass its filled() values")
    if hasattr(obj, "__dlpack__") and not isinstance(obj, np.ndarray):
        return asarray(from_dlpack(obj, device=device), dtype)

    if isinstance(obj, list | tuple | range | int | float | complex):
        return _from_python(obj, dtype, device, keeps_doubles=False)
    data = np.asarray(obj)
    if dtype is not None and data.dtype.kind == "f" and np.dtype(dtype) == float32:
        data = data.astype(float32, copy=False)  # It rounds as the device would, and moves less.
    return asarray(_upload(data, device), dtype)


def from_dlpack(x: Any, /, *, device: Place = None, copy: bool | None = None) -> Array:
    """An array from any object with __dlpack__, through host memory."""
    if isinstance(x, Array):
        return asarray(x, device=device, copy=copy)
    if copy is False:
        raise BufferError("from_dlpack: data must be copied to reach a device")
    if isinstance(x, np.ndarray):
        return _upload(x, device)
    if x.__dlpack_device__()[0] != DLPACK_CPU:
        return _upload(np.from_dlpack(x, device="cpu"), device)
    return _core.upload(x, None, device)


def download(x: Array, out: NDArray[Any] | None = None) -> NDArray[Any]:
    if out is None:
        out = np.empty(x.shape, x.dtype)
    elif (out.shape, out.dtype) != (x.shape, x.dtype) or not out.flags.carray:
        raise ValueError(
            f"download: out must be a writable, row-major {x.dtype} array of shape {x.shape}"
        )
    _core.download(x, np.asarray(out).reshape(-1).view(np.uint8))
    return out


def as_index(given: Any, device: Device) -> Array | int:
    if isinstance(given, bool | np.bool_ | np.ndarray | list | tuple | range):
        is_empty_list = not isinstance(given, np.ndarray) and _leaf_types(given) == set()
        return asarray(given, np.int64 if is_empty_list else None, device=device)
    try:
        return operator.index(given)
    except TypeError:
        message = f"an index is an integer, a slice, ..., None or an array, not {given!r}"
        raise IndexError(message) from None
