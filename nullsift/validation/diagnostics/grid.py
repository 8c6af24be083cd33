"""The champion among its neighbours in the space of parameters: a plateau, or a spike."""

import statistics
from collections import defaultdict
from collections.abc import Collection, Mapping

from nullsift.parameters import Parameters, Value, in_order
from nullsift.validation.diagnostics.records import Axis, Grid

MAX_LABELS = 25
GROUPS = 12


def grid(parameters: Parameters, ratios: Mapping[str, float], champion: str, confirmed: Collection[str]) -> Grid | None:
    """Over the champion's two parameters with the most values. None where no other trial varies any of them."""
    own = parameters.get(champion, {})
    # Text that differs for most trials is a name or a description, and no setting.
    own = {key: value for key, value in own.items() if not (isinstance(value, str) and is_label(parameters, key))}
    family = [
        (settings, name) for name, settings in parameters.items() if name in ratios and settings.keys() >= own.keys()
    ]
    variety = {key: len({settings[key] for settings, _ in family}) for key in own}
    varied = sorted((key for key in own if variety[key] > 1), key=lambda key: (-variety[key], key))
    if not varied:
        return None
    axes, others = varied[:2], sorted(own.keys() - set(varied[:2]))
    through = [trial for trial in family if all(trial[0][key] == own[key] for key in others)]
    # In a random search hardly any trial shares the champion's other settings.
    pooled = [] if all(len({settings[key] for settings, _ in through}) > 1 for key in axes) else varied[2:]
    trials = family if pooled else through

    (columns, column_of), *second = (_axis(key, {settings[key] for settings, _ in trials}, own[key]) for key in axes)
    rows, row_of = second[0] if second else (None, {})
    cells = defaultdict(list)
    for settings, name in trials:
        cells[row_of[settings[rows.name]] if rows else 0, column_of[settings[columns.name]]].append(name)
    medians = {cell: statistics.median(map(ratios.__getitem__, inside)) for cell, inside in cells.items()}
    table = [[medians.get((i, j)) for j in range(len(columns.labels))] for i in range(len(rows.labels) if rows else 1)]
    marked = [[sum(name in confirmed for name in cells[i, j]) for j in range(len(row))] for i, row in enumerate(table)]
    return Grid(columns, rows, table, marked, {key: own[key] for key in others if key not in pooled}, pooled)


def is_label(parameters: Parameters, key: str) -> bool:
    values = [settings[key] for settings in parameters.values() if key in settings]
    return len(set(values)) > max(MAX_LABELS, len(values) / 2)


def _axis(name: str, values: set[Value], own: Value) -> tuple[Axis, dict[Value, int]]:
    """The axis, and each value's place on it."""
    ordered = in_order(values)
    size = 1 if len(ordered) <= MAX_LABELS else -(-len(ordered) // GROUPS)
    groups = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    labels = [_label(group[0]) + (f" to {_label(group[-1])}" if len(group) > 1 else "") for group in groups]
    places = {value: position // size for position, value in enumerate(ordered)}
    return Axis(name, labels, places[own]), places


def _label(value: Value) -> str:
    return value if isinstance(value, str) else f"{value:.8g}"
