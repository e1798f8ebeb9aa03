"""Seeded random numbers, made on the device."""

from ._core import Generator

__all__ = ["Generator"]
