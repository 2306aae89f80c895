import pytest

from tests.judging.api.script import Script, busy_study


@pytest.fixture(autouse=True)
def _no_heartbeat(monkeypatch):
    """Its thread would wait for the test's own transaction."""
    monkeypatch.setattr("judging.jobs.running.HEARTBEAT_SECONDS", 3600)


@pytest.fixture
def script(admin):
    return Script(admin)


@pytest.fixture
def busy(make_study):
    return busy_study(make_study)
