"""Several runs of one strategy's code, which a backtester gives the same name."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from nullsift.inputs.calendars import on_calendar, select
from nullsift.inputs.layout import Arranged
from nullsift.panel import Panel


class Runs:
    """Numbers a run whose returns differ from those that its name already has: Swing, Swing (2), and so on."""

    def __init__(self) -> None:
        self._seen = defaultdict[str, list[list[Panel]]](list)

    def apart(self, part: Arranged) -> Arranged:
        names = {name: self._name(select(part.panel, [name])) for name in part.panel.names}
        return replace(
            part,
            panel=replace(part.panel, names=list(names.values())),
            parameters={names[name]: each for name, each in part.parameters.items() if name in names},
            stated=replace(part.stated, closed=[names[name] for name in part.stated.closed if name in names]),
        )

    def _name(self, run: Panel) -> str:
        def agrees(other: Panel) -> bool:
            return not (np.abs(on_calendar(other, run.calendar) - run.values) > 1e-12).any()

        versions = self._seen[name := run.names[0]]
        number = next((at for at, pieces in enumerate(versions) if all(map(agrees, pieces))), len(versions))
        if number == len(versions):
            versions.append([])
        versions[number].append(run)
        return f"{name} ({number + 1})" if number else name
