"""Log every trial of an Optuna search, failed and pruned ones too: python examples/optuna_search.py"""

import optuna
from toy_backtest import MARKET, backtest

import nullsift

optuna.logging.set_verbosity(optuna.logging.ERROR)
study = nullsift.Study("crossover-optuna")


def objective(trial: optuna.Trial) -> float:
    returns = backtest(trial.suggest_int("fast", 2, 80), trial.suggest_int("slow", 10, 200))
    trial.set_user_attr("returns", returns)
    return returns["rule"].mean() / returns["rule"].std()


with study.recorder(MARKET, note="Optuna, 40 trials", reason="Prices may follow news slowly") as log:
    search = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    search.optimize(objective, n_trials=40, catch=(ValueError,), callbacks=[log.optuna_callback])

result = study.validate()
print(f"{result}\nReport     {result.report}")
