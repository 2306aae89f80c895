"""The queue, disputes, tuning, reports and exports agree on which votes count and what is asked."""

import csv
import json

import pytest
from django.urls import reverse

import scoring
from judging.assessing.assignments import claim_photo
from judging.quality.adjudication import disputed_photos, disputes_of
from judging.quality.importing import import_judgments
from judging.queue.progress import study_progress
from judging.runs.importing import remove_run
from judging.runs.pool import build_pool
from scoring.core.grades import Grade
from scoring.core.records import JudgmentRecord, Reading
from tests.cast import add_runs, command, grade, join, judge_all, signed_in

pytestmark = pytest.mark.django_db


def bring_in(study, *tags, **fields):
    records = [JudgmentRecord("p1", tag, Grade.GOOD, **fields) for tag in tags]
    import_judgments(study=study, judgments=Reading(records), source="grades")


def exported(study, kind):
    return command("export", study.slug, kind, "-o", "-")[0]


@pytest.mark.parametrize(
    ("tag", "against"), [("never pooled", "hidden tags"), ("sea", "judgments")]
)
def test_the_tune_page_says_what_tuning_will_score_against(study, admin, tag, against):
    study.photos.update(split="train", tags=["beach", "sea", "sun"])
    bring_in(study, tag)
    page = signed_in(admin).get(reverse("tune", args=["shore"])).text
    tuned = json.loads(command("tune", "shore", "--strategy", "vote", "--format", "json")[0])
    assert tuned["against"] == against
    assert ("scored against the grades" in page) == (against == "judgments")


def test_exported_judgments_and_qrels_give_the_same_scores(make_study, tmp_path):
    study = make_study(photos=1)
    bring_in(study, "sea", "never pooled")
    bring_in(study, "dog", assessor="left-out", excluded=True)
    for kind in ("judgments", "qrels"):
        (tmp_path / kind).write_text(exported(study, kind), encoding="utf-8")
        gold = scoring.read_gold(tmp_path / kind)
        assert dict(gold) == {"p1": {"sea"}}, kind
    assert "never pooled" in exported(study, "judgments")


def test_a_grade_counts_once_its_tag_is_pooled(make_study, tmp_path):
    study = make_study(photos=1)
    bring_in(study, "boat")
    (tmp_path / "early.csv").write_text(exported(study, "judgments"), encoding="utf-8")
    with pytest.raises(scoring.InputError, match="no grade counts"):
        scoring.read_gold(tmp_path / "early.csv")
    add_runs(study, {"late": ["boat"]})
    assert build_pool(study=study).data["judged"] == study_progress(study).judged == 1
    assert exported(study, "qrels") == "p1 0 boat 1\n"


def test_with_economy_and_overlap_everything_asks_for_the_same_tags(make_study):
    study = make_study(photos=1, runs={"only": list("abcdefg")}, economy=True, overlap=2)

    def views():
        progress = study_progress(study)
        pool = csv.DictReader(exported(study, "pool").splitlines())
        report = json.loads(command("report", "shore", "--format", "json")[0])
        asked = sum(row["asked"] == "true" for row in pool)
        return progress.judged, progress.tags, asked, report["judged_photos"], report["provisional"]

    first, second = join(study, "assessor-1"), join(study, "assessor-2")
    grade(claim_photo(member=first), "not_good")
    assert views() == (5, 5, 5, 1, True)
    grade(claim_photo(member=second), "not_good")
    assert views() == (5, 7, 7, 0, True)
    judge_all(first)
    judge_all(second)
    assert views() == (7, 7, 7, 1, False)


def test_a_tie_stays_an_open_dispute_for_as_long_as_it_is_in_the_qrels(make_study):
    study = make_study(photos=1, overlap=2)
    judge_all(join(study, "assessor-1"))
    judge_all(join(study, "assessor-2"), lambda _, tag: "not_good" if tag == "dog" else "good")
    remove_run(run=study.runs.get(system="beta"))
    build_pool(study=study)
    assert "p1 0 dog 0" in exported(study, "qrels")
    assert study_progress(study).disputed == 1
    assert [d.tag for d in disputes_of(list(disputed_photos(study)))["p1"]] == ["dog"]
