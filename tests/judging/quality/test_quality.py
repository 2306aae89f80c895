"""Imported grades, adjudication, leaving people out, history and the dashboard's figures."""

import csv
from datetime import timedelta

import numpy as np
import pytest
from django.urls import reverse
from django.utils import timezone

from judging.assessing.assignments import claim_photo
from judging.models import Adjudication, GradeChange, Judgment
from judging.people.members import update_member
from judging.people.options import MemberChange
from judging.people.topics import topic_gaps
from judging.quality import dashboard
from judging.quality.adjudication import adjudicate, disputed_photos, disputes_of, grade_history
from judging.queue.progress import StudyProgress, study_progress, topic_progress
from judging.queue.reuse import study_data
from judging.runs.pool import build_pool
from judging.studies.steps import study_steps
from scoring.core.grades import Grade
from scoring.core.tally import OUTCOMES
from scoring.errors import InputError
from tests.cast import RUNS, add_runs, command, grade, join, judge_all, signed_in

pytestmark = pytest.mark.django_db


@pytest.fixture
def imported(tmp_path):
    def run(study, text, *options):
        (tmp_path / "grades.csv").write_text(text, encoding="utf-8")
        return command("import_judgments", study.slug, tmp_path / "grades.csv", *options)

    return run


@pytest.fixture
def tied(make_study):
    """Overlap 2, fully judged, with `car` disputed on every photo."""
    study = make_study(overlap=2)
    judge_all(join(study, "a"), lambda photo, tag: "very_good")
    judge_all(join(study, "b"), lambda photo, tag: "not_good" if tag == "car" else "good")
    return study


def outcome(study, tag, photo=0):
    data = study_data(study)
    [pair] = data.pairs.find(np.array([photo]), data.pairs.codes([tag]))
    return None if pair < 0 else OUTCOMES[data.tally.outcomes[pair]]


def test_imported_votes_are_marked_fill_slots_and_wait_for_their_tags_to_be_pooled(
    study, assessor, imported
):
    text = "photo_id,tag,grade,assessor\np1,sea,Very Good,x\np1,boat,good,x\n"
    imported(study, text)
    assert "0 new, 0 changed, 2 unchanged" in imported(study, text)[0]
    assert [(j.imported, j.member.account) for j in Judgment.objects.all()] == [(True, None)] * 2
    assert GradeChange.objects.count() == 2
    assert (outcome(study, "sea"), outcome(study, "boat")) == ("very_good", None)
    assert {a.photo.key: len(a.tags) for a in judge_all(assessor)} == {"p1": 4, "p2": 5, "p3": 5}

    add_runs(study, {"late": {"p1": ["boat"]}})
    build_pool(study=study)
    assert (outcome(study, "boat"), claim_photo(member=assessor)) == ("good", None)


def test_an_import_updates_imports_but_never_a_grade_given_here(study, assessor, imported):
    judge_all(assessor)
    imported(study, "photo_id,tag,grade\np1,sea,good\n", "--assessor", "x")
    _, warnings = imported(
        study, "photo_id,tag,grade,assessor\np1,sea,not good,assessor-1\np1,sea,not good,x\n"
    )
    votes = Judgment.objects.filter(photo__key="p1", tag="sea")
    assert dict(votes.values_list("member__name", "grade")) == {
        "assessor-1": "good",
        "x": "not_good",
    }
    assert "Kept 1 grade given in this study" in warnings
    assert "changes 1 grade imported earlier" in warnings


def test_a_second_file_without_a_name_does_not_overwrite_the_first_unasked(study, imported):
    imported(study, "p1 0 sea 1\n")
    with pytest.raises(InputError, match=r"(?s)--assessor.*--replace"):
        imported(study, "p1 0 sea 0\np1 0 sun 1\n")
    assert list(Judgment.objects.values_list("tag", "grade")) == [("sea", "good")]
    imported(study, "p1 0 sea 0\n", "--replace")
    assert Judgment.objects.get().grade == "not_good"


def test_an_import_carries_its_flags_to_people_who_are_invited_already(study, assessor, imported):
    judge_all(assessor)
    join(study, "idle")
    rows = "p1,sea,not_good,idle,true,true\np1,boat,good,assessor-1,true,false\n"
    _, warnings = imported(study, "photo_id,tag,grade,assessor,excluded,unblinded\n" + rows)
    assert {m.name: (m.excluded, m.unblinded) for m in study.members.all()} == {
        "idle": (True, True),
        "assessor-1": (False, False),
    }
    assert outcome(study, "sea") == "good"
    assert 'leaves "assessor-1" out of the results, but here their grades count' in warnings
    assert 'become those of "assessor-1", "idle"' in warnings


def test_tags_that_collide_when_normalised_stop_the_whole_import(make_study, imported):
    study = make_study(normalize="hashtag")
    with pytest.raises(InputError, match=r"grades\.csv, line 4.*line 3"):
        imported(study, "photo_id,tag,grade\np2,sea,good\np1,#Sea,good\np1,sea,not good\n")
    assert (Judgment.objects.count(), study.members.count()) == (0, 0)


