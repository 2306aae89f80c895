"""Importing a publication as a job."""

import json

import pytest

from judging.jobs.running import run_job
from judging.models import Account, Job, Photo, Study
from judging.studies.editing import create_study
from tests.cast import signed_in
from tests.judging.api.script import Script, upload
from tests.judging.publication.published import report_of, zip_of

IMPORTS = "/api/v1/imports/"


@pytest.fixture(autouse=True)
def _no_heartbeat(monkeypatch):
    """Its thread would wait for the test's own transaction."""
    monkeypatch.setattr("judging.jobs.running.HEARTBEAT_SECONDS", 3600)


@pytest.fixture
def account(files):
    """Its name is one of the zip's pseudonyms."""
    return Account.objects.create_superuser("assessor-1", password="a long password")


def test_by_page_and_a_double_click_makes_one_study(files, account):
    browser, content = signed_in(account), zip_of(files)
    assert 'href="/import-study/"' in browser.get("/new-study/").text

    def click():
        return browser.post("/import-study/", {"file": upload("a.zip", content)})["Location"]

    page = click()
    assert click() == page
    assert page in browser.get("/import-study/").text
    assert browser.get(page + "progress/").json()["active"]
    assert "Create your first one" in browser.get("/").text
    run_job.call(Job.objects.get().handle)
    assert click() == page

    done = browser.get(page, follow=True).text
    assert "shore&quot;: 9 photos, 4 systems" in done and "add its run" in done
    assert report_of("shore") == json.loads(files["report.json"])
    admin = Study.objects.get().members.get(account=account)
    assert (admin.name, admin.role, admin.judgment_set.count()) == ("assessor-1 (2)", "admin", 0)
    assert browser.get("/studies/shore/").context["next_step"].action == "Pool the runs"


def test_a_refusal_is_shown_and_leaves_no_study(files, account, tmp_path):
    browser = signed_in(account)
    form = {"file": upload("a.zip", zip_of(files | {"pools.jsonl": "[]"})), "name": "mine"}
    page = browser.post("/import-study/", form)["Location"]
    run_job.call(Job.objects.get().handle)

    text = browser.get(page).text
    assert "No study was made" in text and "a.zip/pools.jsonl, line 1" in text
    assert "Create your first one" in browser.get("/").text
    create_study(slug="mine")
    taken = browser.post("/import-study/", {"file": upload("a.zip", "PK"), "name": "mine"})
    assert "already a study" in taken.text and Job.objects.count() == 1


def test_by_api(files, account):
    script = Script(account, "copy")
    job = script.job(IMPORTS, files=upload("a.zip", zip_of(files)), name="copy")

    assert (job["study"], job["summary"]["data"]["format"]) == ("copy", 2)
    assert script.get("report/") == json.loads(files["report.json"]) | {"study": "copy"}
    other = Account.objects.create_superuser("other", password="a long password")
    Script(other, "copy").get(job["url"], 404)


def test_of_two_imports_under_one_name_the_second_fails_whole(files, account, monkeypatch):
    """Also if the name was still free when it began."""
    script = Script(account, "shore")
    create_study(slug="shore")
    monkeypatch.setattr("judging.publication.importing.check_new_name", lambda name: None)

    job = script.job(IMPORTS, "failed", files=upload("a.zip", zip_of(files)))

    assert (job["study"], job["error"][:24]) == (None, "There is already a study")
    assert not Photo.objects.exists()
    assert [study["slug"] for study in script.all("/api/v1/studies/")] == ["shore"]
