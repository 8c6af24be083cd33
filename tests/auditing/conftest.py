import pytest

from benchmarks.audits import markets


@pytest.fixture(autouse=True)
def _no_helpers(monkeypatch):
    """A busy machine makes a quick search look slow enough to start them."""
    monkeypatch.setattr("nullsift.runtime.crew.SECONDS_WORTH_HELP", 60)


@pytest.fixture(scope="session")
def trending():
    return markets.closes(0, autocorrelation=0.3)


@pytest.fixture(scope="session")
def bars():
    return markets.bars(0, markets.garch, days=400)
