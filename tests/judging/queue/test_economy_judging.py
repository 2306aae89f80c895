"""Asking only for the tags that can change MRR, S@1, S@5 or P@5."""

import csv

import pytest

from judging.assessing import desk
from judging.assessing.assignments import claim_photo
from judging.models import Judgment
from judging.photos.importing import import_photos
from judging.quality.adjudication import adjudicate
from judging.queue.reuse import study_data
from judging.runs.importing import NewRun, import_runs
from judging.runs.pool import build_pool
from judging.studies.editing import create_study
from scoring.core.grades import Grade
from scoring.core.records import PhotoRecord, Reading
from scoring.read.runs import read_runs
from scoring.report.formats.data import as_dict
from scoring.report.study import study_report
from tests.cast import grade, join, judge_all, picture

RUNS = {"letters": list("abcdefg"), "digits": list("1234567")}


def test_one_follow_up_round_asks_for_the_rest_of_lists_without_a_good_tag(make_study):
    a = join(make_study(photos=1, runs=RUNS, economy=True), "a")
    head, rest = judge_all(a, lambda photo, tag: "good" if tag in "c6" else "not_good")
    assert (sorted(head.tags), sorted(rest.tags)) == (list("12345abcde"), list("67"))


def test_a_revised_grade_reopens_the_photo(make_study):
    a = join(make_study(photos=1, runs=RUNS, economy=True), "a")
    [head] = judge_all(a, lambda photo, tag: "good" if tag in "c2" else "not_good")
    assert desk.offer(a, None)["status"] == "done"
    grade(head, {"c": "dont_know"})
    assert sorted(claim_photo(member=a).tags) == ["f", "g"]


def test_an_adjudicated_grade_reopens_the_photo(make_study):
    study = make_study(photos=1, runs=RUNS, economy=True)
    [head] = judge_all(
        a := join(study, "a"), lambda photo, tag: "good" if tag in "c2" else "not_good"
    )
    adjudicate(
        member=join(study, "admin-1", "admin"), photo=head.photo, tag="2", grade=Grade.NOT_GOOD
    )
    assert sorted(claim_photo(member=a).tags) == ["6", "7"]


def test_the_follow_up_waits_for_every_vote_and_a_dispute_counts_as_not_good(make_study):
    study = make_study(photos=1, runs=RUNS, economy=True, overlap=2)
    a, b = join(study, "a"), join(study, "b")
    assert len(judge_all(a, lambda photo, tag: "good" if tag == "2" else "not_good")) == 1
    _, rest = judge_all(b, lambda photo, tag: "good" if tag in "c2" else "not_good")
    assert sorted(rest.tags) == sorted(claim_photo(member=a).tags) == ["f", "g"]


@pytest.mark.slow
def test_robust03_gives_the_full_pools_four_measures_from_fewer_judgments(db, reference, tmp_path):
    folder = reference / "robust03"
    qrels = [line.split() for line in (folder / "robust03_qrels.txt").read_text().splitlines()]
    relevant = {(topic, document) for topic, _, document, label in qrels if int(label) > 0}
    runs = [NewRun(path.name, read_runs(path)[0]) for path in sorted((folder / "runs").iterdir())]
    study, image = create_study(slug="robust", economy=True), picture(tmp_path / "picture.png")
    topics = sorted({topic for topic, *_ in qrels})
    import_photos(
        study=study, photos=Reading([PhotoRecord(topic, image_path=image) for topic in topics])
    )
    import_runs(study=study, runs=runs)
    assert build_pool(study=study).data["pooled"] == 6107

    judge_all(join(study, "replay"), lambda *pair: "good" if pair in relevant else "not_good")

    assert Judgment.objects.count() <= 4250
    report = as_dict(study_report(study_data(study)))
    assert (report["photos"], report["provisional"]) == (100, False)
    columns = {"MRR": "recip_rank_top10", "S@1": "success_1", "S@5": "success_5", "P@5": "P_5"}
    expected = list(
        csv.DictReader((folder / "expected-trec_eval.tsv").read_text().splitlines(), delimiter="\t")
    )
    assert len(expected) == 17
    for row in expected:
        for measure, column in columns.items():
            assert report["systems"][row["run"]][measure] == pytest.approx(
                float(row[column]), abs=5.1e-5
            )
