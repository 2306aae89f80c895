import pytest

from tests.loopback import loopback_server, skip_waits


@pytest.fixture
def server():
    with loopback_server() as server:
        yield server


@pytest.fixture
def waits(monkeypatch):
    return skip_waits(monkeypatch)
