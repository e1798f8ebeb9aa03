"""PyTorch's update rules, for any nest of parameters."""

from collections.abc import Callable

from .. import _core
from .._core import Array
from .._nests import arrays_like, flatten


class Optimizer:
    """Writes to its parameters. Make it outside any compiled function; its steps may be inside."""

    __slots__ = ("_rule", "_structure")  # So that setting `lr` is an error, and not ignored.

    def __init__(self, params: object, make: Callable[[list[Array]], _core.Optimizer]) -> None:
        arrays, self._structure = flatten(params)
        self._rule = make(arrays)

    def step(self, gradients: object) -> None:
        """Takes gradients in the same nest as the parameters."""
        self._rule.step(arrays_like(self._structure, gradients))

    def set_learning_rate(self, lr: float) -> None:
        """Compiled steps follow it too."""
        self._rule.set_learning_rate(lr)


class SGD(Optimizer):
    """Gradient descent, with momentum."""

    __slots__ = ()

    def __init__(
        self,
        params: object,
        lr: float = 1e-3,
        momentum: float = 0.0,
        *,
        weight_decay: float = 0.0,
        nesterov: bool = False,
    ) -> None:
        super().__init__(
            params, lambda arrays: _core.Sgd(arrays, lr, momentum, weight_decay, nesterov)
        )


class AdamW(Optimizer):
    """Adam, with weight decay apart from the gradient."""

    __slots__ = ()

    def __init__(
        self,
        params: object,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.01,
    ) -> None:
        super().__init__(params, lambda arrays: _core.AdamW(arrays, lr, *betas, eps, weight_decay))
