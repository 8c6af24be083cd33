"""The markets that a search is given: like the real one, in the user's own frame, with nothing to predict."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings, strategies as st

import nullsift
from benchmarks.audits import markets
from nullsift.auditing.markets import Market
from nullsift.auditing.prices import Prices


def replayed(frame, seed=0, named=()):
    market = Market(Prices(frame, "prices", {}, named))
    return market.frame(market.replay((seed, 0)))


def moves(prices):
    return np.log(prices).diff().iloc[1:]


def test_only_predictability_goes():
    real = markets.closes(0, markets.garch, assets=3, autocorrelation=0.25, days=5000)
    before, after = moves(real), moves(replayed(real))
    np.testing.assert_allclose(after.mean(), before.mean())
    np.testing.assert_allclose(after.std(), before.std(), rtol=0.01)
    np.testing.assert_allclose(after.kurt(), before.kurt(), rtol=0.05)
    np.testing.assert_allclose(after.corr(), before.corr(), atol=0.01)
    clustering = [each.abs().apply(pd.Series.autocorr) for each in (before, after)]
    np.testing.assert_allclose(*clustering, atol=0.02)
    assert clustering[0].min() > 0.1
    assert before.apply(pd.Series.autocorr).min() > 0.2 > 0.07 > after.apply(pd.Series.autocorr).abs().max()


@settings(max_examples=15)
@given(st.integers(0, 1000), st.integers(10, 97))
def test_bars_stay_valid_and_the_past_stays_put(seed, cut):
    real = markets.bars(seed, markets.garch, days=100)
    real["vwap"] = real[["open", "high", "low", "close"]].mean(axis=1)
    market = Market(Prices(real, "prices", {}))
    futures = [market.other_future(cut, 0.2, -1.5), market.other_close(cut, -0.2, 0.2), market.fair((seed,), cut)]
    for made in (market.replay((seed, 0)), *futures):
        frame = market.frame(made)
        inner = frame[["open", "close", "vwap"]]
        assert ((frame.low > 0) & (frame.low <= inner.min(axis=1)) & (inner.max(axis=1) <= frame.high)).all()
        assert frame.volume.equals(real.volume)
        assert frame.iloc[: made.first].equals(real.iloc[: made.first])
        assert not frame.close.equals(real.close)


def test_a_gap_no_longer_predicts_its_bar(bars):
    real = bars.assign(open=bars.open * np.exp(np.random.default_rng(0).normal(0, 0.005, len(bars))))[["open", "close"]]
    before, after = (
        np.log(each.open / each.close.shift()).corr(np.log(each.close / each.open)) for each in (real, replayed(real))
    )
    assert before < -0.3 < -0.15 < after
    assert moves(replayed(real).close).std() == pytest.approx(moves(real.close).std(), rel=0.1)


def test_late_listings_gaps_stale_prices_and_splits_stay():
    real = markets.closes(1, assets=3, days=300)
    real.iloc[:100, 0], real.iloc[150:155, 1], real.iloc[200:210, 2] = np.nan, np.nan, real.iloc[199, 2]
    new = replayed(real)
    assert new.isna().equals(real.isna())
    assert new.iloc[199:210, 2].round(9).nunique() == 1
    np.testing.assert_allclose(new.iloc[[100, -1], 0], real.iloc[[100, -1], 0])
    split = pd.DataFrame({"Adj Close": real.asset_2, "Close": real.asset_2 * np.where(np.arange(300) < 50, 4, 1)})
    new = replayed(split)
    np.testing.assert_allclose(new["Close"] / new["Adj Close"], split["Close"] / split["Adj Close"])
    assert moves(new["Adj Close"]).abs().max() < 0.05


def test_every_layout_gets_the_same_market():
    real = markets.closes(2, assets=2, days=100).rename_axis("date")
    expected = replayed(real).to_numpy()
    long = (
        real.melt(ignore_index=False, var_name="ticker", value_name="close")
        .reset_index()
        .sample(frac=1, random_state=0)
    )
    layouts = [
        (pl.from_pandas(real.reset_index()), lambda new: new.drop("date")),
        (pl.from_pandas(real.reset_index()).lazy(), lambda new: new.collect().drop("date")),
        (real.to_numpy(), lambda new: new),
        (real[::-1], lambda new: new[::-1]),
        (real.tz_localize("Asia/Tokyo").astype("float32"), lambda new: new),
        (pd.concat({"Close": real}, axis=1), lambda new: new["Close"]),
        (long, lambda new: new.pivot(index="date", columns="ticker", values="close")),
        (long.set_index(["ticker", "date"]), lambda new: new.close.unstack(0)),
    ]
    for frame, wide in layouts:
        new = replayed(frame)
        assert type(new) is type(frame)
        np.testing.assert_allclose(np.asarray(wide(new)), expected, rtol=1e-5)
    assert replayed(real.asset_0).name == "asset_0"


def test_other_columns_pass_through_but_returns_move_with_the_prices(bars):
    random = np.random.default_rng(0)
    others = {"signal": random.normal(size=400), "mood": random.uniform(1, 9, 400), "vix": bars.close / 5, "note": "a"}
    real = bars.assign(**others, average=bars.close.rolling(20).mean(), peer=markets.closes(5, days=400).close)
    real["target"] = real.close.pct_change().shift(-1)
    new, kept = replayed(real), [*others, "average", "volume"]
    assert new[kept].equals(real[kept])
    assert not np.allclose(new.peer, real.peer)
    np.testing.assert_allclose(new.target, new.close.pct_change().shift(-1), atol=1e-9)
    assert replayed(real, named=["close"]).peer.equals(real.peer)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda prices: prices.pct_change(), "no column looks like a price"),
        (lambda prices: prices[:30], "at least 48 dates"),
        (lambda prices: pd.concat([prices, prices[-1:]]), "more than one row"),
        (lambda prices: prices.to_dict(), "type dict"),
    ],
)
def test_bad_prices_are_refused(spoil, message, trending):
    with pytest.raises(nullsift.InputError, match=message):
        nullsift.audit(lambda prices: prices.pct_change(), spoil(trending))
