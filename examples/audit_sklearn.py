"""A scikit-learn model: nullsift audit examples/audit_sklearn.py:search prices.csv"""

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import TimeSeriesSplit


def search(prices: pd.DataFrame) -> pd.DataFrame:
    """Forecast each return from the last few, refitting on the past alone. Each number of lags is a trial."""
    returns = prices["close"].pct_change().dropna()
    features = pd.concat({lag: returns.shift(lag) for lag in range(1, 11)}, axis=1).fillna(0).to_numpy()
    earned = pd.DataFrame(np.nan, returns.index, [f"ridge_{lags}" for lags in (1, 3, 10)])
    for column, lags in enumerate((1, 3, 10)):
        for train, test in TimeSeriesSplit(5).split(features):
            model = Ridge(alpha=0.01).fit(features[train, :lags], returns.to_numpy()[train])
            earned.iloc[test, column] = np.sign(model.predict(features[test, :lags])) * returns.to_numpy()[test]
    return earned.dropna()
