"""A program that was written against a release keeps working."""

import pytest

from tests.promises.answers import differences, read_answers
from tests.promises.facts import RELEASES, broken_promises, read_facts
from tests.promises.files import read_files
from tests.promises.names import READERS, read_names
from tests.promises.stored import unpack
from tests.servers import Server


@pytest.fixture(scope="module", params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def today(release, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("names"), postgres="") as server:
        unpack(release / "sqlite", server)
        return read_names(server)


@pytest.mark.slow
@pytest.mark.parametrize("kind", READERS)
def test_no_name_is_gone_or_changed(release, today, kind):
    broken = broken_promises(read_facts(release / f"{kind}.txt"), today[kind])
    assert not broken, "\n".join(broken)


def test_files_are_read_as_before(release):
    found = differences(read_answers(release / "files.json.gz"), read_files(release / "files.zip"))
    assert not found, "\n".join(found)
