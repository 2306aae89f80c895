"""Every bulk job goes in short transactions, and is all or nothing to readers and after a crash.

Here each step has one photo, and each transaction one step.
"""

from contextlib import contextmanager
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import F

from judging.assessing import assignments, desk
from judging.assessing.assignments import claim_photo
from judging.db import changes
from judging.jobs.worker import tidy_up
from judging.models import Adjudication, GradeChange, Judgment, Photo, Ranking, Step, Study
from judging.people.members import update_member
from judging.people.options import MemberChange
from judging.photos.removal import remove_photos
from judging.quality.importing import import_judgments
from judging.queue import workload
from judging.queue.reuse import study_data
from judging.runs.importing import remove_run
from judging.runs.pool import build_pool
from judging.studies.deletion import delete_study
from judging.studies.editing import update_study
from scoring.core.grades import Grade
from scoring.core.records import JudgmentRecord, PhotoRecord, Reading
from scoring.errors import InputError
from tests.cast import add_photos, add_runs, command, grade, join, picture, signed_in

KEYS = [f"p{n}" for n in range(1, 13)]
TAGS = ["sea", "sun", "car", "new york", "dog"]


class Crash(BaseException):
    pass


@pytest.fixture
def study(make_study, monkeypatch):
    study = make_study(photos=len(KEYS))
    monkeypatch.setattr(changes, "TURN_SECONDS", 0)
    monkeypatch.setattr(changes, "STALLED_SECONDS", 0)
    monkeypatch.setattr(changes, "time", SimpleNamespace(**vars(changes.time)))
    changes.time.sleep = lambda seconds: None
    monkeypatch.setattr(workload, "BATCH", 1)
    monkeypatch.setattr("judging.runs.importing._RANKINGS_PER_STEP", 1)
    return study


@contextmanager
def crashing_halfway():
    """The process dies after the change's first transactions."""
    turns, real = [], changes.in_turns

    def in_turns():
        turns.append(None)
        if len(turns) > 2:
            raise Crash
        return real()

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Crash):
        patch.setattr(changes, "in_turns", in_turns)
        yield
    assert Study.objects.filter(steps_left__gt=0).exists()


def import_grades(study, name="earlier", tags=TAGS, **options):
    records = [JudgmentRecord(key, tag, Grade.GOOD, 1, name) for key in KEYS for tag in tags]
    return import_judgments(study=study, judgments=Reading(records), source="a.csv", **options)


def leave_out(study):
    update_member(member=study.members.get(name="earlier"), change=MemberChange(excluded=True))


def column(name):
    return lambda study: sorted(study.pools.values_list(name, flat=True))


def rankings(study):
    return sorted(Ranking.objects.values_list("run__system", "tags"))


#: What comes first, the job, what to look at afterwards, and what must be there.
JOBS = {
    "judgments": (None, import_grades, column("complete"), [5] * 12),
    "photos": (
        None,
        lambda study: add_photos(study, *(PhotoRecord(f"q{n}") for n in range(12))),
        lambda study: study.photos.count(),
        24,
    ),
    "runs": (
        None,
        lambda study: add_runs(study, {"alpha": ["x"], "beta": {"p1": ["y"]}}, replace=True),
        rankings,
        [("alpha", ["x"])] * 12 + [("beta", ["y"])],
    ),
    "pool": (
        lambda study: add_runs(study, {"gamma": ["x"]}),
        lambda study: build_pool(study=study),
        column("asked"),
        [6] * 12,
    ),
    "remove a run": (
        None,
        lambda study: remove_run(run=study.runs.get(system="beta")),
        lambda study: (rankings(study), study.runs.count()),
        ([("alpha", ["sea", "sun", "car"])] * 12, 1),
    ),
    "remove photos": (
        None,
        lambda study: remove_photos(study=study, photos=Photo.objects.exclude(key="p1")),
        lambda study: [study.photos.count(), *study.runs.values_list("photo_count", flat=True)],
        [1, 1, 1],
    ),
    "overlap": (
        None,
        lambda study: update_study(study=study, overlap=2, overlap_share=50),
        column("votes_missing"),
        [5] * 6 + [10] * 6,
    ),
    "depth": (None, lambda study: update_study(study=study, depth=1), column("asked"), []),
    "leave out": (import_grades, leave_out, column("votes_missing"), [5] * 12),
    "delete": (
        import_grades,
        lambda study: delete_study(study=study, typed_name="shore"),
        lambda study: [model.objects.count() for model in (Study, Photo, GradeChange)],
        [0, 0, 0],
    ),
}


