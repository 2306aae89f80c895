"""A platform's ids are for admins, and stay text."""

import csv
import io
import json
import zipfile
from urllib.parse import urlsplit

import pytest
from django.apps import apps

from judging.crowd.workers import erase_worker, leave_out
from judging.models import Call, GradeChange, Judgment, Place, Worker
from judging.queue.progress import study_progress
from judging.studies.deletion import delete_study
from tests.assessors import CrowdWorker
from tests.cast import command, join, signed_in
from tests.forms import Browser
from tests.judging.api.script import Script
from tests.servers import Server
from tests.workers import CODE, Person, call_of, finished, link_of, one_key, settle

ID = "LOUD5f3a"


def report():
    return json.loads(command("report", "shore", "--format", "json")[0])


def test_no_id_reaches_a_researcher_a_report_or_a_publication(themed, tmp_path):
    study = themed(overlap=2)
    call = call_of(study, quota=12, checks=6)
    finished(call, ID), finished(call, ID + "b")
    researcher = signed_in(join(study, "researcher-1", "researcher"))
    texts = [command("report", "shore", "--format", kind)[0] for kind in ("json", "html", "table")]
    texts += [command("export", "shore", kind, "-o", "-")[0] for kind in ("judgments", "pool")]
    for path in ("", "report/", "exports/"):
        texts.append(researcher.get(f"/studies/shore/{path}", follow=True).text)
    for path in ("judgments/", "progress/", "report/", "exports/judgments/"):
        texts.append(researcher.get(f"/api/v1/studies/shore/{path}").getvalue().decode())
    command("export", "shore", "publication", "-o", tmp_path / "study.zip")
    with zipfile.ZipFile(tmp_path / "study.zip") as archive:
        texts += [archive.read(name).decode("latin-1") for name in archive.namelist()]
    everything = "".join(texts).lower()
    assert "worker-2" in everything
    assert not any(secret.lower() in everything for secret in (ID, CODE, call.token))


def test_a_publication_keeps_what_the_report_says_of_workers(themed, tmp_path):
    study = themed(overlap=2)
    call = call_of(study, quota=12, checks=6)
    erase_worker(worker=finished(call, "gone").worker, delete_grades=True)
    leave_out(worker=finished(call, "lazy", one_key).worker)
    finished(call, "a"), finished(call, "b")
    before = report()
    command("export", "shore", "publication", "-o", tmp_path / "study.zip")
    delete_study(study=study, typed_name="shore")
    assert not any(model.objects.exists() for model in (Call, Place, Worker))
    command("import_study", tmp_path / "study.zip")
    assert (before["crowd"]["workers"], before["crowd"]["left_out"]) == (3, 1)
    assert "1 further worker" in before["methods"]
    assert [report()[key] for key in ("crowd", "methods")] == [before["crowd"], before["methods"]]


@pytest.mark.parametrize("button", ["Erase the id", "Erase the id and the grades"])
def test_erasing_leaves_no_trace_of_the_id(study, admin, button):
    settle(admin, "p5")
    person, rulings = finished(call_of(study, checks=2), ID), GradeChange.objects.count() - 8
    missing = study_progress(study).grades_left
    path = f"/studies/shore/crowd/workers/{person.worker.member.handle}/"
    assert "id has been erased" in Browser(admin).form(path, button).send().text
    tables = str([list(model.objects.values()) for model in apps.get_models()]).lower()
    assert ID.lower() not in tables and person.key.lower() not in tables
    assert person.own_page(follow=False).status_code != 200
    lost = 8 if "grades" in button else 0
    assert Judgment.objects.count() == GradeChange.objects.count() - rulings == 8 - lost
    assert study_progress(study).grades_left == missing + lost


@pytest.mark.parametrize(
    "odd", ["<b>x</b>", '=HYPERLINK("x")', "a,b", "o'k; --", "東京 1", "a&b=c"]
)
def test_an_id_stays_text(call, admin, odd):
    person = finished(call, odd)
    client, handle = signed_in(admin), person.worker.member.handle
    pages = [client.get(f"/studies/shore/crowd/workers/{end}").text for end in ("", f"{handle}/")]
    person.get(link_of(call))
    assert not any("<b>x" in text for text in [*pages, *person.sent])
    assert "</textarea>" not in pages[0]
    [row] = csv.DictReader(io.StringIO(command("export", "shore", "workers", "-o", "-")[0]))
    assert row["worker_id"] == ("'" + odd if odd[0] == "=" else odd)
    assert Script(admin).all("workers/")[0]["worker_id"] == odd


def test_only_the_link_s_own_page_has_the_id_in_its_address_and_it_sends_no_referer(call):
    person = Person(call, ID)
    assert person.open()["Referrer-Policy"] in ("no-referrer", "strict-origin")
    assert "no-store" in person.page["Cache-Control"]
    person.join().judge()
    assert ID not in "".join(person.sent[4:]) + person.own_page().text


@pytest.mark.slow
def test_the_server_s_log_has_no_id(transactional_db, themed, tmp_path):
    call = call_of(themed())
    with Server.on_test_database(tmp_path) as server:
        link = server.start().url + link_of(call, ID)
        worker = CrowdWorker(link, "shore")
        worker.cookies = {}
        path = link.removeprefix(server.url)
        assert worker.request("POST", path, f"id={ID}")[0] == 403
        assert worker.request("GET", f"/join/wrong/?{urlsplit(link).query}")[0] == 404
        assert worker.request("GET", path.replace("/?", "?"))[0] == 308
        server.stop()
        assert "/join/" in server.log and ID not in server.log and call.token not in server.log
