"""How a command takes its flags, and their help, from the Python function that it mirrors."""

import inspect
import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from cyclopts import App, Group, Parameter

from nullsift import Study
from nullsift.keywords import described, signed
from nullsift.options import DecisionOptions, File, ReadOptions, StudyOptions

app = App(
    name="nullsift",
    help="Which trading strategies really beat the benchmark once the whole search is paid for.",
    default_parameter=Parameter(negative=(), show_default=False),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
Require = Literal["supported"] | None
HELP = {
    "study": "The study's name.",
    "json": "Print the answer as JSON. Logs and progress always go to standard error.",
    "require": "Exit 3 on any other verdict, to gate a pipeline.",
}
GROUPS = {
    **dict.fromkeys(ReadOptions.__annotations__, Group("Input", sort_key=1)),
    **dict.fromkeys([*StudyOptions.__annotations__, "amend"], Group("Plan", sort_key=2)),
    **dict.fromkeys(["out", "json", "require"], Group("Output", sort_key=4)),
    **dict.fromkeys(DecisionOptions.__annotations__, Group("Decision", sort_key=3)),
}
NAMES = {"returns": "FILE", "files": "FILE", "strategies": "NAME", "start": "--from"}


def command(*mirrored: Callable[..., Any]) -> Callable[[Callable[..., Any]], None]:
    """Register a command. Its `**options` are those parameters of the first function that it does not name itself.

    A parameter of the type `Study` becomes --study and --workspace. Help comes from the command's docstring, or else
    from those of the functions.
    """

    def register(function: Callable[..., Any]) -> None:
        own = dict(inspect.signature(function).parameters)
        for name, each in inspect.signature(mirrored[0]).parameters.items() if own.pop("options", None) else ():
            if name not in ("self", *own):
                own[name] = each.replace(kind=each.KEYWORD_ONLY)
        if of_study := "study" in own and own["study"].annotation is Study:
            own["study"] = own["study"].replace(annotation=str)
            own["workspace"] = inspect.signature(Study).parameters["workspace"].replace(kind=own["study"].kind)
        texts = HELP | {name: text for by in (Study, *mirrored[::-1], function) for name, text in described(by).items()}

        @wraps(function)
        def run(*arguments: Any, **flags: Any) -> Any:
            if of_study:
                flags["study"] = Study(flags["study"], flags.pop("workspace", None))
            return function(*arguments, **flags)

        app.command(signed(run, inspect.Signature([_flag(each, texts[name]) for name, each in own.items()])))

    return register


def _flag(parameter: inspect.Parameter, text: str) -> inspect.Parameter:
    """Whatever may be text in Python is text here."""
    name, hint, text = parameter.name, parameter.annotation, " ".join(text.split())
    group = GROUPS.get(name, "Parameters") if parameter.kind == parameter.KEYWORD_ONLY else "Parameters"
    flag = Parameter(NAMES.get(name), help=text, group=group, allow_leading_hyphen=name == "benchmark")
    if str in get_args(hint):
        hint = Path | None if hint == File | None else str | None
    return parameter.replace(annotation=Annotated[hint, flag])


def show(as_json: bool, values: object, text: object = None) -> None:
    """Print an answer as JSON, or else its text, if it has any."""
    if as_json or text:
        print(json.dumps(values, indent=2, allow_nan=False) if as_json else text)
