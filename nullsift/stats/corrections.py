"""Adjusted p-values."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import digamma

from nullsift.errors import InputError, require
from nullsift.stats._kernels.compiled import kernel
from nullsift.stats.arrays import Floats

# Below this many large p-values, Storey's estimate needs its finite-sample correction.
FEW_LARGE = 100


def adjust(p: ArrayLike, method: str = "holm", m: int | None = None) -> Floats:
    """Adjusted p-values: a hypothesis is rejected at a level where its adjusted p is at most that level.

    With p sorted ascending and ranks i from 1, capped at 1:

    - `bonferroni`: m·p(i). Family-wise error, any dependence.
    - `holm`: the largest (m − j + 1)·p(j) over j ≤ i (Holm 1979). Family-wise error, any dependence.
    - `hochberg`: the smallest (m − j + 1)·p(j) over j ≥ i (Hochberg 1988). Family-wise error, independence
      or positive dependence.
    - `hommel`: the largest Simes p-value of any set that holds i (Hommel 1988). As `hochberg`, never larger.
    - `bh`: the smallest m·p(j)/j over j ≥ i (Benjamini and Hochberg 1995). False discovery rate,
      independence or positive dependence.
    - `by`: `bh` times 1 + 1/2 + … + 1/m (Benjamini and Yekutieli 2001). Any dependence.
    - `storey`: q-values, `bh` times `pi0` (Storey 2002). False discovery rate, independence or weak dependence.

    `m` counts all the hypotheses that were tried, by default `len(p)`; those not given enter with p = 1.
    NaN marks an untested hypothesis: it counts in m, and stays NaN.

    Parameters
    ----------
    p
        One p-value for each hypothesis. NaN marks one that was not tested.
    method
        One of those above.
    m
        All the hypotheses that were tried (default: those given).

    Returns
    -------
    numpy.ndarray
        The adjusted p-values, in the order given.

    References
    ----------
    Holm (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics 6(2).

    Benjamini and Hochberg (1995). Controlling the false discovery rate. Journal of the Royal Statistical Society B
    57(1).

    Examples
    --------
    >>> stats.adjust([0.01, 0.04, 0.03], "holm")
    array([0.03, 0.06, 0.06])
    """
    require(method in METHODS, "method", method, "one of " + ", ".join(METHODS))
    values, m = checked_p(p, m)
    if method == "bonferroni":
        return np.minimum(m * values, 1)
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    adjusted = np.full(len(values), np.nan)
    adjusted[order] = adjust_sorted(values[order], method, m)
    return adjusted


def adjust_sorted(ascending: Floats, method: str, m: int) -> Floats:
    """`adjust` for checked p-values in ascending order."""
    return np.minimum(METHODS[method](ascending, m), 1)


def pi0(p: ArrayLike, m: int | None = None, cut: float = 0.5) -> float:
    """The share of hypotheses that are null: #{p > λ}/(m·(1 − λ)), at most 1, with λ = `cut` (Storey 2002).

    A count below 100 is raised by one (Storey, Taylor and Siegmund 2004), so that a short list of small
    p-values is not taken to hold no nulls. NaN, and hypotheses that are not given, count as p = 1.

    Parameters
    ----------
    p
        One p-value for each hypothesis. NaN marks one that was not tested.
    m
        All the hypotheses that were tried (default: those given).
    cut
        λ, above which p-values are taken to be those of nulls.

    Returns
    -------
    float
        The share, from 0 to 1.

    References
    ----------
    Storey (2002). A direct approach to false discovery rates. Journal of the Royal Statistical Society B 64(3).

    Examples
    --------
    >>> stats.pi0(np.r_[np.full(500, 0.001), np.linspace(0.001, 1, 500)])
    0.5
    """
    require(0 < cut < 1, "cut", cut, "between 0 and 1")
    values, m = checked_p(p, m)
    large = m - rejected(values, cut)
    return min((large + (large < FEW_LARGE)) / (max(m, 1) * (1 - cut)), 1.0)


def checked_p(p: ArrayLike, m: int | None) -> tuple[Floats, int]:
    """A vector of p-values, each NaN or in [0, 1], and the number of hypotheses."""
    values = np.atleast_1d(np.asarray(p, dtype=np.float64))
    require(values.ndim == 1, "p's shape", values.shape, "one-dimensional")
    outside = np.flatnonzero((values < 0) | (values > 1))
    if len(outside):
        raise InputError(f"p-value number {outside[0] + 1} is {values[outside[0]]}. It must be from 0 to 1.")
    m = len(values) if m is None else m
    require(len(values) <= m <= 10**15, "m", m, f"at least the {len(values):,} p-values given, and at most 10^15")
    return values, m


def rejected(adjusted: Floats, level: float) -> int:
    """How many adjusted p-values are within a level."""
    return int(np.count_nonzero(adjusted <= level))


def _holm(p: Floats, m: int) -> Floats:
    return np.maximum.accumulate((float(m) - np.arange(len(p))) * p)


def _hochberg(p: Floats, m: int) -> Floats:
    return np.minimum.accumulate(((float(m) - np.arange(len(p))) * p)[::-1])[::-1]


@kernel
def _simes_of_tails(p: Floats, m: float) -> Floats:
    """For each s, Simes' p-value of all but the s smallest.

    It is m − s times the least slope from (s − 1, 0) to a point (i, p(i)), and that point moves forward
    along the points' lower convex hull, so the work is linear (as in Meijer, Krebs and Goeman 2019).
    """
    hull, size = np.empty(len(p), np.int64), 0
    for i in range(len(p)):
        while size > 1:
            a, b = hull[size - 2], hull[size - 1]
            if (p[b] - p[a]) * (i - a) < (p[i] - p[a]) * (b - a):
                break
            size -= 1
        hull[size] = i
        size += 1
    simes, k = np.empty(len(p)), 0
    for s in range(len(p)):
        while k + 1 < size and (
            hull[k] < s or p[hull[k + 1]] * (hull[k] - s + 1) <= p[hull[k]] * (hull[k + 1] - s + 1)
        ):
            k += 1
        simes[s] = (m - s) * p[hull[k]] / (hull[k] - s + 1)
    return simes


@kernel
def _hommel(p: Floats, m: float) -> Floats:
    """At a level that rejects s tails, Hommel's procedure is Bonferroni's over m − s hypotheses."""
    simes, adjusted, s = _simes_of_tails(p, m), np.empty(len(p)), 0
    for i in range(len(p)):
        while s < len(p) and simes[s] <= (m - s - 1) * p[i]:
            s += 1
        adjusted[i] = max(min((m - s) * p[i], simes[s] if s < len(p) else 1.0), p[i])
    return adjusted


def _bh(p: Floats, m: int) -> Floats:
    return np.minimum.accumulate((p * m / np.arange(1, len(p) + 1))[::-1])[::-1]


def _by(p: Floats, m: int) -> Floats:
    return _bh(p, m) * float(digamma(m + 1.0) + np.euler_gamma)


METHODS: dict[str, Callable[[Floats, int], Floats]] = {
    "bonferroni": lambda p, m: m * p,
    "holm": _holm,
    "hochberg": _hochberg,
    "hommel": lambda p, m: _hommel(np.ascontiguousarray(p), float(m)),
    "bh": _bh,
    "by": _by,
    "storey": lambda p, m: np.minimum(_bh(p, m), 1) * pi0(p, m),
}
