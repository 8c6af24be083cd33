"""Markets like the real one: with nothing to predict, or with another future.

Each bar is two moves in logarithms: the gap from the last close to its open, and its body from there to the close.
Flipping their signs at random, for all assets at once, keeps the size of every move and so the clustering of
volatility, the tails and the correlations. The two flip apart, since a gap may predict the body that follows it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from nullsift.auditing.prices import Bars, Prices, before
from nullsift.panel import Floats, Mask
from nullsift.stats.arrays import Ints

# Anything smaller is what rounding leaves of a price that did not move.
STILL = 1e-9
# A column that follows an asset's return this closely, on its own date or some bars early, is that return.
ECHO, ECHO_LEADS = 0.9, (0, 1, 2, -1)
BARS_OUTSIDE = 3
# Of a Brownian path, in deviations: √(8/π).
RANGE = 1.6


@dataclass(frozen=True)
class Moves:
    """Dates × assets. The wicks reach `above` and `below` the body. Dates before `first` are as they really were."""

    gap: Floats
    body: Floats
    above: Floats
    below: Floats
    first: int = 0

    @cached_property
    def total(self) -> Floats:
        return self.gap + self.body


class _Part:
    """The gaps or the bodies, as a drift and a `residual` wherever they were `moving`. A stale price stays stale."""

    def __init__(self, real: Floats, moving: Mask) -> None:
        self._share = moving / np.maximum(moving.sum(axis=0), 1)
        self._drift = np.where(moving, np.sum(real * self._share, axis=0), real)
        self.residual, self._moves = real - self._drift, bool(moving.any())

    def flipped(self, signs: Floats) -> Floats:
        if not self._moves:
            return self._drift
        flipped = signs * self.residual
        flipped -= flipped.sum(axis=0) * self._share
        flipped += self._drift
        return flipped


class Market:
    def __init__(self, prices: Prices) -> None:
        self.prices, bars = prices, {field: np.log(grid) for field, grid in prices.bars.items()}
        close = bars["close"]
        self.seen = ~np.isnan(close)
        # Splits and dividends are no moves, and stay where they were.
        factor = bars.get("adjusted", close) - close
        actions = np.nan_to_num(factor - before(factor, ~np.isnan(factor)))
        total = np.nan_to_num(close - before(close, self.seen) + actions)
        opening = bars.get("open", np.full(close.shape, np.nan))
        self._opens = ~np.isnan(opening)
        listed = self.seen & (np.cumsum(self.seen, axis=0) > 1)
        body = np.where(self._opens & self.seen, close - opening, total)
        top, bottom = np.fmax(opening, close), np.fmin(opening, close)
        wicks = np.nan_to_num(bars.get("high", top) - top), np.nan_to_num(bottom - bars.get("low", bottom))
        gap, body = (np.where(np.abs(part) > STILL, part, 0) for part in ((total - body) * listed, body))
        self.real = Moves(gap, body, *wicks)
        # The first price is where a history starts from, so it stays.
        self._free = listed
        sizes = np.where(self.real.total != 0, self.real.total, np.nan)
        moved = np.isfinite(sizes).any(axis=0)
        self.deviation = float(np.median(np.sqrt(np.nanmean(sizes[:, moved] ** 2, axis=0)))) if moved.any() else STILL

    def __len__(self) -> int:
        return len(self.seen)

    def replay(self, seed: Sequence[int]) -> Moves:
        """With no edge. Each asset ends where it really did, as after a permutation, so its drift is the real one."""
        signs = self._signs(seed)
        gap, body = (part.flipped(sign) for part, sign in zip(self._parts, signs, strict=True))
        return self._with_wicks(gap, body, turned=signs[1] < 0, first=0)

    def fair(self, seed: Sequence[int], first: int) -> Moves:
        """With no drift either, from some date on. No position that is taken before a bar can expect to gain by it."""
        signs = self._signs(seed)
        later = self._free & (np.arange(len(self)) >= first)[:, None]
        gap, body = (
            np.where(later, sign * real - np.log(np.cosh(real)), real)
            for real, sign in zip((self.real.gap, self.real.body), signs, strict=True)
        )
        moves = self._with_wicks(gap, body, turned=signs[1] < 0, first=first)
        if not self.prices.bars.keys() >= {"open", "high", "low"}:
            return moves
        # A mirrored bar keeps any trend within it, which a stop can earn. A Brownian path of its range has none.
        random, real = np.random.default_rng([*seed, 0]), self.real
        deviation = np.maximum(real.above + np.abs(real.body) + real.below, 0) / RANGE
        walk = deviation * random.normal(size=(len(self), 1)) - deviation**2 / 2
        wicks = (np.sqrt(walk**2 + 2 * deviation**2 * random.exponential(size=(2, len(self), 1))) - np.abs(walk)) / 2
        pairs = zip((walk, *wicks), (moves.body, moves.above, moves.below), strict=True)
        body, above, below = (np.where(later & self._opens & (deviation > 0), new, old) for new, old in pairs)
        return Moves(gap, body, above, below, first)

    def other_future(self, cut: int, shock: float, stretch: float) -> Moves:
        """From the open of the bar `cut`, each asset makes a `shock` against its real move. Later moves are multiplied
        by `stretch`.
        """
        gap, body = self.real.gap.copy(), self.real.body.copy()
        gap[cut + 1 :] *= stretch
        body[cut + 1 :] *= stretch
        body[cut] = np.where(self.real.total[cut] > 0, -shock, shock) * self.seen[cut]
        return self._with_wicks(gap, body, turned=np.full((len(self), 1), stretch < 0), first=cut)

    def towards(self, make: "Callable[[Market], Moves]", share: float) -> Moves:
        """This share of the way from the real market to another."""
        real, other = self.real, make(self)
        parts = [(getattr(real, part), getattr(other, part)) for part in ("gap", "body", "above", "below")]
        gap, body, above, below = (own + share * (theirs - own) for own, theirs in parts)
        return Moves(gap, body, above, below, other.first)

    def other_close(self, cut: int, change: float, reach: float, *, undone: bool = False) -> Moves:
        """The bar `cut` has its real open, a range of `reach` either way, and a body with this simple `change`.

        If that is `undone` by the next bar, later prices are as they were.
        """
        real = self.real
        moves = Moves(real.gap.copy(), real.body.copy(), real.above.copy(), real.below.copy(), cut)
        body, there = np.log1p(change), self._free[cut]
        moves.body[cut, there] = body
        moves.above[cut, there] = np.log1p(reach) - np.where(self._opens[cut, there], max(body, 0), body)
        moves.below[cut, there] = np.where(self._opens[cut, there], min(body, 0), body) - np.log1p(-reach)
        # Whatever is bought at this close then gains nothing overnight.
        moves.gap[cut + 1 : cut + 2] = 0
        if undone and cut + 1 < len(self):
            moves.body[cut + 1] -= np.sum(moves.gap + moves.body - real.total, axis=0)
        return moves

    def magnified(self, cut: int, factor: float) -> Moves:
        """Each asset's simple return on the bar `cut` is multiplied, but its open stays."""
        real, body = self.real, self.real.body.copy()
        body[cut] = np.log1p(np.maximum(factor * np.expm1(real.total[cut]), -0.9)) - real.gap[cut]
        return replace(real, body=body, first=cut)

    def standstill(self, cut: int) -> Moves:
        """No price moves during the bar `cut`, or overnight on either side of it."""
        moves = self.other_close(cut, 0, 0)
        moves.gap[cut] = 0
        return moves

    def frame(self, moves: Moves | None, outside_from: int | None = None) -> Any:
        """What the search is given. For a few bars from any date `outside_from`, other columns have other values."""
        prices, real = self.prices, self.real
        taken = {} if outside_from is None else {name: self._opposites(name, outside_from) for name in self.outside}
        if moves is None:
            return prices.frame(prices.bars, {name: prices.outside[name] for name in self.echoes}, taken)
        echoes = {}
        for name, (asset, lead, slope, form) in self.echoes.items():
            change = prices.of_rows(_led(form(moves.total) - form(real.total), lead))[:, asset]
            echoes[name] = prices.outside[name] + slope * change
        return prices.frame(self._bars(moves), echoes, taken)

    @property
    def outside(self) -> list[str]:
        """The columns that pass through."""
        return [name for name in self.prices.outside if name not in self.echoes]

    @cached_property
    def echoes(self) -> dict[str, tuple[int, int, float, Any]]:
        """Columns of returns, which must move with the prices: the asset, the lead, the slope, and simple or log."""
        prices, found = self.prices, {}
        series = [
            (lead, form, prices.of_rows(_led(form(self.real.total), lead)))
            for lead in (ECHO_LEADS if prices.outside else ())
            for form in (np.expm1, np.positive)
        ]
        for name, values in prices.outside.items():
            seen, best = np.isfinite(values), ECHO
            if not (seen.sum() > 2 and (own := values[seen] - values[seen].mean()).any()):
                continue
            for lead, form, returns in series:
                centred = returns[seen] - returns[seen].mean(axis=0)
                shared, spread = own @ centred, np.maximum(np.sum(centred**2, axis=0), STILL**2)
                fits = np.abs(shared) / np.sqrt(spread * (own @ own))
                if fits[asset := int(fits.argmax())] > best:
                    best, found[name] = fits[asset], (asset, lead, float(shared[asset] / spread[asset]), form)
        return found

    @cached_property
    def _parts(self) -> list[_Part]:
        """The gaps and the bodies, scaled so that the volatility from close to close stays once they are unrelated."""
        gap, body = parts = [_Part(each, self._free & (each != 0)) for each in (self.real.gap, self.real.body)]
        apart, together = np.sum(gap.residual**2 + body.residual**2, axis=0), gap.residual + body.residual
        scale = np.sqrt(np.sum(together**2, axis=0) / np.where(apart > 0, apart, 1))
        for part in parts:
            part.residual *= scale
        return parts

    def _signs(self, seed: Sequence[int]) -> Floats:
        """For each date's gaps, and for its bodies."""
        return np.random.default_rng(seed).choice([-1.0, 1.0], (2, len(self), 1))

    def _with_wicks(self, gap: Floats, body: Floats, turned: Mask, first: int) -> Moves:
        above, below = self.real.above, self.real.below
        if self.prices.bars.keys() >= {"high", "low"}:
            swapped = turned & (np.arange(len(self)) >= first)[:, None]
            above, below = np.where(swapped, below, above), np.where(swapped, above, below)
        return Moves(gap, body, above, below, first)

    def _bars(self, moves: Moves) -> Bars:
        real, old = self.real, self.prices.bars
        level = np.cumsum(moves.total - real.total, axis=0)
        new = {"close": old["close"] * np.exp(level)}
        if "open" in old:
            new["open"] = old["open"] * np.exp(level - (moves.body - real.body))
        ends = new["close"], new.get("open", new["close"])
        if "high" in old:
            new["high"] = np.fmax(*ends) * np.exp(np.maximum(moves.above, 0)) + 0 * old["high"]
        if "low" in old:
            new["low"] = np.fmin(*ends) * np.exp(-np.maximum(moves.below, 0)) + 0 * old["low"]
        for field, grid in new.items():
            grid[: moves.first] = old[field][: moves.first]
        return new

    def _opposites(self, name: str, cut: int) -> Ints:
        """For each row of a few dates, that of the value at the opposite rank. Any other row is itself."""
        values, day = self.prices.outside[name], self.prices.day
        rows, ranked = np.arange(len(values)), np.argsort(values, kind="stable")[: np.isfinite(values).sum()]
        chosen = (day[ranked] >= cut) & (day[ranked] < cut + BARS_OUTSIDE)
        rows[ranked[chosen]] = ranked[::-1][chosen]
        return rows


def _led(grid: Floats, lead: int) -> Floats:
    """Each date has the value of this many dates later, or zero."""
    padded = np.pad(grid, ((abs(lead), abs(lead)), (0, 0)))
    return padded[abs(lead) + lead :][: len(grid)]
