"""The libraries of the comparison, and how each is started."""

import os
import sys
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


@dataclass(frozen=True)
class Library:
    name: str
    role: Literal["ours", "peer", "vendor"]
    command: list[str | Path]
    needs: str | Path  # A module or a file
    environment: dict[str, str] = field(default_factory=dict)
    is_wgtensor_command: bool = False

    def is_installed(self) -> bool:
        return self.needs.exists() if isinstance(self.needs, Path) else bool(find_spec(self.needs))


def libraries(build: Path) -> list[Library]:
    """The first defines the cases, and the results that the others must match."""
    wgtensor, dawn = build / "wgtensor", build / "dawn" / "libwebgpu_dawn.so"
    bundle = ROOT / "js" / "node_modules" / ".bench" / "in_node.mjs"
    burn = build / "burn" / "release" / "burn-times"
    paths = [str(HERE.parent / "models"), os.environ.get("PYTHONPATH", "")]
    path = {"PYTHONPATH": os.pathsep.join(paths)}

    def python(module: str) -> list[str | Path]:
        return [sys.executable, "-B", HERE / "runner.py", module]

    def node(name: str) -> list[str | Path]:
        return ["node", bundle, "suite", name]

    # Otherwise it lists only the adapters that it finds by itself, which may be none.
    any_adapter = {"ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER": "1"}
    return [
        Library("C++", "ours", [wgtensor, "bench"], wgtensor, is_wgtensor_command=True),
        Library("Python", "ours", python("wgtensor"), "wgtensor"),
        Library(
            "C++ on Dawn", "ours", [wgtensor, "bench"], dawn, {"WGTENSOR_WEBGPU": str(dawn)}, True
        ),
        Library("JavaScript", "ours", node("wgtensor"), bundle),
        Library(
            "ONNX Runtime", "peer", python("onnx"), "onnxruntime_ep_webgpu", path | any_adapter
        ),
        Library("TensorFlow.js", "peer", node("TensorFlow.js"), bundle),
        Library("jax-js", "peer", node("jax-js"), bundle),
        Library("Burn", "peer", [burn], burn),
        Library("tinygrad", "peer", python("tinygrad"), "tinygrad"),
        Library("CUDA", "vendor", python("torch"), "torch"),
    ]
