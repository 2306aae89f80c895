import atexit
import os
import re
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

pytest_plugins = ["tests.cast"]


def pytest_addoption(parser):
    parser.addoption(
        "--require-services",
        action="store_true",
        help="fail for want of a browser, PostgreSQL or nginx",
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    wanting = report.skipped and re.search("no (browser|PostgreSQL|nginx)", str(report.longrepr))
    if wanting and item.config.getoption("--require-services"):
        report.outcome, report.longrepr = "failed", report.longrepr[2]
    return report


@pytest.fixture(scope="session")
def postgres():
    """The URL of a cluster in which tests may create databases, also while the suite itself runs on
    SQLite.
    """
    url = os.environ.get("TAGPOOL_DATABASE_URL") or os.environ.get("TAGPOOL_TEST_POSTGRES")
    return url or pytest.skip(
        "no PostgreSQL: install it and use `make test`, or set TAGPOOL_TEST_POSTGRES"
    )


@pytest.fixture(scope="session")
def reference():
    """The folder of public reference data."""
    folder = Path(os.environ.get("TAGPOOL_REFERENCE_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no reference data: set TAGPOOL_REFERENCE_DATA to its folder")
    return folder.resolve()
