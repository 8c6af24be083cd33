"""What an audit of the search found, as it appears in result.json."""

from dataclasses import dataclass, field
from typing import Literal

Verdict = Literal["supported", "fragile", "not_supported"]
LookAheadKind = Literal["ahead", "own_bar", "outside", "fitted"]
LEAKS: tuple[LookAheadKind, ...] = ("ahead", "own_bar")


@dataclass(frozen=True, repr=False)
class LookAhead:
    """Some `trials` that use what was not yet known, from `first_date` at the latest. It prints as its `text`.

    They see `bars_ahead` beyond the last close before a position is held: 1 for a signal on its own bar, and None
    for the whole sample. The kinds `ahead` and `own_bar` are leaks.
    """

    kind: LookAheadKind
    trials: list[str]
    first_date: str
    bars_ahead: int | None
    text: str

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Failures:
    """So many `calls` of the search ended in one way."""

    cause: str
    calls: int


@dataclass(frozen=True)
class AuditFindings:
    """Ratios are annualised information ratios.

    `p` ranks the champion's `t` among the `replay_t` of the `replays` that were made, of the `most_replays` allowed.
    Those that `failed` have None there, and count as reaching it. An audit that fails only because of them is not
    `conclusive`. A search that `responds` chooses or fits by the prices. `reproduced` counts the trials of a study
    that it gave again.
    """

    verdict: Verdict
    reasons: list[str]
    p: float
    look_ahead: list[LookAhead]
    champion: str
    information_ratio: float
    t: float
    luck_information_ratio: float | None
    trials: int
    replays: int
    most_replays: int
    failed: int
    conclusive: bool
    repeatable: bool
    responds: bool
    failures: list[Failures]
    tested: list[str]
    not_tested: list[str]
    replay_t: list[float | None] = field(repr=False)
    replay_information_ratios: list[float | None] = field(repr=False)
    search: str
    benchmark: str
    alpha: float
    seed: int
    periods: int
    first_date: str
    last_date: str
    source_fingerprint: str
    prices_fingerprint: str
    reproduced: int | None = None
