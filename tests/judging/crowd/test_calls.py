"""Opening and changing a call, by command, page and API."""

import re

import pytest

from judging.crowd.outlook import estimate
from judging.models import Adjudication, Call
from judging.server.environment import PublicUrl
from scoring.errors import InputError
from tests.cast import command, signed_in
from tests.forms import Browser, form_in
from tests.judging.api.script import Script
from tests.workers import THEMES, Person, call_of, finished, one_key

NEW = "/studies/shore/crowd/new/"


def test_the_command_prints_the_link_and_says_what_to_expect(study, tmp_path, settings):
    (tmp_path / "consent.txt").write_bytes("Première ligne.\r\n\r\n<b>Two</b>\r\n".encode("utf-16"))
    flags = ["--quota", 4, "--places", 3, "--consent", tmp_path / "consent.txt"]
    out, err = command("open_crowd", "shore", *flags)
    call = Call.objects.get()
    assert re.fullmatch(rf"http://\S+/join/{call.token}/\n", out)
    assert f"{out.strip()}?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}" in err
    assert f"Completion code: {call.completion_code}" in err and len(call.completion_code) == 8
    assert "about 3 places" in err and "8 made-up checks" in err and "no public address" in err
    assert "<p>Première ligne.</p>\n\n<p>&lt;b&gt;Two" in Person(call).open().text
    settings.PUBLIC = PublicUrl("https", "tags.example", "tags.example")
    settings.PUBLIC_URL = settings.PUBLIC.origin
    out, err = command("open_crowd", "shore", *flags)
    assert out.startswith("https://tags.example/join/") and "no public address" not in err


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--quota", 0], "--quota"),
        (["--places", 10**6], "--places"),
        (["--checks", 16], "would give the checks away"),
        (["--completion-url", "javascript:alert(1)"], "not a web address"),
        (["--completion-code", "a\nb"], "one line"),
        (["--id-parameter", "a&b"], "parameter’s name"),
        (["--consent", "missing.txt"], "missing.txt"),
        (["--consent", "rich.txt"], "rich text"),
    ],
)
def test_a_bad_option_is_named_and_opens_nothing(study, flags, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rich.txt").write_text(r"{\rtf1\ansi You may stop.}")
    with pytest.raises(Exception, match=words):
        command("open_crowd", "shore", "--quota", 3, "--places", 2, *flags)
    assert not Call.objects.exists()


@pytest.mark.parametrize(("overlap", "quota", "places"), [(1, 5, 3), (2, 6, 4), (3, 50, 3)])
def test_the_estimated_places_are_those_that_finish_the_study(themed, overlap, quota, places):
    study = themed(overlap=overlap)
    assert estimate(study, quota, 0).places_needed == places
    call = call_of(study, quota=quota)
    for number in range(places):
        assert estimate(study, quota, 0).places_needed
        finished(call, f"w{number}")
    assert estimate(study, quota, 0) == (None, None)


def test_the_page_estimates_then_opens_one_call_and_changes_it(study, admin):
    browser = Browser(admin)
    assert "no public address" in browser.get(NEW).text
    page = browser.form(NEW, "Update the estimate").send(quota=2, places=2)
    assert "About <strong>6 places" in page.text and not Call.objects.exists()
    page = form_in(page, "Open the call").send_twice(cookies_arrive=True)
    call = Call.objects.get()
    assert (call.quota, call.checks) == (2, 4) and "{{%PROLIFIC_PID%}}" in page.text
    finished(call, "a"), finished(call, "b")
    stale = form_in(page, "Save")
    assert "cannot have fewer" in form_in(page, "Save").send(places=1).text
    assert "The call is open, with 9 places" in form_in(page, "Save").send(places=9).text
    assert "The call is paused, with 9 places" in stale.send(state="paused").text


def test_the_api_opens_changes_and_reviews(study, admin):
    script = Script(admin)
    opened = script.send("post", "calls/", {"quota": 6, "places": 2, "checks": 4}, 201)
    assert (opened["number"], opened["places_needed"]) == (1, 2) and opened["warnings"]
    finished(Call.objects.get(), "lazy", one_key)
    assert script.send("patch", "calls/1/", {"state": "closed"})["finished"] == 1
    script.send("patch", "calls/1/", {"completion_code": ""}, 400)
    script.send("patch", "calls/1/", {"quota": 9}, 400)
    assert [call["state"] for call in script.all("calls/")] == ["closed"]
    [worker] = script.all("workers/")
    assert (worker["worker_id"], set(worker["flags"])) == ("lazy", {"checks", "one_key"})
    assert script.send("patch", f"workers/{worker['id']}/", {"excluded": True})["excluded"]
    assert b"lazy,worker-1" in script.download("exports/workers/").getvalue()
    script.send("post", f"workers/{worker['id']}/erase/", status=204)
    assert script.all("workers/")[0]["worker_id"] == ""


def test_the_admin_settles_tags_on_a_page_and_a_stale_tab_saves_nothing(study, admin):
    photo, browser = study.photos.get(key="p6"), Browser(admin)
    path = f"/studies/shore/crowd/answers/{photo.handle}/"
    assert path in browser.get("/studies/shore/crowd/answers/").text
    first, stale = browser.form(path, "Save"), browser.form(path, "Save")
    page = first.send(grade0="good", reason0="Sand.", grade1="not_good")
    assert "2 answers, for practice" in page.text
    assert "Nothing was saved" in stale.send(grade2="good").text
    tags = sorted(THEMES[0])
    assert dict(Adjudication.objects.values_list("tag", "grade")) == {
        tags[0]: "good",
        tags[1]: "not_good",
    }
    assert 'value="Sand."' in browser.get(path).text
    assert "1 answer, for checks" in browser.form(path, "Save").send(use="checks", grade1="").text


def test_a_study_without_a_call_shows_one_link_and_workers_never_fill_the_people_page(call, admin):
    finished(call, "w1")
    page = signed_in(admin).get("/studies/shore/people/").text
    assert page.count("/crowd/") == 1 and "worker-1" not in page


@pytest.mark.parametrize("flags", [[], ["--role", "admin"]])
def test_a_worker_is_given_no_invitation(call, flags):
    finished(call, "w1")
    with pytest.raises(InputError, match="is a worker from a call"):
        command("invite", "shore", "worker-1", *flags)
