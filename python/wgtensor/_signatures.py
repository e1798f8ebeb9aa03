"""Makes compiled functions inspectable and picklable, as scikit-learn and Dask need them to be."""

import ast
import functools
import re
from inspect import Parameter, Signature
from typing import Any

from . import _core


class Function(functools.partial[Any]):
    """A partial, since that adds no Python frame to a call."""

    __name__: str

    @functools.cached_property
    def __signature__(self) -> Signature:
        compiled: Any = self.func
        source, _, defaults = compiled.__nb_signature__[0]
        # nanobind writes the n-th default as a backslash and n.
        definition = ast.parse(re.sub(r"\\=?\d+", "...", source) + ": ...").body[0]
        assert isinstance(definition, ast.FunctionDef)
        arguments = definition.args
        kinds: dict[str, Any] = {}
        for argument in arguments.posonlyargs + arguments.args:
            is_unnamed = re.fullmatch(r"arg\d*", argument.arg)
            kinds[argument.arg] = (
                Parameter.POSITIONAL_ONLY if is_unnamed else Parameter.POSITIONAL_OR_KEYWORD
            )
        if arguments.vararg is not None:
            kinds[arguments.vararg.arg] = Parameter.VAR_POSITIONAL
        kinds |= {argument.arg: Parameter.KEYWORD_ONLY for argument in arguments.kwonlyargs}
        values = dict(zip(reversed(kinds), reversed(defaults or ()), strict=False))
        return Signature(
            [
                Parameter(name, kind, default=values.get(name, Parameter.empty))
                for name, kind in kinds.items()
            ]
        )

    def __reduce__(self) -> str:
        return self.__name__

    def __repr__(self) -> str:
        return f"<function wgtensor.{self.__name__}>"


def wrap_compiled_functions(namespace: dict[str, Any]) -> None:
    for name, member in namespace.items():
        if isinstance(member, type(_core.sum)):
            namespace[name] = Function(member)
            vars(namespace[name]).update(
                __name__=name, __qualname__=name, __module__="wgtensor", __doc__=member.__doc__
            )
