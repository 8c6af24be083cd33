"""Frozen records: how they compare, and their way to JSON and back."""

import math
from dataclasses import Field, fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, ClassVar, get_args, get_origin, get_type_hints

import numpy as np

NOT_IN_JSON = {"json": False}


class ByValue:
    """For a dataclass with `eq=False` that holds arrays or frames. `==` gives one answer, and NaN equals NaN."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def __eq__(self, other: object) -> bool:
        compared = [each.name for each in fields(self) if each.compare]
        return type(other) is type(self) and all(_same(getattr(self, name), getattr(other, name)) for name in compared)


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, np.ndarray):
        return np.array_equal(a, b, equal_nan=True)
    return bool(a.equals(b) if hasattr(a, "equals") else to_json(a) == to_json(b))


def to_json(value: Any) -> Any:
    """Dataclasses, lists and numbers as strict JSON values: None stands for NaN and infinities."""
    if is_dataclass(value):
        return {f.name: to_json(getattr(value, f.name)) for f in fields(value) if f.metadata.get("json", True)}
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return value


def from_json(kind: Any, value: Any) -> Any:
    """The inverse of `to_json`, given the value's type. Keys that a dataclass lacks are left out."""
    if isinstance(kind, UnionType):
        kind = next(each for each in get_args(kind) if each is not NoneType)
    if isinstance(value, dict) and isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{name: from_json(hints[name], item) for name, item in value.items() if name in hints})
    if isinstance(value, list) and get_origin(kind) is list:
        return [from_json(get_args(kind)[0], item) for item in value]
    return value
