"""What a batch of tests says as a whole, and what a single pass is worth."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from nullsift.errors import require
from nullsift.stats.corrections import adjust, checked_p, pi0, rejected


def simes(p: ArrayLike, m: int | None = None) -> float:
    """The p-value for "every hypothesis is null": the smallest m·p(i)/i (Simes 1986).

    It holds under independence or positive dependence. `m` and NaN are as in `adjust`.

    Parameters
    ----------
    p
        One p-value for each hypothesis. NaN marks one that was not tested.
    m
        All the hypotheses that were tried (default: those given).

    Returns
    -------
    float
        One p-value for them all.

    References
    ----------
    Simes (1986). An improved Bonferroni procedure for multiple tests of significance. Biometrika 73(3).

    Examples
    --------
    >>> stats.simes([0.02, 0.03, 0.04, 0.05])
    0.05
    """
    return float(np.nanmin(adjust(p, "bh", m), initial=1.0))


def false_discovery_proportion(p: ArrayLike, threshold: float, m: int | None = None) -> float:
    """The estimated share of nulls among p ≤ threshold: π0·m·threshold/#{p ≤ threshold} (Storey 2002).

    At most 1, and 0 where nothing passes.

    Parameters
    ----------
    p
        One p-value for each hypothesis. NaN marks one that was not tested.
    threshold
        The largest p-value that passes.
    m
        All the hypotheses that were tried (default: those given).

    Returns
    -------
    float
        The share, from 0 to 1.

    References
    ----------
    Storey (2002). A direct approach to false discovery rates. Journal of the Royal Statistical Society B 64(3).

    Examples
    --------
    >>> stats.false_discovery_proportion([0.001] * 20, 0.01, m=1000)
    0.5
    """
    require(0 <= threshold <= 1, "threshold", threshold, "from 0 to 1")
    values, m = checked_p(p, m)
    passing = rejected(values, threshold)
    return min(pi0(values, m) * m * threshold / passing, 1.0) if passing else 0.0


def t_hurdle(m: float, alpha: float = 0.05, two_sided: bool = False, n: float | None = None) -> float:
    """The t that one of m tests must reach under Bonferroni: Φ⁻¹(1 − α/m), with α/2 if two-sided.

    With `n` periods, Student's distribution replaces the normal.

    Parameters
    ----------
    m
        The number of tests.
    alpha
        The family-wise level.
    two_sided
        Whether a loss would count as a finding too.
    n
        The number of periods.

    Returns
    -------
    float
        The t to reach.

    References
    ----------
    Harvey, Liu and Zhu (2016). … and the cross-section of expected returns. Review of Financial Studies 29(1).

    Examples
    --------
    >>> round(stats.t_hurdle(316, two_sided=True), 2)
    3.78
    """
    require(m >= 1, "m", m, "1 or more")
    require(0 < alpha < 1, "alpha", alpha, "between 0 and 1")
    require(n is None or n > 1, "n", n, "more than 1")
    tail = alpha / m / (2 if two_sided else 1)
    return -float(ndtri(tail) if n is None else stdtrit(n - 1, tail))


def chance_real(prior: float, alpha: float = 0.05, power: float = 0.8) -> float:
    """The chance that a pass is real, by Bayes' rule: prior·power/(prior·power + (1 − prior)·α).

    Parameters
    ----------
    prior
        The share of tried ideas that are real.
    alpha
        The level that each had to pass.
    power
        The chance that a real one passes.

    Returns
    -------
    float
        The chance, from 0 to 1.

    Examples
    --------
    >>> round(stats.chance_real(0.01), 2)
    0.14
    """
    require(0 <= prior <= 1, "prior", prior, "from 0 to 1")
    require(0 < alpha < 1, "alpha", alpha, "between 0 and 1")
    require(0 < power <= 1, "power", power, "above 0 and at most 1")
    return prior * power / (prior * power + (1 - prior) * alpha)
