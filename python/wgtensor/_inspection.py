"""The Array API's inspection of a namespace."""

from typing import Any

from . import _core, _dtypes
from ._core import Device
from ._dtypes import Dtype

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


class Info:
    """What this namespace and its devices can do."""

    def capabilities(self) -> dict[str, Any]:
        """The optional parts of the standard that are present."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> Device:
        """Where new arrays go."""
        return _core.default_device()

    def default_dtypes(self, *, device: Device | None = None) -> dict[str, Dtype]:
        """The dtypes of plain numbers and of indices, which are the same on every device."""
        return {
            "real floating": _dtypes.float32,
            "complex floating": _dtypes.complex64,
            "integral": _dtypes.int64,
            "indexing": _dtypes.int64,
        }

    def devices(self) -> tuple[Device, ...]:
        """Opens every device."""
        return tuple(Device(str(position)) for position in range(len(_core.devices())))

    def dtypes(
        self, *, device: Device | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, Dtype]:
        """The standard's dtypes with which a device can compute."""
        left_out = [_dtypes.float16, _dtypes.bfloat16]
        if not (device or self.default_device()).info.has_float64:
            left_out += [_dtypes.float64, _dtypes.complex128]
        return {
            dtype.name: dtype
            for dtype in _dtypes.ALL
            if dtype not in left_out and (kind is None or _dtypes.isdtype(dtype, kind))
        }


def __array_namespace_info__() -> Info:
    """What this namespace and its devices can do."""
    return Info()
