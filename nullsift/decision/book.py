"""What a portfolio adds to what is already held."""

import numpy as np

from nullsift.stats.arrays import Floats
from nullsift.stats.profile import MIN_PERIODS
from nullsift.validation.decisions import Book
from nullsift.validation.diagnostics.values import rounded

SHARES = np.linspace(0, 1, 101)


def beside_book(portfolio: Floats, book: Floats, forecast: float, periods_per_year: float) -> Book | None:
    """Both series are in excess of cash. None where they share too few periods, or the book never moves."""
    both = ~np.isnan(portfolio + book)
    if both.sum() < MIN_PERIODS or not (np.ptp(book[both]) and np.ptp(portfolio[both])):
        return None
    (own, shared), (_, theirs) = np.cov(portfolio[both], book[both]) * periods_per_year
    past, held = portfolio[both].mean() * periods_per_year, book[both].mean() * periods_per_year
    beta, expected = shared / theirs, forecast * np.sqrt(own)
    variances = SHARES**2 * own + 2 * SHARES * (1 - SHARES) * shared + (1 - SHARES) ** 2 * theirs
    ratios = (SHARES * expected + (1 - SHARES) * held) / np.sqrt(np.maximum(variances, 1e-12 * theirs))
    best = int(ratios.round(9).argmax())
    alphas = past - beta * held, expected - beta * held
    figures = shared / np.sqrt(own * theirs), beta, *alphas, SHARES[best], ratios[0], ratios[best]
    return Book(int(both.sum()), *map(rounded, figures))
