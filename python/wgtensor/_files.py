"""Files. The core streams the arrays, and Python's libraries read and write what is around them."""

import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from . import _core
from ._conversion import Place, asarray
from ._core import Array, FileError
from ._dtypes import bfloat16, complex128

PathName: TypeAlias = str | os.PathLike[str]

# zipfile has RuntimeError for what is encrypted, and json for what is nested too deeply.
_DAMAGE = (ValueError, TypeError, EOFError, OSError, RuntimeError, zipfile.BadZipFile, zlib.error)


def _read_npz(path: Path, device: Place) -> dict[str, Array]:
    arrays = {}
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        # zipfile does not count the entries, so a wrong length would hide all that follow it.
        if any(m.comment.startswith(b"PK\x01\x02") for m in members):
            raise FileError("its directory is damaged: a comment covers other entries")
        sizes = [(m.compress_size, m.file_size, m.compress_type) for m in members]
        _core.check_members(sizes, path.stat().st_size)
        for member in members:
            name = member.filename
            if _core.is_added_by_archiver(name):
                continue
            with archive.open(member) as stream:
                array = _core.read_member(stream, member.file_size, name, device)
            arrays[name.removesuffix(".npy")] = array
    return arrays


def _read_safetensors(path: Path, device: Place) -> dict[str, Array]:
    size = path.stat().st_size
    with path.open("rb") as stream:
        header = json.loads(_core.read_safetensors_header(stream, size))
        header.pop("__metadata__", None)
        try:
            records = [
                (name, x["dtype"], x["shape"], x["data_offsets"]) for name, x in header.items()
            ]
            return _core.read_safetensors_data(stream, size - stream.tell(), records, device)
        except (KeyError, TypeError):
            raise FileError("its header lacks a dtype, a shape or offsets") from None


def load(path: PathName, /, *, device: Place = None) -> Any:
    """The array in a .npy file, or a dict of those in a .npz or .safetensors file.

    The content decides the format. Pickled objects are refused.
    """
    path = Path(path)
    with path.open("rb") as file:
        start = file.read(9)
    is_zip = start.startswith((b"PK\x03\x04", b"PK\x05\x06"))
    is_safetensors = start[8:] == b"{" or path.suffix == ".safetensors"
    if not is_zip and (start.startswith(b"\x93NUMPY") or not is_safetensors):
        return _core.load(os.fsencode(path), device)
    try:
        return _read_npz(path, device) if is_zip else _read_safetensors(path, device)
    except _core.DeviceError:
        raise
    except _DAMAGE as error:
        # zipfile's EOFError has no message.
        raise FileError(f'load: cannot read "{path}": {str(error) or "it is cut short"}') from error


def _write_npz(stream: BinaryIO, arrays: dict[str, Array]) -> None:
    with zipfile.ZipFile(stream, "w") as archive:
        for name, x in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                _core.write_npy(x, member)


def _write_safetensors(stream: BinaryIO, arrays: dict[str, Array]) -> None:
    header = {
        name: {"dtype": dtype, "shape": shape, "data_offsets": offsets}
        for name, dtype, shape, offsets in _core.safetensors_records(arrays)
    }
    stream.write(_core.safetensors_preamble(json.dumps(header)))
    for name in header:
        _core.write_elements(arrays[name], stream)


def save(path: PathName, data: Array | Mapping[str, Array], /) -> None:
    """Writes an array as .npy, or a mapping of names to arrays as .npz or .safetensors.

    An existing file is replaced only by a complete new one.
    """
    path = Path(path)
    formats = {".npz": (_write_npz, bfloat16), ".safetensors": (_write_safetensors, complex128)}
    if isinstance(data, Mapping) != (path.suffix in formats):
        raise ValueError(
            f"save: {path.name} takes a mapping if it is .npz or .safetensors, and else one array"
        )
    if not isinstance(data, Mapping):
        _core.save(os.fsencode(path), asarray(data))
        return
    write, missing_dtype = formats[path.suffix]
    arrays = {name: asarray(x) for name, x in data.items()}
    for name, x in arrays.items():
        if not isinstance(name, str) or "\0" in name or name == "__metadata__":
            raise ValueError(f"save: {name!r} cannot be the name of an array")
        if x.dtype == missing_dtype:
            raise TypeError(f"save: {name!r} is {x.dtype}, which {path.suffix} does not have")

    def fill(draft: bytes) -> None:
        try:
            with Path(os.fsdecode(draft)).open("wb") as stream:
                write(stream, arrays)
        except OSError as error:
            raise FileError(f'save: cannot write "{path}": {error.strerror}') from error

    _core.replace_file(os.fsencode(path), fill)
