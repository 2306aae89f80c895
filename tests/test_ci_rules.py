"""The rules of tests/ci_rules.py, tried on small suites."""

import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.once

SKIPS = """
import pytest

@pytest.fixture
def tool(): pytest.skip("no tool")

def test_by_a_fixture(tool): pass
def test_by_a_call(): pytest.importorskip("tests.no_such_module")
def test_by_giving_up(): pytest.xfail("not now")

@pytest.mark.skipif(True, reason="not here")
def test_by_a_mark(): pass
"""
DATABASES = """
import os, pytest

@pytest.fixture
def postgres(): pass
@pytest.fixture
def db(): pass

def database(): return os.environ["TAGPOOL_DATABASE_URL"]

@pytest.mark.once
def test_marked(): assert database() != "the suite's"
def test_with_its_own(postgres): assert database() != "the suite's"
def test_unmarked(): assert database() == "the suite's"

@pytest.mark.once
def test_marked_wrongly(db): assert database() == "the suite's"
def test_with_both(postgres, db): assert database() == "the suite's"
"""


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent.parent))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_PLUGINS", "tests.ci_rules")
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    return pytester.runpytest_subprocess


def test_no_way_of_skipping_gets_through(pytester, run):
    pytester.makepyfile(test_skips=SKIPS, test_whole_file="import pytest; pytest.importorskip('_')")
    run().assert_outcomes(skipped=4, xfailed=1)
    strict = run("--no-skips", "--continue-on-collection-errors")
    strict.assert_outcomes(failed=2, errors=3)
    strict.stdout.fnmatch_lines(["No test may skip here.*no tool"])


def test_only_a_test_that_cannot_reach_the_database_runs_once(pytester, run, monkeypatch):
    monkeypatch.setenv("TAGPOOL_DATABASE_URL", "the suite's")
    pytester.makepyfile(**{"tests/test_some": DATABASES, "tests/scoring/test_a": "def test_a(): 1"})
    run().assert_outcomes(passed=6)
    second = run("--second-database", "--collect-only", "-q").stdout.str()
    assert set(re.findall(r"::test_(\w+)", second)) == {"unmarked", "marked_wrongly", "with_both"}
