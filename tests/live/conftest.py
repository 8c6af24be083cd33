import duckdb
import numpy as np
import pytest

from nullsift import Study
from nullsift.decision.pipeline import validate
from nullsift.ledger import history
from nullsift.ledger.publishing import publish_run
from nullsift.live import nightly, sources
from nullsift.live.nights import Tonight, checked_day
from nullsift.store.universe import load_universe
from nullsift.store.workspace import Workspace


@pytest.fixture
def home():
    return Workspace.at()


@pytest.fixture
def study(frame):
    """Four strategies whose history ends on Tuesday 2021-02-23."""
    made = Study("momentum")
    made.add(frame(300, 4, edges=[0.003]), "zero", replications=200)
    return made


@pytest.fixture
def later(frame):
    """Returns from the day after that history."""

    def build(periods, edges=(), count=4, seed=1):
        return frame(periods, count, edges, seed, start=np.datetime64("2021-02-24"))

    return build


def attempt(step, *arguments):
    try:
        return step(*arguments)
    except Exception as error:
        return error


@pytest.fixture
def night(home):
    """A night's steps without Prefect, and without the snapshots unless asked."""

    def one(as_of=None, snapshots=False):
        pulled = {name: attempt(sources.pull, home, name) for name in sources.studies(home)}
        tonight = Tonight(home, checked_day(as_of))
        judged = {name: attempt(nightly.Judged, name, tonight) for name in tonight.studies}
        taken = {name: nightly.snapshot(each, tonight) for name, each in judged.items() if snapshots}
        return nightly.report(tonight, pulled, judged, taken)

    return one


@pytest.fixture
def query(home):
    def rows(statement):
        with duckdb.connect(home.database, read_only=True) as connection:
            return connection.execute(statement).fetchall()

    return rows


@pytest.fixture
def validated(home):
    """Record a run as the flow's last task does."""

    def record(study, out=None):
        universe = load_universe(home, study.name)
        findings = history.with_ledger(validate(universe), universe, None)
        return findings, publish_run(universe, findings, out)

    return record
