"""Activations, norms, lookups, losses and attention."""

from collections.abc import Sequence
from typing import Literal

from .. import _core
from .._conversion import asarray
from .._core import Array, Generator


def gelu(input: Array, approximate: Literal["none", "tanh"] = "none") -> Array:
    """x times the normal distribution's probability below x, exactly or through tanh."""
    if approximate not in ("none", "tanh"):
        raise ValueError(f"gelu: approximate is 'none' or 'tanh', not {approximate!r}")
    return _core.gelu(input, approximate == "tanh")


def silu(input: Array) -> Array:
    """x * sigmoid(x)."""
    return _core.silu(input)


def elu(input: Array, alpha: float = 1.0) -> Array:
    """x where it is positive, and alpha * expm1(x) elsewhere."""
    return _core.elu(input, alpha)


def leaky_relu(input: Array, negative_slope: float = 0.01) -> Array:
    """x where it is positive, and negative_slope * x elsewhere."""
    return _core.leaky_relu(input, negative_slope)


def hardswish(input: Array) -> Array:
    """x * clip(x + 3, 0, 6) / 6."""
    return _core.hardswish(input)


def mish(input: Array) -> Array:
    """x * tanh(softplus(x))."""
    return _core.mish(input)


def softplus(input: Array, beta: float = 1.0, threshold: float = 20.0) -> Array:
    """log1p(exp(beta * x)) / beta, and x where beta * x passes the threshold."""
    return _core.softplus(input, beta, threshold)


def linear(input: Array, weight: Array, bias: Array | None = None) -> Array:
    """input @ weight.T + bias."""
    return _core.linear(input, weight, bias)


def layer_norm(
    input: Array,
    normalized_shape: int | Sequence[int],
    weight: Array | None = None,
    bias: Array | None = None,
    eps: float = 1e-5,
) -> Array:
    """Gives the last axes mean 0 and variance 1, and then scales and shifts."""
    return _core.layer_norm(input, normalized_shape, weight, bias, eps)


def rms_norm(
    input: Array,
    normalized_shape: int | Sequence[int],
    weight: Array | None = None,
    eps: float | None = None,
) -> Array:
    """Gives the last axes a mean square of 1, and then scales."""
    return _core.rms_norm(input, normalized_shape, weight, eps)


def group_norm(
    input: Array,
    num_groups: int,
    weight: Array | None = None,
    bias: Array | None = None,
    eps: float = 1e-5,
) -> Array:
    """Normalises each sample's groups of channels, for (batch, channels, ...)."""
    return _core.group_norm(input, num_groups, weight, bias, eps)


def batch_norm(
    input: Array,
    running_mean: Array | None,
    running_var: Array | None,
    weight: Array | None = None,
    bias: Array | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Array:
    """Normalises each channel. Training uses the batch's statistics, and writes running ones."""
    return _core.batch_norm(input, running_mean, running_var, weight, bias, training, momentum, eps)


def embedding(input: Array, weight: Array, padding_idx: int | None = None) -> Array:
    """The rows of weight at these indices. The row padding_idx gets no gradient."""
    return _core.embedding(input, weight, padding_idx)


def one_hot(input: Array, num_classes: int = -1) -> Array:
    """int64, with a new last axis that is 1 at each index. By default it reads the greatest."""
    if num_classes == -1:
        num_classes = int(input.max()) + 1
    return _core.one_hot(input, num_classes)


def cross_entropy(
    input: Array,
    target: Array,
    weight: Array | None = None,
    *,
    ignore_index: int = -100,
    reduction: Literal["none", "mean", "sum"] = "mean",
    label_smoothing: float = 0.0,
) -> Array:
    """The loss for logits with classes on axis 1, and a target of classes or probabilities."""
    reductions = ("none", "mean", "sum")
    if reduction not in reductions:
        raise ValueError(f"cross_entropy: the reduction is one of {reductions}, not {reduction!r}")
    return _core.cross_entropy(
        input, target, weight, ignore_index, reductions.index(reduction), label_smoothing
    )


def dropout(input: Array, p: float = 0.5, training: bool = True, *, generator: Generator) -> Array:
    """In training, zeroes each element with probability p, and scales the others to make up."""
    return _core.dropout(input, p if training else 0, generator)


def rotary_embedding(
    input: Array, positions: Array, base: float = 10000.0, *, interleaved: bool = False
) -> Array:
    """Turns pairs of features by angles of position / base ** (2 * pair / features).

    The positions broadcast to all axes but the last. A pair has one feature of each half, or with
    `interleaved` two neighbours.
    """
    return _core.rotary_embedding(input, positions, base, interleaved)


def scaled_dot_product_attention(
    query: Array,
    key: Array,
    value: Array,
    attn_mask: Array | None = None,
    *,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
    key_length: Array | int | None = None,
) -> Array:
    """softmax(query @ key.mT * scale + mask) @ value, for (..., heads, sequence, features).

    A boolean mask is true where a key takes part. `key_length` says how many of the keys exist, as
    in a cache; with is_causal, the last query then sees the last of them.
    """
    if key_length is not None:
        key_length = asarray(key_length, device=key.device)
    return _core.attention(query, key, value, attn_mask, is_causal, scale, enable_gqa, key_length)
