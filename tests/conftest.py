import atexit
import gc
import os
import shutil
import tempfile
from pathlib import Path

import django
import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

# Tests never touch the user's own data. TAGPOOL_DATABASE_URL is honoured: Django makes a test
# database beside it.
os.environ["TAGPOOL_DATA_DIR"] = tempfile.mkdtemp(prefix="tagpool-tests-")
atexit.register(shutil.rmtree, os.environ["TAGPOOL_DATA_DIR"], ignore_errors=True)
for name in [
    name
    for name in os.environ
    if name.startswith(("TAGPOOL_PUBLIC", "TAGPOOL_STORAGE", "TAGPOOL_SECRET"))
]:
    del os.environ[name]
os.environ["DJANGO_SETTINGS_MODULE"] = "judging.settings"
django.setup()

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

pytest_plugins = ["pytester", "tests.cast", "tests.ci_rules", "tests.image_models"]

POSTGRES = os.environ.get("TAGPOOL_DATABASE_URL") or os.environ.get("TAGPOOL_TEST_POSTGRES")


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a server."""
    return (os.cpu_count() or 1) + 1


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Files with slow tests go first, so that no worker is left alone with one at the end."""
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow)


def pytest_collection_finish():
    # Else every full garbage collection walks through all that the tests have imported.
    gc.freeze()


@pytest.fixture(autouse=True)
def _one_turn(monkeypatch):
    """A small change takes one transaction, however busy the machine is."""
    monkeypatch.setattr("judging.db.changes.TURN_SECONDS", 60)


@pytest.fixture(scope="session")
def postgres():
    """The URL of a cluster in which tests may create databases, also while the suite itself runs on
    SQLite.
    """
    return POSTGRES or pytest.skip(
        "no PostgreSQL: install it and use `make test`, or set TAGPOOL_TEST_POSTGRES"
    )


@pytest.fixture(scope="session")
def reference():
    """The folder of public reference data."""
    folder = Path(os.environ.get("TAGPOOL_REFERENCE_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no reference data: set TAGPOOL_REFERENCE_DATA to its folder")
    return folder.resolve()
