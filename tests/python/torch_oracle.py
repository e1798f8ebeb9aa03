"""Answers pickled requests with PyTorch. It runs under the Python of .web-tools/oracle."""

import pickle
import sys

import numpy as np
import torch


def rotary_embedding(input, positions, base=10000.0, interleaved=False):
    """PyTorch has none, so this multiplies complex numbers, as Llama does."""
    features = input.shape[-1]
    angles = positions[..., None] / base ** (torch.arange(0, features, 2) / features)
    parts = (input[..., 0::2], input[..., 1::2]) if interleaved else input.chunk(2, -1)
    turned = torch.complex(*parts) * torch.exp(1j * angles)
    return torch.stack([turned.real, turned.imag], -1 if interleaved else -2).flatten(-2)


OTHER_FUNCTIONS = {"erf": torch.erf, "rotary_embedding": rotary_embedding}


def differentiate(name, variables, options):
    """The result, a cotangent and its gradients; or None, if PyTorch refuses the call."""
    function = OTHER_FUNCTIONS.get(name) or getattr(torch.nn.functional, name)
    variables = {key: torch.tensor(x, requires_grad=True) for key, x in variables.items()}
    options = {k: torch.tensor(x) if isinstance(x, np.ndarray) else x for k, x in options.items()}
    try:
        result = function(**variables, **options)
    except (RuntimeError, ValueError):
        return None
    cotangent = torch.randn(result.shape, generator=torch.Generator().manual_seed(0))
    result.backward(cotangent)
    return {
        "result": result.detach().numpy(),
        "cotangent": cotangent.numpy(),
        "gradients": {key: x.grad.numpy() for key, x in variables.items()},
        "options": {key: x.numpy() for key, x in options.items() if torch.is_tensor(x)},
    }


def optimize(name, parameters, rates, options):
    """The parameters after a step down the sum of their cosines at each learning rate."""
    parameters = [torch.tensor(x, requires_grad=True) for x in parameters]
    optimizer = getattr(torch.optim, name)(parameters, **options)
    for rate in rates:
        optimizer.param_groups[0]["lr"] = rate
        optimizer.zero_grad()
        sum(x.cos().sum() for x in parameters).backward()
        optimizer.step()
    return [x.detach().numpy() for x in parameters]


def serve():
    torch.set_default_dtype(torch.float64)
    torch.set_num_threads(1)
    requests = {"differentiate": differentiate, "optimize": optimize}
    while sys.stdin.buffer.peek():
        request, *arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(requests[request](*arguments), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve()
