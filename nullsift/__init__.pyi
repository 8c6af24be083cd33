from . import stats as stats
from .api.auditing import Audit as Audit, audit as audit
from .api.checking import check as check, read_returns as read_returns
from .api.result import Result as Result
from .api.study import Study as Study
from .api.synthetic import synthetic_returns as synthetic_returns
from .api.workspaces import export as export, nightly as nightly, restore as restore, status as status
from .errors import InputError as InputError, NullsiftError as NullsiftError
from .ledger.recorder import Recorder as Recorder
from .ledger.sweeps import Added as Added
from .live.feeding import Fed as Fed
from .live.records import Night as Night, Promotion as Promotion
from .validation.calibration import Calibration as Calibration
from .validation.ledger import Holdout as Holdout
