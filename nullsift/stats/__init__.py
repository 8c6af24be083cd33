"""The statistics: arrays in, plain numbers or frozen results out.

Throughout, x is periods × strategies, and NaN means no observation.

- Each strategy alone: `measures` makes its series, `profile` describes it, and `marginal` tests it, with `dependence`
  and `crashes`.
- Searches that learn: `combinations` and `adaptation`, both on `directions`.
- Many p-values: `corrections` and `discoveries`.
- The best of a search: `superiority` (SPA), from `studentised` statistics and the `bootstrap`.
- Sharpe ratios: `sharpe`, `columns` and `shrinkage`.
- The search as a whole: `overfitting`, `folds`, `confidence_set` and `effective`.
- Live strategies: `evidence` and `status`.
- Groundwork: `arrays`, `threads`, and the compiled loops of `_kernels`.
"""

from nullsift.stats.columns import deflated_sharpe, optimal_block_length
from nullsift.stats.confidence_set import ConfidenceSet, model_confidence_set
from nullsift.stats.corrections import adjust, pi0
from nullsift.stats.discoveries import chance_real, false_discovery_proportion, simes, t_hurdle
from nullsift.stats.effective import EffectiveTrials, effective_trials
from nullsift.stats.evidence import claimed_range, e_values, periods_to_decide
from nullsift.stats.folds import WalkForward, walk_forward
from nullsift.stats.marginal import marginal_p
from nullsift.stats.measures import influence_series
from nullsift.stats.overfitting import PboResult, pbo
from nullsift.stats.sharpe import (
    dsr,
    expected_max_sharpe,
    haircut_sharpe,
    minimum_backtest_length,
    minimum_track_record,
    psr,
)
from nullsift.stats.shrinkage import sharpe_lower_bound, shrink
from nullsift.stats.status import statuses
from nullsift.stats.superiority import SpaResult, spa

__all__ = [
    "ConfidenceSet",
    "EffectiveTrials",
    "PboResult",
    "SpaResult",
    "WalkForward",
    "adjust",
    "chance_real",
    "claimed_range",
    "deflated_sharpe",
    "dsr",
    "e_values",
    "effective_trials",
    "expected_max_sharpe",
    "false_discovery_proportion",
    "haircut_sharpe",
    "influence_series",
    "marginal_p",
    "minimum_backtest_length",
    "minimum_track_record",
    "model_confidence_set",
    "optimal_block_length",
    "pbo",
    "periods_to_decide",
    "pi0",
    "psr",
    "sharpe_lower_bound",
    "shrink",
    "simes",
    "spa",
    "statuses",
    "t_hurdle",
    "walk_forward",
]
