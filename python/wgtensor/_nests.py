"""Arrays in nests of lists, tuples, dicts and dataclasses."""

import dataclasses
import math
from collections.abc import Hashable, Iterable, Iterator
from numbers import Number
from typing import Any

import numpy as np

from ._core import Array

Structure = tuple[type, Hashable, Any]
"""A type, then the keys and the structures of its parts. A leaf has None and itself."""

_ARRAY: Structure = (Array, None, None)


class _Negative:
    """In place of the type of a float, so that the structures of 0.0 and -0.0 differ."""


def _parts_of(nest: Any) -> tuple[tuple[Hashable, ...], Iterable[Any]] | None:
    if isinstance(nest, list | tuple):
        return (), nest
    if isinstance(nest, dict):
        return tuple(nest), nest.values()
    if dataclasses.is_dataclass(nest) and not isinstance(nest, type):
        fields = [field.name for field in dataclasses.fields(nest)]
        names = tuple(dict.fromkeys([*fields, *getattr(nest, "__dict__", ())]))
        return names, [getattr(nest, name) for name in names]
    return None


def _describe(nest: Any, arrays: list[Array]) -> Structure:
    if isinstance(nest, Array):
        arrays.append(nest)
        return _ARRAY
    if (parts := _parts_of(nest)) is None:
        # As a constant it would pass for its own gradient, and no optimizer would update it.
        if isinstance(nest, np.ndarray):
            raise TypeError("expected an array or a constant, not a NumPy ndarray; use asarray")
        is_negative = isinstance(nest, float | np.floating) and math.copysign(1, nest) < 0
        return _Negative if is_negative else type(nest), None, nest
    return type(nest), parts[0], tuple([_describe(part, arrays) for part in parts[1]])


def flatten(nest: Any) -> tuple[list[Array], Structure]:
    arrays: list[Array] = []
    return arrays, _describe(nest, arrays)


def without_numbers(structure: Structure) -> Structure:
    """The structure of a gradient, in which a plain number must not pass for its own."""
    kind, keys, parts = structure
    if keys is None:
        return kind, None, None if isinstance(parts, Number) else parts
    return kind, keys, tuple(map(without_numbers, parts))


def _build(structure: Any, arrays: Iterator[Array]) -> Any:
    kind, keys, parts = structure
    if keys is None:
        return next(arrays) if kind is Array else parts
    built = [_build(part, arrays) for part in parts]
    if issubclass(kind, list | tuple):
        return kind(*built) if hasattr(kind, "_fields") else kind(built)
    if issubclass(kind, dict):
        return dict(zip(keys, built, strict=True))
    instance = object.__new__(kind)
    for name, part in zip(keys, built, strict=True):
        object.__setattr__(instance, name, part)
    return instance


def rebuild(structure: Structure, arrays: Iterable[Array]) -> Any:
    """The inverse of flatten, for other arrays."""
    return _build(structure, iter(arrays))


def _collect(structure: Any, nest: Any, arrays: list[Array]) -> None:
    kind, keys, parts = structure
    if keys is None:
        if kind is Array:
            if not isinstance(nest, Array):
                raise TypeError(f"expected an array, not {type(nest).__name__}")
            arrays.append(nest)
        return
    given_keys, given = _parts_of(nest) or ((), [])
    items = list(given)
    if len(items) != len(parts) or set(given_keys) != set(keys):
        raise ValueError(f"expected a {kind.__name__} with {list(keys) or len(parts)} as its items")
    if keys:
        by_key = dict(zip(given_keys, items, strict=True))
        items = [by_key[key] for key in keys]
    for part, item in zip(parts, items, strict=True):
        _collect(part, item, arrays)


def arrays_like(structure: Structure, nest: Any) -> list[Array]:
    """The arrays of a nest that has this structure, whatever the order of its keys."""
    arrays: list[Array] = []
    _collect(structure, nest, arrays)
    return arrays
