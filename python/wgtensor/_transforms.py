"""Functions of nests of arrays: lists, tuples, dicts and dataclasses."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar

from . import _core
from ._core import Array
from ._nests import Structure, arrays_like, flatten, rebuild, without_numbers

P = ParamSpec("P")
R = TypeVar("R")

MOST_SIGNATURES = 64


def eval(*nests: object) -> None:
    """Queues the work that these arrays wait for and keeps the results, without waiting."""
    _core.eval(_required_arrays("eval", nests)[0])


def _required_arrays(caller: str, nests: Sequence[object]) -> tuple[list[Array], Structure]:
    arrays, structure = flatten(nests)
    for nest, (kind, keys, _) in zip(nests, structure[2], strict=True):
        if keys is None and kind is not Array:
            raise TypeError(
                f"{caller}: it takes arrays and nests of them, not {type(nest).__name__}"
            )
    return arrays, structure


def vjp(function: Callable[..., R], *inputs: Any) -> tuple[R, Callable[[R], tuple[Any, ...]]]:
    """The result, and a function from its cotangent to a tuple of those of the inputs."""
    arrays, structure = _required_arrays("vjp", inputs)
    results: list[Structure] = []

    def on_arrays(given: Sequence[Array]) -> list[Array]:
        outputs, result = flatten(function(*rebuild(structure, given)))
        results.append(result)
        return outputs

    outputs, pull_back = _core.vjp(on_arrays, arrays)
    return rebuild(results[0], outputs), lambda cotangent: rebuild(
        without_numbers(structure), pull_back(arrays_like(results[0], cotangent))
    )


def value_and_grad(
    function: Callable[P, R], argnums: int | Sequence[int] = 0, *, has_aux: bool = False
) -> Callable[P, tuple[R, Any]]:
    """A function that gives the result, and its gradient for some positional arguments.

    The result is an array with one element, or with has_aux a pair of that and anything else.
    """
    positions = [argnums] if isinstance(argnums, int) else list(argnums)

    @functools.wraps(function)
    def both(*args: Any, **kwargs: Any) -> tuple[Any, Any]:
        if len({range(len(args))[i] for i in positions}) != len(positions):
            raise ValueError(f"grad: argnums {argnums} names an argument twice")
        arrays, structure = _required_arrays("grad", [args[i] for i in positions])
        results: list[Any] = []

        def loss(given: Sequence[Array]) -> Array:
            arguments = list(args)
            for position, nest in zip(positions, rebuild(structure, given), strict=True):
                arguments[position] = nest
            results.append(function(*arguments, **kwargs))
            is_pair = isinstance(results[0], tuple) and len(results[0]) == 2
            value = results[0][0] if has_aux and is_pair else results[0]
            if not isinstance(value, Array) or is_pair != has_aux:
                raise TypeError("grad: the function must give an array, or with has_aux a pair")
            return value

        gradients = rebuild(without_numbers(structure), _core.value_and_grad(loss, arrays)[1])
        return results[0], gradients[0] if isinstance(argnums, int) else tuple(gradients)

    return both


def grad(
    function: Callable[P, Any], argnums: int | Sequence[int] = 0, *, has_aux: bool = False
) -> Callable[P, Any]:
    """As value_and_grad, but it gives only the gradient, and with has_aux the rest after it."""
    both = value_and_grad(function, argnums, has_aux=has_aux)

    @functools.wraps(function)
    def gradient(*args: P.args, **kwargs: P.kwargs) -> Any:
        result, gradients = both(*args, **kwargs)
        return (gradients, result[1]) if has_aux else gradients

    return gradient


def compile(function: Callable[P, R]) -> Callable[P, R]:
    """Traces a function once for each signature, and then only replays the plan.

    The signature is the arrays' shapes and dtypes, and the values of all other arguments. Captured
    arrays are inputs too, and writes are replayed. Anything else is fixed by the trace.
    """

    @functools.lru_cache(MOST_SIGNATURES)
    def traces_for(_signature: object) -> tuple[_core.Traces, list[Structure]]:
        return _core.Traces(), []

    @functools.wraps(function)
    def compiled(*args: P.args, **kwargs: P.kwargs) -> Any:
        arrays, structure = flatten((args, kwargs))
        try:
            traces, results = traces_for((structure, tuple([(x.shape, x.dtype) for x in arrays])))
        except TypeError as error:
            raise TypeError(
                f"compile: an argument must be an array, or a constant: {error}"
            ) from None

        def on_arrays(given: Sequence[Array]) -> list[Array]:
            positional, named = rebuild(structure, given)
            outputs, result = flatten(function(*positional, **named))
            after, form = flatten((positional, named))
            if form != structure or any(map(operator.is_not, after, given)):
                raise ValueError(
                    "compile: the function changes a container that it was given, which is a "
                    "copy; write to the array in it with x[...] = y, or return the new one"
                )
            results[:] = [result]
            return outputs

        outputs = traces.call(on_arrays, arrays)
        return rebuild(results[0], outputs)

    return compiled
