"""Convolutions and pools, for ([batch,] channels, spatial axes...)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from .. import _core
from .._core import Array

T = TypeVar("T")
Sizes = int | Sequence[int]
Padding = Sizes | Literal["valid", "same"]


def _require_rank(name: str, x: Array, *ranks: int) -> None:
    if x.ndim not in ranks:
        raise ValueError(
            f"{name}: shape {x.shape} does not have {' or '.join(map(str, ranks))} axes"
        )


def _per_axis(name: str, x: Array, axes: int, sizes: int | Sequence[T]) -> Sequence[int | T]:
    _require_rank(name, x, axes + 1, axes + 2)
    listed: list[int | T] = list(sizes) if isinstance(sizes, Sequence) else [sizes]
    if len(listed) not in (1, axes):
        raise ValueError(f"{name}: the size {sizes} is not one number or {axes}")
    return listed * (axes // len(listed))


@dataclass(frozen=True)
class Conv:
    """Convolves with a weight of (outputs, channels / groups, spatial axes...)."""

    axes: int

    def __call__(
        self,
        input: Array,
        weight: Array,
        bias: Array | None = None,
        stride: Sizes = 1,
        padding: Padding = 0,
        dilation: Sizes = 1,
        groups: int = 1,
    ) -> Array:
        _require_rank(f"conv{self.axes}d", weight, self.axes + 2)
        if isinstance(padding, str) and padding not in ("valid", "same"):
            raise ValueError(f"conv: the padding is numbers, 'valid' or 'same', not {padding!r}")
        widths = 0 if isinstance(padding, str) else padding
        return _core.conv(input, weight, bias, stride, widths, dilation, groups, padding == "same")


@dataclass(frozen=True)
class ConvTranspose:
    """The transpose of a convolution, with a weight of (channels, outputs / groups, spatial...)."""

    axes: int

    def __call__(
        self,
        input: Array,
        weight: Array,
        bias: Array | None = None,
        stride: Sizes = 1,
        padding: Sizes = 0,
        output_padding: Sizes = 0,
        groups: int = 1,
        dilation: Sizes = 1,
    ) -> Array:
        _require_rank(f"conv_transpose{self.axes}d", weight, self.axes + 2)
        return _core.conv_transpose(
            input, weight, bias, stride, padding, dilation, groups, output_padding
        )


@dataclass(frozen=True)
class MaxPool:
    """The greatest element of each window. Equal ones share its gradient."""

    axes: int

    def __call__(
        self,
        input: Array,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        dilation: Sizes = 1,
        ceil_mode: bool = False,
    ) -> Array:
        size = _per_axis("max_pool", input, self.axes, kernel_size)
        return _core.max_pool(
            input, size, size if stride is None else stride, padding, dilation, ceil_mode
        )


@dataclass(frozen=True)
class AvgPool:
    """The mean of each window."""

    axes: int

    def __call__(
        self,
        input: Array,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
    ) -> Array:
        size = _per_axis("avg_pool", input, self.axes, kernel_size)
        return _core.avg_pool(
            input, size, size if stride is None else stride, padding, ceil_mode, count_include_pad
        )


@dataclass(frozen=True)
class AdaptivePool:
    """Pools over windows that are chosen to give a result of this size. None keeps a length."""

    axes: int
    pool: Callable[[Array, Sequence[int]], Array]

    def __call__(self, input: Array, output_size: int | Sequence[int | None]) -> Array:
        sizes = _per_axis("adaptive_pool", input, self.axes, output_size)
        pairs = zip(sizes, input.shape[-self.axes :], strict=True)
        return self.pool(input, [length if size is None else size for size, length in pairs])


conv1d = Conv(1)
conv2d = Conv(2)
conv3d = Conv(3)
conv_transpose1d = ConvTranspose(1)
conv_transpose2d = ConvTranspose(2)
conv_transpose3d = ConvTranspose(3)
max_pool1d = MaxPool(1)
max_pool2d = MaxPool(2)
max_pool3d = MaxPool(3)
avg_pool1d = AvgPool(1)
avg_pool2d = AvgPool(2)
avg_pool3d = AvgPool(3)
adaptive_max_pool1d = AdaptivePool(1, _core.adaptive_max_pool)
adaptive_max_pool2d = AdaptivePool(2, _core.adaptive_max_pool)
adaptive_max_pool3d = AdaptivePool(3, _core.adaptive_max_pool)
adaptive_avg_pool1d = AdaptivePool(1, _core.adaptive_avg_pool)
adaptive_avg_pool2d = AdaptivePool(2, _core.adaptive_avg_pool)
adaptive_avg_pool3d = AdaptivePool(3, _core.adaptive_avg_pool)
