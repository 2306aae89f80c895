"""What is kept between visits is never stale, is bounded, and holds up nobody."""

import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest import mock

import pytest
from django.db import connection
from django.db.models import F
from django.urls import reverse

from judging.assessing.assignments import claim_photo
from judging.backups.restoring import restore
from judging.backups.saving import back_up
from judging.db.transactions import reading, writing
from judging.models import GradeChange, Study
from judging.queue import reuse, shelf, snapshot
from judging.queue.reuse import reused, study_data
from judging.queue.votes import counted_votes
from judging.results import downloads
from judging.results.options import ReportOptions
from judging.results.reports import build_report
from judging.studies.deletion import delete_study
from scoring.core.tally import OUTCOMES
from tests.cast import command, grade, judge_all, signed_in
from tests.judging.results import changes
from tests.servers import MANAGE, Server

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def _own_folders(settings, tmp_path, monkeypatch):
    settings.DATA_DIR, settings.TEMP_DIR = tmp_path, tmp_path / "other" / "data" / "tmp"
    settings.TEMP_DIR.mkdir(parents=True)
    monkeypatch.setattr(reuse, "_kept", {})


@pytest.fixture
def full_reads(monkeypatch):
    monkeypatch.setattr(reuse, "read_study", counter := mock.Mock(wraps=snapshot.read_study))
    return counter