@pytest.mark.parametrize("name", JOBS)
def test_a_job_that_crashes_halfway_is_completed(study, name):
    first, job, look, expected = JOBS[name]
    if first:
        first(study)
    with crashing_halfway():
        job(study)
    assert look(study) != expected
    tidy_up()
    assert look(study) == expected
    assert not Step.objects.exists()
    connection.check_constraints()


READERS = {
    "report": lambda client, folder: len(study_data(Study.objects.get()).grades.pairs),
    "list": lambda client, folder: client.get("/api/v1/studies/shore/judgments/").json()["count"],
    "backup": lambda client, folder: 60 if "60 judg" in command("backup", folder / "b")[0] else 0,
}


@pytest.mark.parametrize("name", READERS)
def test_a_reader_never_sees_half(study, admin, tmp_path, name):
    with crashing_halfway():
        import_grades(study)
    assert 0 < Judgment.objects.count() < 60
    assert READERS[name](signed_in(admin), tmp_path) == 60


def test_a_change_that_begins_during_an_answer_is_waited_for(study, admin, monkeypatch):
    from judging.quality import judgments_api

    def paged(*arguments):
        monkeypatch.setattr(judgments_api, "paged", real)
        with crashing_halfway():
            import_grades(study)
        return real(*arguments)

    real = judgments_api.paged
    monkeypatch.setattr(judgments_api, "paged", paged)
    assert signed_in(admin).get("/api/v1/studies/shore/judgments/").json()["count"] == 60


def test_an_outsider_is_not_kept_waiting(study, outsider):
    with crashing_halfway():
        import_grades(study)
    assert signed_in(outsider).get("/studies/shore/").status_code == 404
    assert Step.objects.exists()


def test_judging_goes_on_and_its_grades_stand(study):
    person = join(study, "earlier")
    study.pools.filter(photo__key="p12").update(position=-1)
    with crashing_halfway():
        import_grades(study)
    client = signed_in(person)
    offer = client.post("/api/v1/studies/shore/judging/next/", {}, "application/json").json()
    assert offer["status"] == "judging"
    assert grade(person.assignments.get(), "not_good") == [None] * 5
    assert Step.objects.exists()
    tidy_up()
    kept = Judgment.objects.filter(grade="not_good", imported=False)
    assert (kept.count(), Judgment.objects.count(), Adjudication.objects.count()) == (5, 60, 0)


def test_a_change_that_is_not_decided_leaves_nothing(study):
    def outdate(stage, done, total):
        if stage == "Storing judgments":
            Study.objects.update(revision=F("revision") + 1)

    with pytest.raises(InputError, match="changed the study meanwhile"):
        import_grades(study, progress=outdate)
    assert (Judgment.objects.count(), Step.objects.count(), study.members.count()) == (0, 0, 0)


def test_what_a_crash_left_undecided_goes_after_a_day(study):
    Step.objects.create(change="lost", action="os.abort", arguments=[])
    tidy_up()
    assert Step.objects.update(created_at=F("created_at") - timedelta(days=1)) == 1
    tidy_up()
    assert not Step.objects.exists()


def test_an_interrupted_import_keeps_the_images_of_its_last_steps(study, tmp_path):
    paths = [picture(tmp_path / f"{n}.png", (n, 0, 0)) for n in range(6)]
    with crashing_halfway():
        add_photos(study, *(PhotoRecord(path.stem, image_path=path) for path in paths))
    tidy_up()
    assert [default_storage.exists(photo.image) for photo in study.photos.all()] == [True] * 18


def test_a_study_is_gone_from_the_first_step_of_its_deletion(study, admin, make_study):
    client = signed_in(admin)
    with crashing_halfway():
        delete_study(study=study, typed_name="shore")
    assert client.get("/api/v1/studies/shore/").status_code == 401
    assert make_study("shore", photos=0).pk != study.pk


def test_nobody_gets_a_pool_that_new_rules_have_voided(study, assessor):
    with crashing_halfway():
        update_study(study=study, normalize="hashtag")
    assert study.pools.exists()
    assert desk.offer(assessor, claim_photo(member=assessor))["status"] == "not_ready"


def test_a_claim_corrects_only_so_much_of_the_queue(study, assessor, monkeypatch):
    monkeypatch.setattr(assignments, "MAX_CORRECTIONS", 3)
    import_grades(study)
    study.pools.update(wanted=True, stale=True)
    assert desk.offer(assessor, claim_photo(member=assessor))["status"] == "not_ready"
    assert study.pools.filter(wanted=True).count() == 9
