"""Politis and White's block length for the stationary bootstrap."""

import numpy as np

from nullsift.stats._kernels.compiled import inner_kernel
from nullsift.stats._kernels.sums import dot
from nullsift.stats.arrays import Floats


@inner_kernel
def politis_white(x: Floats) -> float:
    """(G/g)^(2/3)·n^(1/3) for a centred series, with G = Σ w(k)·|k|·γ(k) and g = Σ w(k)·γ(k).

    w is the flat-top window, twice as wide as the lag at which a run of insignificant autocorrelations
    starts (Politis and White 2004, corrected by Patton, Politis and White 2009).
    """
    n = len(x)
    run = max(5, int(np.log10(n)))
    widest = min(int(np.ceil(np.sqrt(n))) + run, n - 1)
    significant = 2 * np.sqrt(np.log10(n) / n)
    products = np.empty(widest + 1)
    products[0] = dot(x, x)
    head, tail = products[0] - x[n - 1] ** 2, products[0] - x[0] ** 2
    width, quiet, found, lag = widest, 0, False, 0
    # Lags are computed only as far as the window reaches: for most returns, five.
    while lag < width:
        lag += 1
        products[lag] = dot(x[: n - lag], x[lag:])
        head -= x[n - 1 - lag] ** 2
        tail -= x[lag] ** 2
        quiet = quiet + 1 if abs(products[lag]) < significant * np.sqrt(head * tail) else 0
        if quiet == run and not found and lag < widest:
            found, width = True, min(2 * (lag - run + 1), widest)
    moment, spectrum = 0.0, products[0]
    for lag in range(1, width + 1):
        weighted = 2 * min(1.0, 2 * (1 - lag / width)) * products[lag]
        moment += lag * weighted
        spectrum += weighted
    return float(min((n * (moment / spectrum) ** 2) ** (1 / 3), np.ceil(min(3 * np.sqrt(n), n / 3))))