@contextmanager
def second_process(folder):
    """Yields a function that has it make a change, or none, and gives what it then shows."""
    env = Server.on_test_database(folder / "other").env
    line = [sys.executable, MANAGE, "shell", "--no-imports", "-c"]
    line.append("from tests.judging.results.changes import serve; serve()")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(line, env=env, text=True, **pipes) as process:

        def ask(*order):
            print(json.dumps(order), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield ask


def afresh():
    with mock.patch.object(reuse, "_kept", {}), mock.patch.object(reuse, "shelf") as empty:
        empty.get.return_value = None
        return changes.shown()


def assert_resolved_as_by_the_queue(study):
    data = study_data(study)
    for key, votes in counted_votes(study.photos.all()):
        judged = data.pairs.of(data.photos.ids.index(key), data.tally.judged)
        outcomes = [OUTCOMES[code] for code in data.tally.outcomes[judged]]
        assert dict(zip(data.pairs.texts(judged), outcomes, strict=True)) == votes.outcomes()


@pytest.mark.slow
def test_after_any_change_both_processes_show_what_a_fresh_computation_does(tmp_path, monkeypatch):
    monkeypatch.setattr(reuse, "WORTH_SHELVING", 1)
    rng, backup = random.Random(0), str(tmp_path / "backup.zip")
    names = [each.__name__ for each in changes.CHANGES]
    plan = [*names, *names, *["grade", "revise", "withdraw"] * 2]
    rng.shuffle(plan)
    plan[5:5] = ["back_up", "settle", "restore", "import_run", "restore"]
    changes.begin(rng)
    with second_process(tmp_path) as ask:
        before, effective = afresh(), set()
        for name in plan:
            make = rng.choice([ask, changes.change])
            make(name, rng.random(), backup)
            now = afresh()
            assert changes.shown() == now, name
            assert ask() == now, name
            assert_resolved_as_by_the_queue(Study.objects.get())
            if now != before:
                effective.add(name)
            before = now
    assert effective >= {*names, "restore"} - {"replace_member"}


def test_other_grades_under_the_same_numbers_after_a_restore(study, assessor, tmp_path):
    assignment = claim_photo(member=assessor)
    back_up(path=tmp_path / "backup.zip")
    grade(assignment, "good")
    assert study_data(study).tally.good.sum() == 5
    last = GradeChange.objects.latest("pk")
    restore(path=tmp_path / "backup.zip", replace=True)
    grade(assignment, "not_good")
    # SQLite never gives a number twice, unless its file is put back too.
    GradeChange.objects.update(id=F("id") + last.pk - GradeChange.objects.latest("pk").pk)
    assert study_data(study).tally.good.sum() == 0


def test_a_grade_reads_only_its_photo_again_and_a_claim_nothing(study, assessor, full_reads):
    first = build_report(study, ReportOptions())
    assignment = claim_photo(member=assessor)
    assert build_report(study, ReportOptions()) is first
    grade(assignment, "good")
    assert (first.photos, build_report(study, ReportOptions()).photos) == (0, 1)
    assert full_reads.call_count == 1


def test_what_is_read_inside_a_write_that_fails_is_not_kept(study):
    study_data(study)
    with pytest.raises(ZeroDivisionError), writing(study):
        study.photos.update(topic="moon")
        assert study_data(study).photos.topics.names == ["moon"]
        raise ZeroDivisionError
    assert study_data(study).photos.topics.names == ["city", "coast"]


def in_a_thread(action):
    def run():
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as threads:
        return threads.submit(run).result(30)


def test_a_reading_keeps_its_moment_though_others_have_seen_later_grades(study, assessor):
    assignment = claim_photo(member=assessor)
    with reading():
        assert not study_data(study).tally.judged.any()
        in_a_thread(lambda: grade(assignment, "good"))
        assert in_a_thread(lambda: study_data(study)).tally.judged.any()
        assert not study_data(study).tally.judged.any()
    assert study_data(study).tally.judged.any()


def test_a_save_goes_through_while_the_study_is_read(study, assessor, monkeypatch):
    assignment = claim_photo(member=assessor)

    def interrupted(study):
        assert in_a_thread(lambda: grade(assignment, "good")) == [None] * 5
        return snapshot.read_study(study)

    monkeypatch.setattr(reuse, "read_study", interrupted)
    assert [build_report(study, ReportOptions()).photos for _ in range(2)] == [0, 1]


def test_a_slow_result_holds_up_no_other(study):
    def slow(data):
        return in_a_thread(lambda: reused(study, "quick", lambda data: data.name))

    assert reused(study, "slow", slow) == "shore"


def test_only_so_much_is_kept(make_study, monkeypatch, full_reads):
    studies = [make_study(slug) for slug in ("one", "two", "three")]
    # Each has 15 pooled tags.
    monkeypatch.setattr(reuse, "MAX_SIZE", 30)
    for number in (0, 1, 0, 2, 0, 1):
        study_data(studies[number])
    assert [call.args[0].slug for call in full_reads.mock_calls] == ["one", "two", "three", "two"]

    compute = mock.Mock()
    for key in [*range(reuse.MAX_RESULTS + 1), reuse.MAX_RESULTS, 0]:
        reused(studies[0], key, compute)
    assert compute.call_count == reuse.MAX_RESULTS + 2


def test_the_shelf_serves_a_new_process_unless_it_is_damaged(
    study, assessor, settings, monkeypatch, full_reads
):
    def in_a_new_process():
        reuse._kept.clear()
        return int(study_data(study).tally.good.sum()), full_reads.call_count

    monkeypatch.setattr(reuse, "WORTH_SHELVING", 3)
    assert in_a_new_process() == (0, 1)
    grade(claim_photo(member=assessor), "good")
    assert in_a_new_process() == (5, 1)
    [file] = settings.TEMP_DIR.iterdir()
    damages = [lambda data: data[:-50], lambda data: data.replace(b"new york", b"new yolk")]
    for reads, damage in enumerate(damages, 2):
        file.write_bytes(damage(file.read_bytes()))
        assert in_a_new_process() == (5, reads)
    monkeypatch.setattr(shelf, "_code", lambda: "of another release")
    assert in_a_new_process() == (5, 4)
    delete_study(study=study, typed_name="shore")
    assert not list(settings.TEMP_DIR.iterdir())


@pytest.mark.parametrize("kind", ["judgments", "qrels"])
def test_a_large_download_is_streamed_whole(study, assessor, researcher, monkeypatch, kind):
    judge_all(assessor)
    monkeypatch.setattr(downloads, "IN_MEMORY", 100)
    response = signed_in(researcher).get(reverse("export_file", args=["shore", kind]))
    expected = command("export", "shore", kind, "-o", "-")[0].encode()
    assert response.streaming
    assert (response.getvalue(), int(response["Content-Length"])) == (expected, len(expected))
    assert response["Content-Disposition"].startswith('attachment; filename="shore-')
