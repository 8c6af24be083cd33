"""From nightly evidence to `watching`, `proven` and `decayed`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nullsift.errors import require
from nullsift.records import ByValue
from nullsift.stats.arrays import Floats, Ints, Mask
from nullsift.stats.corrections import adjust

NEVER = -1


@dataclass(frozen=True, eq=False)
class Statuses(ByValue):
    """The row on which each strategy was proven and on which it decayed, or -1.

    `bar` is the e-value that would prove one more strategy today.
    """

    proven_at: Ints
    decayed_at: Ints
    bar: float

    @property
    def labels(self) -> list[str]:
        """Where both hold, the edge is above zero but short of the claim, and `decayed` is what needs action."""
        return [
            "decayed" if decayed != NEVER else "proven" if proven != NEVER else "watching"
            for proven, decayed in zip(self.proven_at, self.decayed_at, strict=True)
        ]


def statuses(proof: ArrayLike, decay: ArrayLike, alpha: float = 0.05, promoted: int | None = None) -> Statuses:
    """Replay every night. `proof` and `decay` are `e_values` above zero and below the claim, on one calendar.

    A strategy has decayed once its evidence has reached 1/alpha. It is proven once e-BH (Wang and Ramdas
    2022) rejects it: among K strategies, the k largest e-values if all reach K/(alpha·k). K is `promoted`,
    every strategy ever promoted, by default the number of columns.

    e-BH is not valid on running maxima. It is given each night's values, except that a proven strategy's
    stays as it was on the night of its proof. Those are stopped e-processes, so a proof lasts and the false
    discovery rate holds. A larger K can undo a proof.

    Parameters
    ----------
    proof
        `e_values` above zero, periods × strategies.
    decay
        `e_values` below the claim, on the same calendar.
    alpha
        The level of both tests.
    promoted
        Every strategy ever promoted (default: the columns).

    Returns
    -------
    Statuses
        Each strategy's label, and the row on which it was proven or decayed.

    References
    ----------
    Wang and Ramdas (2022). False discovery rate control with e-values. Journal of the Royal Statistical Society B
    84(3).

    Examples
    --------
    >>> stats.statuses(proof=[[90, 2, 1]], decay=[[1, 1, 25]]).labels
    ['proven', 'watching', 'decayed']
    """
    require(0 < alpha < 1, "alpha", alpha, "between 0 and 1")
    above, below = _paths(proof, "proof"), _paths(decay, "decay")
    require(below.shape == above.shape, "decay's shape", below.shape, f"that of proof, {above.shape}")
    count = above.shape[1]
    promoted = count if promoted is None else promoted
    require(promoted >= count, "promoted", promoted, f"at least the {count:,} strategies given")
    proven_at = _first_rejections(above, alpha, promoted)
    bar = max(promoted / (np.count_nonzero(proven_at != NEVER) + 1), 1) / alpha
    return Statuses(proven_at, _first(below >= 1 / alpha), float(bar))


def _paths(e: ArrayLike, name: str) -> Floats:
    values = np.asarray(e, dtype=np.float64)
    require(values.ndim in (1, 2), f"{name}'s shape", values.shape, "periods × strategies")
    lowest = float(values.min(initial=0))
    require(lowest >= 0, f"{name}'s lowest value", lowest, "an e-value: zero or more, and never NaN")
    return values[:, None] if values.ndim == 1 else values


def _first(reached: Mask) -> Ints:
    if not len(reached):
        return np.full(reached.shape[1], NEVER)
    return np.where(reached.any(axis=0), reached.argmax(axis=0), NEVER)


def _first_rejections(e: Floats, alpha: float, promoted: int) -> Ints:
    """e-BH is BH on 1/e. No value under 1/alpha can be rejected, or help another to be."""
    rows, stopped = np.full(e.shape[1], NEVER), np.zeros(e.shape[1])
    for t, tonight in enumerate(e):
        waiting = rows == NEVER
        stopped[waiting] = tonight[waiting]
        high = np.flatnonzero(stopped >= 1 / alpha)
        if waiting[high].any():
            rejected = high[adjust(1 / stopped[high], "bh", promoted) <= alpha]
            rows[rejected[waiting[rejected]]] = t
    return rows
