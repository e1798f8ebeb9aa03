"""The programs in tinygrad on its WebGPU device, under its JIT. BEAM=N has it search kernels."""

import os
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from platform import machine

from workload import Arrays, Prepared, Programs, common_programs

# It reads these as it is imported. Its Dawn is in the package dawn-python.
os.environ["DEV"] = "WEBGPU"
if (dawn := find_spec("pydawn")) and dawn.submodule_search_locations:
    folder = Path(dawn.submodule_search_locations[0])
    os.environ.setdefault("WEBGPU_PATH", str(folder / "lib" / f"libwebgpu_dawn_{machine()}.so"))

from tinygrad import Device, Tensor, TinyJit


def programs(p: list[int]) -> Programs:
    return common_programs(p) | {
        "chain": lambda a, b, c: (a * b + c).tanh() * 0.5,
        "stepped": lambda x: x[..., :: p[0]],
        "sum": lambda x: x.sum(*p),
        "max": lambda x: x.max(p[0]),
        "argmax": lambda x: x.argmax(p[0]),
        "softmax": lambda x: x.softmax(p[0]),
        "layer_norm": lambda x, scale, shift: x.layernorm() * scale + shift,
        "permute": lambda x: x.permute(p),
        "cumulative_sum": lambda x: x.cumsum(p[0]),
        "sort": lambda x: x.sort()[0],
        "take": lambda x, indices: x[indices],
        "conv": lambda x, weight: x.conv2d(weight, padding=p[0]),
        "attention": Tensor.scaled_dot_product_attention,
    }


def prepare(program: str, p: list[int], inputs: Arrays) -> Iterator[Prepared]:
    x = [Tensor(given).realize() for given in inputs]
    finish = Device["WEBGPU"].synchronize
    if program == "upload":
        yield Prepared(lambda: Tensor(inputs[0]).realize(), finish, x[0].numpy)
    elif program == "download":
        yield Prepared(x[0].numpy, finish, x[0].numpy)
    else:
        run = programs(p)[program]
        compiled = TinyJit(lambda *given: run(*given).contiguous().realize())
        # The second call is the one that it captures.
        compiled(*x)
        yield Prepared(lambda: compiled(*x), finish, lambda: compiled(*x).numpy())
