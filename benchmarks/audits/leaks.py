"""Planted look-ahead. Each rule takes bars and whether to `leak`, so that its honest twin is the same code."""

import numpy as np
import pandas as pd
from scipy.signal import butter, filtfilt, lfilter

from benchmarks.audits.searches import LOOKBACKS, ratio


def held(position, bars, lag=1):
    return (position.astype(float).shift(lag) * bars.close.pct_change()).rename("rule")


def crossover(close, fast, slow, **window):
    return np.sign(close.rolling(fast, **window).mean() - close.rolling(slow, **window).mean())


def own_bar(bars, leak):
    return held(np.sign(bars.close.pct_change(5)), bars, 1 - leak)


def slow_signal_on_its_own_bar(bars, leak):
    return held(crossover(bars.close, 20, 100) > 0, bars, 1 - leak)


def reversal_on_its_own_bar(bars, leak):
    return held(-np.sign(bars.close.pct_change(3)), bars, 1 - leak)


def size_from_its_own_bar(bars, leak):
    volatility = bars.close.pct_change().rolling(20).std().shift(1 - leak)
    return held(crossover(bars.close, 10, 50), bars) * 0.01 / volatility


def negative_shift(bars, leak):
    return held(crossover(bars.close, 20, 100), bars, -1 if leak else 1)


def next_weeks_return(bars, leak):
    return held(np.sign(bars.close.pct_change(5).shift(-5 * leak)), bars)


def centred_window(bars, leak):
    return held(np.sign(bars.close.rolling(21, center=leak).mean() - bars.close), bars)


def two_sided_filter(bars, leak):
    smooth = (filtfilt if leak else lfilter)(*butter(2, 0.2), np.log(bars.close / bars.close.iloc[0]))
    return held(np.sign(pd.Series(smooth, bars.index).diff()), bars)


def month_dated_by_its_start(bars, leak):
    monthly = bars.close.resample("MS" if leak else "ME").last().pct_change()
    return held(np.sign(monthly).reindex(bars.index, method="ffill"), bars)


def weekly_close_filled_backwards(bars, leak):
    weekly = bars.close.where(bars.index.day_of_week == 4)
    return held(np.sign((weekly.bfill() if leak else weekly.ffill()) - bars.close.shift(5)), bars)


def interpolation(bars, leak):
    sampled = bars.close.where(np.arange(len(bars)) % 10 == 0)
    return held(np.sign((sampled.interpolate() if leak else sampled.ffill()) - bars.close.rolling(20).mean()), bars)


def warm_up_filled_backwards(bars, leak):
    mean = bars.close.rolling(40).mean()
    return held(np.sign((mean.bfill() if leak else mean) - bars.close), bars)


def whole_sample_score(bars, leak):
    known = bars.close if leak else bars.close.expanding(20)
    return held(-((bars.close - known.mean()) / known.std()).clip(-1, 1), bars)


def whole_sample_threshold(bars, leak):
    cheap = bars.close < (bars.close if leak else bars.close.expanding(20)).quantile(0.4)
    return held(2 * cheap - 1, bars)


def fill_at_the_low(bars, leak):
    wanted = (bars.close.pct_change() < 0).shift(fill_value=False)
    return (wanted * (bars.close / (bars.low if leak else bars.open) - 1)).rename("rule")


def range_known_at_the_open(bars, leak):
    side = np.sign((bars.high + bars.low) / 2 - bars.open).shift(1 - leak)
    return (side * (bars.close / bars.open - 1)).rename("rule")


def crash_seen_coming(bars, leak):
    return held(~(bars.close.pct_change() < -0.02), bars, 1 - leak)


def winner_of_a_leaky_grid(bars, leak):
    rules = [held(np.sign(bars.close.pct_change(back)), bars, 1 - leak).fillna(0) for back in LOOKBACKS[3:]]
    return max(rules, key=lambda rule: ratio(rule.to_numpy()))


def chosen_for_each_year_on_that_year(bars, leak):
    years = bars.close.pct_change().groupby(bars.index.year).sum().shift(1 - leak)
    return held(pd.Series(np.sign(years).loc[bars.index.year].to_numpy(), bars.index), bars, 0)


def model_with_a_leaky_feature(bars, leak):
    """Fitted once, on the first third, and traded after it."""
    returns, third = bars.close.pct_change(), len(bars) // 3
    features = pd.concat([returns.rolling(3).mean().shift(1 - leak), returns.shift(4)], axis=1).fillna(0).to_numpy()
    weights = np.linalg.lstsq(features[1:third], returns.to_numpy()[1:third])[0]
    return (np.sign(features @ weights) * returns).iloc[third:].rename("rule")


LEAKS = [
    *(own_bar, slow_signal_on_its_own_bar, reversal_on_its_own_bar, size_from_its_own_bar, negative_shift),
    *(next_weeks_return, centred_window, two_sided_filter, month_dated_by_its_start, weekly_close_filled_backwards),
    *(interpolation, warm_up_filled_backwards, whole_sample_score, whole_sample_threshold, fill_at_the_low),
    *(range_known_at_the_open, crash_seen_coming, winner_of_a_leaky_grid, model_with_a_leaky_feature),
    chosen_for_each_year_on_that_year,
]


def dated_by_its_signal(bars):
    return np.sign(bars.close.pct_change(5)) * bars.close.pct_change().shift(-1)


def sized_and_dated_by_its_signal(bars):
    return 30 * bars.close.pct_change() * bars.close.pct_change().shift(-1)


def from_open_to_open(bars):
    return np.sign(bars.close.pct_change(5)).shift() * bars.open.pct_change().shift(-1)


def overnight(bars):
    return np.sign(bars.close.pct_change(2)) * (bars.open.shift(-1) / bars.close - 1)


def fading_the_gap(bars):
    return -np.sign(bars.open - bars.close.shift()) * (bars.close / bars.open - 1)


def with_a_stop(bars):
    stop = 0.99 * bars.open
    return bars.close.where(bars.low > stop, stop) / bars.open - 1


def with_costs_on_the_signals_bar(bars):
    position = np.sign(bars.close.pct_change(3))
    return held(position, bars) - 0.002 * position.diff().abs()


def with_interest(bars):
    position = bars.close.pct_change() < -0.02
    return held(position, bars) + 0.0003 * ~position.shift(fill_value=False)


def in_logarithms(bars):
    return 2 * np.sign(bars.close.pct_change(10)).shift() * np.log(bars.close).diff()


def by_month(bars):
    return (1 + held(crossover(bars.close, 5, 20), bars)).resample("MS").prod() - 1


def buying_straddles(bars):
    returns = bars.close.pct_change()
    return returns.abs() - returns.abs().rolling(20).mean().shift()


def refitted_each_quarter(bars):
    returns = bars.close.pct_change()
    slope = returns.expanding(60).corr(returns.shift()).where(np.arange(len(bars)) % 63 == 0).ffill()
    return held(np.sign(slope * returns), bars)


# Honest rules that a careless check would accuse.
HONEST = [
    *(dated_by_its_signal, from_open_to_open, overnight, fading_the_gap, with_a_stop, with_costs_on_the_signals_bar),
    *(with_interest, in_logarithms, by_month, buying_straddles, refitted_each_quarter, sized_and_dated_by_its_signal),
]
