"""An Optuna search that returns only its winner: nullsift audit examples/audit_optuna.py:search prices.csv"""

import numpy as np
import optuna
import pandas as pd

LOOKBACKS = (1, 5, 20, 60)


def search(prices: pd.DataFrame) -> pd.Series:
    """Tune the weights of some trends for the best ratio. The sampler is seeded here, so the search is repeatable."""
    returns = prices["close"].pct_change().fillna(0)
    trends = np.column_stack([np.sign(prices["close"].pct_change(days)).shift().fillna(0) for days in LOOKBACKS])

    def backtest(weights: list[float]) -> pd.Series:
        return (np.tanh(trends @ weights) * returns).rename("tuned")

    def objective(trial: optuna.Trial) -> float:
        earned = backtest([trial.suggest_float(f"weight_{days}", -1, 1) for days in LOOKBACKS])
        return earned.mean() / earned.std()

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(objective, n_trials=25)
    return backtest(list(study.best_params.values()))
