"""What users stored with a release opens whole, on the database that the suite runs on."""

import json
import os
from dataclasses import dataclass

import pytest

from tests.promises import answers, pages
from tests.promises.client import STUDIES, Client
from tests.promises.facts import RELEASES
from tests.promises.migrations import migration_checksums
from tests.promises.stored import unpack
from tests.servers import Server

pytestmark = pytest.mark.slow

#: Where the data was written, and in which form it comes. A backup also has to change databases.
if os.environ.get("TAGPOOL_DATABASE_URL"):
    SOURCES = [("postgres", "data"), ("sqlite", "backup")]
else:
    SOURCES = [("sqlite", "data"), ("postgres", "backup")]


@dataclass
class Opened:
    server: Server
    script: Client
    from_backup: bool
    keys: dict
    recorded: dict
    #: Read before any test has changed something.
    studies: dict


@pytest.fixture(
    scope="module",
    params=[(release, *source) for release in RELEASES for source in SOURCES],
    ids=lambda case: f"{case[0].name}-{case[1]}-{case[2]}",
)
def opened(request, tmp_path_factory):
    release, database, form = request.param
    folder = release / database
    keys = json.loads((folder / "keys.json").read_text(encoding="utf-8"))
    recorded = answers.read_answers(folder / "answers.json.gz")
    with Server(tmp_path_factory.mktemp("stored")) as server:
        if form == "backup":
            server.run("restore", folder / "backup.zip")
        else:
            unpack(folder, server)
        script = Client(server.start(), token=keys["token"])
        yield Opened(server, script, form == "backup", keys, recorded, answers.read_studies(script))
        server.stop()


def assert_same(recorded, today):
    found = answers.differences(recorded, today)
    assert not found, f"{len(found)} differences:\n" + "\n".join(found[:40])


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_released_migrations_are_unchanged(release):
    assert_same(json.loads((release / "migrations.json").read_text()), migration_checksums())


def test_every_grade_image_figure_and_ended_job_is_as_it_was(opened):
    assert_same(answers.corrected(opened.recorded["studies"]), opened.studies)


def test_links_lead_where_they_did(opened):
    links = opened.keys["links"]
    for name in ("unused", "expiring", "used long ago"):
        assert Client(opened.server).submit(links[name]) == "/studies/people/judge/", name
    for name in ("expired", "revoked"):
        assert Client(opened.server).request("GET", links[name]).status_code == 404, name


def test_a_password_signs_in_to_the_same_studies(opened):
    browser = Client(opened.server)
    browser.submit("/sign-in/", username="researcher-1", password=opened.keys["password"])
    assert [study["slug"] for study in browser.listed("")] == ["people"]


def test_sessions_and_reset_links_outlast_an_upgrade_but_not_a_restore(opened):
    if opened.from_backup:
        admin = Client(opened.server, cookies=opened.keys["cookies"]["admin"])
        assert admin.request("GET", STUDIES).status_code == 401
        return
    assert_same(opened.recorded["pages"], pages.admin_pages(opened.server, opened.keys))
    browser, password = Client(opened.server), "another one for these tests"
    browser.submit(opened.keys["reset_link"], new_password1=password, new_password2=password)
    assert [study["slug"] for study in browser.listed("")] == ["people"]


def test_an_assessor_goes_on_in_the_middle_of_a_photo(opened):
    if opened.from_backup:
        browser = Client(opened.server)
    else:
        browser = Client(opened.server, cookies=opened.keys["cookies"]["assessor"])
        assert browser.request("GET", STUDIES + "partly-judged/judging/assignments/").ok
    browser.submit(opened.keys["links"]["used"])
    desk = pages.assessors_desk(browser)
    assert_same(opened.recorded["desk"], desk)

    assignment = desk["offer"]["assignment"]
    grades = [
        {"assignment": assignment["id"], "tag": tag["tag"], "grade": "good", "stamp": 2 * 10**12}
        for tag in assignment["tags"]
    ]
    receipt = browser.api("POST", "partly-judged/judging/grades/", json={"grades": grades})
    assert not any(receipt["refusals"])
    assert receipt["finished"] == desk["offer"]["finished"] + 1


@pytest.mark.parametrize("state", ["waiting", "review", "running"])
def test_unfinished_jobs_end_as_they_would_have(opened, state):
    jobs = opened.keys["jobs"][state]
    states = {opened.script.api("GET", job)["state"] for job in jobs}
    if opened.from_backup:
        # A backup holds neither their uploads nor their places in the queue.
        assert states == {"discarded"}
        return
    if state == "review":
        assert states == {"review"}
    assert_same(opened.recorded["jobs"][state], answers.finish_jobs(opened.script, jobs))