def test_the_judgments_export_imports_back_without_loss(tied, make_study, tmp_path):
    add_runs(tied, {"odd": ["=1+1", "'quoted", 'a,"b"', "東京", "50%"]})
    build_pool(study=tied)
    boss, careless = join(tied, "boss", "admin"), join(tied, "@careless")
    judge_all(careless, lambda photo, tag: "dont_know")
    judge_all(boss)
    update_member(member=careless, change=MemberChange(excluded=True))
    adjudicate(member=boss, photo=tied.photos.get(key="p1"), tag="car", grade=Grade.GOOD)
    copy = make_study(
        "copy", overlap=2, runs={**RUNS, "odd": ["=1+1", "'quoted", 'a,"b"', "東京", "50%"]}
    )

    def export(study, kind):
        command(
            "export",
            study.slug,
            kind,
            "-o",
            tmp_path / f"{study.slug}-{kind}",
            *["--graded"] * (kind == "qrels"),
        )
        return (tmp_path / f"{study.slug}-{kind}").read_text(encoding="utf-8-sig")

    def rows(study):
        return [
            {**row, "imported": None}
            for row in csv.DictReader(export(study, "judgments").splitlines())
        ]

    original = rows(tied)
    command("import_judgments", "copy", tmp_path / "shore-judgments")
    assert len(original) == 3 * (10 + 10) + 1
    assert rows(copy) == original
    assert export(copy, "qrels") == export(tied, "qrels")


def test_an_adjudication_wins_can_be_withdrawn_and_leaves_a_history(tied):
    boss, photo = join(tied, "boss", "admin"), tied.photos.get(key="p1")
    [dispute] = disputes_of([photo])["p1"]
    votes = [(vote.assessor, vote.grade) for vote in dispute.votes]
    assert (dispute.tag, votes) == ("car", [("a", "very_good"), ("b", "not_good")])
    for value in (Grade.NOT_GOOD, Grade.VERY_GOOD, Grade.VERY_GOOD):
        adjudicate(member=boss, photo=photo, tag="car", grade=value)
    assert (outcome(tied, "car"), disputed_photos(tied).count()) == ("very_good", 2)

    adjudicate(member=boss, photo=photo, tag="car", grade=None)
    assert (outcome(tied, "car"), disputed_photos(tied).count()) == ("disputed", 3)
    assert [c.grade for c in grade_history(tied).filter(member=boss)] == [
        "",
        "very_good",
        "not_good",
    ]
    with pytest.raises(InputError, match="not in the pool"):
        adjudicate(member=boss, photo=photo, tag="boat", grade=Grade.GOOD)


def test_the_adjudication_page_names_no_system_and_cannot_reach_another_study(tied, make_study):
    client, url = signed_in(join(tied, "boss", "admin")), reverse("adjudication", args=[tied.slug])
    page = client.get(url).text
    assert "car" in page
    assert not [system for system in RUNS if system in page]
    foreign = make_study("other").photos.first()
    assert (
        client.post(
            url, {"photo": foreign.handle, "tag": b"car".hex(), "grade": "good"}
        ).status_code
        == 404
    )
    assert not Adjudication.objects.exists()


def test_leaving_an_assessor_out_reopens_their_tags_and_loses_nothing(tied):
    b = update_member(member=tied.members.get(name="b"), change=MemberChange(excluded=True))
    assert (outcome(tied, "car"), study_progress(tied).grades_left) == ("very_good", 15)
    assert (study_data(tied).excluded, claim_photo(member=b)) == (["b"], None)
    update_member(member=b, change=MemberChange(excluded=False))
    assert (outcome(tied, "car"), study_progress(tied).grades_left) == ("disputed", 0)
    assert Judgment.objects.count() == 30


def test_the_dashboard_counts_progress_pace_and_each_assessors_work(make_study):
    study = make_study(overlap=2)
    a, b = join(study, "a"), join(study, "b", topics=["city"])
    judge_all(a, lambda photo, tag: "dont_know" if tag == "dog" else "good")
    grade(claim_photo(member=b), "not_good")
    Judgment.objects.update(judged_at=timezone.now() - timedelta(minutes=30))
    Judgment.objects.filter(member=b).exclude(tag="sea").update(milliseconds=4000)

    assert study_progress(study) == StudyProgress(3, 1, 15, 15, 5, 4, 10)
    assert {t: p.grades_left for t, p in topic_progress(study).items()} == {
        "city": 0,
        "coast": 10,
    }
    assert topic_gaps(study) == {"coast": 1}
    pace = dashboard.current_pace(study, 10)
    assert pace.grades_per_hour == pytest.approx(40, rel=0.05)
    assert pace.time_left / timedelta(minutes=1) == pytest.approx(15, rel=0.05)
    work = [(w.photos, w.mix, w.median_seconds) for w in dashboard.assessor_work([a, b])]
    assert work == [(3, [0, 0.8, 0, 0.2], 1.5), (1, [0, 0, 1, 0], 4.0)]


def test_the_dashboard_says_why_there_is_no_agreement_figure(make_study):
    for slug, overlap in (("single", 1), ("uniform", 2)):
        study = make_study(slug, overlap=overlap)
        judge_all(join(study, "a"))
        judge_all(join(study, "b"))
        page = signed_in(join(study, "boss", "admin")).get(reverse("dashboard", args=[slug])).text
        assert dashboard.agreement(study).note in page.replace("&#x27;", "'")
        assert dashboard.agreement(study).note
        assert ">nan" not in page.lower()


def test_the_next_step_follows_the_study(make_study, tied):
    def step(study):
        study.refresh_from_db()
        return next(s.page for s in study_steps(study, study_progress(study)) if not s.done)

    assert step(make_study("a", photos=0)) == "photos"
    assert step(make_study("b", runs=None)) == "runs"
    assert step(make_study("c", pooled=False)) == "pool"
    study = make_study("d")
    assert step(study) == "people"
    coastal = join(study, "coastal", topics=["coast"])
    assert step(study) == "people"
    urban = join(study, "urban", topics=["city"])
    assert step(study) == "dashboard"
    judge_all(coastal), judge_all(urban)
    assert step(study) == "report"
    add_runs(study, {"late": ["boat"]})
    assert step(study) == "pool"
    assert step(tied) == "adjudication"
