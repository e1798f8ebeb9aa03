"""Finds the WebGPU implementation."""

from importlib.util import find_spec
from pathlib import Path

from . import _core


def choose_webgpu_library() -> None:
    """Points the core at the wgpu-native inside the wgpu package, without importing that."""
    package = find_spec("wgpu")
    if package is not None and package.origin is not None:
        for library in (Path(package.origin).parent / "resources").glob("*wgpu_native-release.*"):
            _core.set_webgpu_library(str(library))
