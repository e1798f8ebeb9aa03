"""A user's own WGSL."""

from collections.abc import Callable, Mapping, Sequence

from numpy.typing import DTypeLike

from . import _core
from ._core import Array

GradientRule = Callable[[Sequence[Array], Sequence[Array], Sequence[Array]], Sequence[Array]]


class Kernel:
    """WGSL statements over named arrays of float32, int32 or uint32, in row-major order.

    Each array has the function NAME_shape(axis), and outputs start as zeros. `index` counts the
    threads, `workgroup` the workgroups, and `thread` the threads in one. `helpers` holds any
    declarations. With a `workgroup_size`, whole workgroups run, so the body may use barriers and
    must check `index` itself. `gradient(inputs, outputs, cotangents)` gives the inputs' cotangents.
    """

    def __init__(
        self,
        body: str,
        inputs: Mapping[str, DTypeLike],
        outputs: Mapping[str, DTypeLike],
        *,
        helpers: str = "",
        workgroup_size: int | None = None,
        gradient: GradientRule | None = None,
    ) -> None:
        self._kernel = _core.Kernel(
            body, list(inputs.items()), list(outputs.items()), helpers, workgroup_size
        )
        self._gradient = gradient

    @property
    def source(self) -> str:
        """The whole shader. The body starts on its first line."""
        return self._kernel.source

    def __call__(
        self, *inputs: Array, shapes: Sequence[Sequence[int]] = (), threads: int | None = None
    ) -> tuple[Array, ...]:
        """The outputs, which have the first input's shape unless `shapes` are given.

        There is a thread for each element of the first output, unless `threads` is given.
        """
        return tuple(self._kernel.call(inputs, shapes, threads, self._gradient))
