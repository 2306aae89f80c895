import pytest

from tests.workers import call_of, themed_runs


@pytest.fixture
def themed(make_study):
    def make(photos=12, **settings):
        return make_study(photos=photos, runs=themed_runs(photos), **settings)

    return make


@pytest.fixture
def study(themed):
    return themed()


@pytest.fixture
def call(study):
    return call_of(study)
