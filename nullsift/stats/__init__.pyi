from .columns import deflated_sharpe as deflated_sharpe, optimal_block_length as optimal_block_length
from .confidence_set import ConfidenceSet as ConfidenceSet, model_confidence_set as model_confidence_set
from .corrections import adjust as adjust, pi0 as pi0
from .discoveries import (
    chance_real as chance_real,
    false_discovery_proportion as false_discovery_proportion,
    simes as simes,
    t_hurdle as t_hurdle,
)
from .effective import EffectiveTrials as EffectiveTrials, effective_trials as effective_trials
from .evidence import claimed_range as claimed_range, e_values as e_values, periods_to_decide as periods_to_decide
from .folds import WalkForward as WalkForward, walk_forward as walk_forward
from .marginal import marginal_p as marginal_p
from .measures import influence_series as influence_series
from .overfitting import PboResult as PboResult, pbo as pbo
from .sharpe import (
    dsr as dsr,
    expected_max_sharpe as expected_max_sharpe,
    haircut_sharpe as haircut_sharpe,
    minimum_backtest_length as minimum_backtest_length,
    minimum_track_record as minimum_track_record,
    psr as psr,
)
from .shrinkage import sharpe_lower_bound as sharpe_lower_bound, shrink as shrink
from .sizes import Sizing as Sizing, sizing as sizing
from .status import statuses as statuses
from .superiority import SpaResult as SpaResult, spa as spa
from .watching import Alarm as Alarm, alarms as alarms
