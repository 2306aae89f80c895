"""What `.ci/run` asks of the tests: that none skips, and that each meets both databases unless it
cannot tell them apart.
"""

import os

import pytest

#: The tests that cannot run under `.ci/run`, by id, each with the reason. No other may skip there.
MAY_SKIP = {}

DJANGO_DATABASE = {"db", "transactional_db", "django_db_setup", "live_server"}
NO_DATABASE = "this-test-runs-once-so-it-must-name-its-database--see-tests/ci_rules.py"


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="a test that skips has failed")
    parser.addoption(
        "--second-database",
        action="store_true",
        help="leave out the tests that do not use the database of TAGPOOL_DATABASE_URL",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "once: uses no database, or only one that it names itself")
    config.addinivalue_line(
        "markers", "either_database: is about what no database affects, so the first will do"
    )


def runs_once(item):
    """A test meets both databases unless it is in tests/scoring, is marked `once` or asks for
    `postgres`. Even then it does if it asks for Django's test database.
    """
    fixtures = set(item.fixturenames)
    if fixtures & DJANGO_DATABASE or item.get_closest_marker("django_db"):
        return False
    return (
        item.nodeid.startswith("tests/scoring/")
        or item.get_closest_marker("once") is not None
        or "postgres" in fixtures
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("--second-database"):
        left_out = {i for i in items if runs_once(i) or i.get_closest_marker("either_database")}
        config.hook.pytest_deselected(items=list(left_out))
        items[:] = [item for item in items if item not in left_out]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """A test that runs once fails if a server or command of its own takes the suite's database."""
    with pytest.MonkeyPatch.context() as patch:
        if runs_once(item):
            patch.setitem(os.environ, "TAGPOOL_DATABASE_URL", NO_DATABASE)
        return (yield)


def fail_if_skipped(report, config):
    if report.skipped and config.getoption("--no-skips") and report.nodeid not in MAY_SKIP:
        # pytest counts an expected failure as a skip, and keeps its reason apart.
        reason = vars(report).pop("wasxfail") if hasattr(report, "wasxfail") else report.longrepr[2]
        report.outcome, report.longrepr = "failed", f"No test may skip here. {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    return fail_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return fail_if_skipped((yield), collector.config)
