"""The programs in PyTorch on CUDA, eager and with TF32 off: the vendor's limit."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional
from workload import Arrays, Prepared, Programs, common_programs

torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False
torch.backends.cudnn.benchmark = True


def programs(p: list[int]) -> Programs:
    return common_programs(p) | {
        "chain": lambda a, b, c: torch.tanh(a * b + c) * 0.5,
        "stepped": lambda x: x[..., :: p[0]].contiguous(),
        "sum": lambda x: x.sum(*p),
        "max": lambda x: x.amax(p[0]),
        "argmax": lambda x: x.argmax(p[0]),
        "softmax": lambda x: x.softmax(p[0]),
        "layer_norm": lambda x, scale, shift: functional.layer_norm(x, scale.shape, scale, shift),
        "permute": lambda x: x.permute(p).contiguous(),
        "cumulative_sum": lambda x: x.cumsum(p[0]),
        "sort": lambda x: x.sort(stable=True).values,
        "take": lambda x, indices: x.index_select(0, indices),
        # Unlike index_add_, this gives the same bits in every run.
        "scatter_add": lambda values, indices: values.new_zeros(p[0], *values.shape[1:]).index_put_(
            (indices,), values, accumulate=True
        ),
        "conv": lambda x, weight: functional.conv2d(x, weight, padding=p[0]),
        "attention": functional.scaled_dot_product_attention,
    }


def upload(x: NDArray[Any]) -> torch.Tensor:
    if x.dtype.name == "bfloat16":
        return torch.from_numpy(x.astype(np.float32)).cuda().bfloat16()
    return torch.from_numpy(x).cuda()


def prepare(program: str, p: list[int], inputs: Arrays) -> Iterator[Prepared]:
    x = [upload(given) for given in inputs]
    target = torch.from_numpy(np.empty(inputs[0].shape, np.float32))
    transfers: Programs = {"upload": lambda _: upload(inputs[0]), "download": target.copy_}
    run = (programs(p) | transfers)[program]
    yield Prepared(lambda: run(*x), torch.cuda.synchronize, lambda: run(*x).float().cpu().numpy())
