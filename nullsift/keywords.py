"""Turns `**options: Unpack[Group]` into keywords that `help()`, a notebook and the command line can see."""

import inspect
import re
from collections.abc import Callable, Collection, Iterable
from functools import cache, wraps
from inspect import Parameter
from typing import Any, ParamSpec, TypeVar, get_args

from nullsift import options
from nullsift.errors import InputError
from nullsift.messages import offer

P = ParamSpec("P")
R = TypeVar("R")
# One entry of a docstring's Parameters: a name, then its indented lines.
ENTRY = re.compile(r"^\**(\w+)\n((?: {4}.*\n?)+)", re.MULTILINE)


def with_keywords(function: Callable[P, R]) -> Callable[P, R]:
    """The function with each of its options in its signature and docstring. It refuses any other keyword."""
    signature = inspect.signature(function)
    *own, packed = signature.parameters.values()
    group = get_args(packed.annotation)[0].__annotations__
    keywords = [Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=group[name]) for name in group]
    signature = signature.replace(parameters=[*own, *keywords])

    entries = "".join(f"{name}\n{_option_help()[name]}" for name in group if name in _option_help())
    function.__doc__ = ENTRY.sub(lambda entry: entries if entry[1] == packed.name else entry[0], _doc(function))

    @wraps(signed(function, signature))
    def checked(*args: P.args, **kwargs: P.kwargs) -> R:
        refuse_unknown(kwargs, signature.parameters, f"`{function.__qualname__}`")
        return function(*args, **kwargs)

    return checked


def signed(function: Callable[P, R], signature: inspect.Signature) -> Callable[P, R]:
    vars(function)["__signature__"] = signature
    annotations = {name: each.annotation for name, each in signature.parameters.items()}
    annotations["return"] = signature.return_annotation
    function.__annotations__ = {name: hint for name, hint in annotations.items() if hint is not Parameter.empty}
    return function


def described(documented: object) -> dict[str, str]:
    """What a docstring says of each parameter, with its indentation."""
    section = re.split(r"\n\w+\n-+\n", _doc(documented).partition("Parameters\n----------\n")[2])[0]
    return dict(ENTRY.findall(section + "\n"))


def refuse_unknown(given: Iterable[str], known: Collection[str], taker: str) -> None:
    """An option is never accepted where it would have no effect."""
    for name in given:
        if name not in known:
            hint = "It would have no effect here." if name in _option_help() else offer(name, list(known))
            raise InputError(f"{taker} has no option {name!r}. {hint}")


@cache
def _option_help() -> dict[str, str]:
    groups = (each for each in vars(options).values() if getattr(each, "__module__", None) == options.__name__)
    return {name: text for group in groups for name, text in described(group).items()}


def _doc(documented: Any) -> str:
    return inspect.cleandoc(documented.__doc__ or "")
