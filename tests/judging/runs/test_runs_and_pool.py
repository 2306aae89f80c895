"""Importing runs and pooling them, through the services and the commands."""

import json

import pytest

from judging.db import bulk
from judging.models import Judgment, Photo, Ranking, Study
from judging.queue.reuse import study_data
from judging.runs.importing import remove_run
from judging.runs.pool import build_pool
from judging.studies.editing import update_study
from scoring.core.records import PhotoRecord
from scoring.errors import InputError
from tests.cast import RUNS, add_photos, add_runs, command, judge_all, pool_of

pytestmark = pytest.mark.django_db


def pooled_counts(*arguments):
    data = json.loads(command("pool", *arguments, "--format", "json")[0])
    return [data[name] for name in ("photos", "pooled", "added", "judged")]


def test_flickr_cars_pools_to_682_and_every_step_can_be_repeated(reference):
    command("create_study", "cars")
    for added in (682, 0):
        command("import_photos", "cars", reference / "flickr-cars")
        command("import_runs", "cars", *(reference / "flickr-cars-runs").iterdir())
        assert pooled_counts("cars", "--dry-run") == pooled_counts("cars") == [47, 682, added, 0]
    assert (Photo.objects.count(), Ranking.objects.count()) == (48, 4 * 47)


@pytest.mark.slow
def test_robust03_through_a_study_gives_its_known_pools_and_scores(reference, tmp_path):
    folder = reference / "robust03"
    topics = sorted(
        {line.split()[0] for line in (folder / "robust03_qrels.txt").read_text().splitlines()}
    )
    (tmp_path / "topics.csv").write_text("photo_id\n" + "\n".join(topics))
    command("create_study", "trec")
    command("import_photos", "trec", tmp_path / "topics.csv")
    early = [folder / "runs/input.aplrob03a.gz", folder / "runs/input.UIUC03Rd1.gz"]
    command("import_runs", "trec", *early)
    assert pooled_counts("trec") == [100, 1636, 1636, 0]
    command("import_judgments", "trec", folder / "robust03_qrels.txt")
    command("import_runs", "trec", *(set((folder / "runs").iterdir()) - set(early)))
    assert pooled_counts("trec") == [100, 6107, 6107 - 1636, 6107 - 243]

    report = json.loads(command("report", "trec", "--unjudged", "not-good", "--format", "json")[0])
    for row in (folder / "expected-trec_eval.tsv").read_text().splitlines()[1:]:
        name, _, *expected = row.split("\t")
        scores = report["systems"][name.removeprefix("input.").removesuffix(".gz")]
        expected = [float(expected[i]) for i in (4, 0, 1, 2)]
        assert [scores[m] for m in ("MRR", "S@1", "S@5", "P@5")] == pytest.approx(
            expected, abs=5.1e-5
        )
    assert json.loads(command("report", "trec", "--format", "json")[0])["photos"] == 59


def test_runs_are_stored_all_or_none(make_study, monkeypatch):
    study = make_study(runs=None)
    with pytest.raises(InputError, match=r'share no photo.*"q1".*"p1"'):
        add_runs(study, {"fine": ["sea"], "other": {"q1": ["sea"]}})

    calls = []

    def fail_second(*arguments):
        calls.append(arguments)
        return bulk.insert(*arguments) if len(calls) == 1 else 1 / 0

    monkeypatch.setattr("judging.runs.importing.insert", fail_second)
    with pytest.raises(ZeroDivisionError):
        add_runs(study, RUNS)
    assert (study.runs.count(), Ranking.objects.count()) == (0, 0)


def test_the_same_run_again_covers_photos_added_since(study):
    rankings = {key: ["sea"] for key in ("p1", "p2", "p3", "p4")}
    assert "left out 1 photo" in add_runs(study, {"gamma": rankings}).warnings[0]
    build_pool(study=study)
    add_photos(study, PhotoRecord("p4"))
    assert add_runs(study, {"gamma": rankings}).data["systems"] == {
        "gamma": {"photos": 4, "status": "updated"}
    }
    assert study.pool_outdated


def test_replacing_or_removing_a_run_keeps_every_judgment_and_asks_only_for_new_tags(
    study, assessor
):
    judge_all(assessor)
    with pytest.raises(InputError, match="--replace"):
        add_runs(study, {"beta": ["sun", "boat"]})
    add_runs(study, {"beta": ["sun", "boat"]}, replace=True)
    assert [run.system for run in study_data(study).runs if run.pooled] == ["alpha"]
    assert build_pool(study=study).data["added"] == 3
    assert [assignment.tags for assignment in judge_all(assessor)] == [["boat"]] * 3

    remove_run(run=study.runs.get(system="alpha"))
    build_pool(study=study)
    assert pool_of(study) == ["boat", "sun"]
    data = study_data(study)
    assert set(data.pairs.texts(data.pairs.of(0, data.tally.judged))) == {
        "sea",
        "sun",
        "car",
        "new york",
        "dog",
        "boat",
    }
    assert Judgment.objects.count() == 18


def test_the_cost_counts_unique_tags_and_repeats_of_own_tags(make_study):
    study = make_study(runs={"a": ["beach", "sea", "sun"], "b": ["sea", "dog"]}, pooled=False)
    cost = build_pool(study=study, dry_run=True).data
    assert (cost["to_judge"], cost["own_tags"], study.pools.count()) == (12, 3, 0)
    assert cost["systems"] == {
        "a": {"tags": 9, "unique": 6, "own_tags": 3},
        "b": {"tags": 6, "unique": 3, "own_tags": 0},
    }


def test_normalising_and_dropping_own_tags_come_before_the_depth_cut(make_study):
    runs = {"a": ["#Beach", "#Sea", "sea", "sun"]}
    study = make_study(runs=runs, depth=2, normalize="hashtag", own_tags="drop")
    assert pool_of(study) == ["sea"]
    data = study_data(study)
    assert data.pairs.texts(data.runs[0].rankings.of(0)) == ["sea", "sea"]
    assert "--normalize hashtag" in build_pool(study=make_study("plain", runs=runs)).warnings[0]


def test_work_prepared_before_another_change_is_not_stored(make_study):
    study = make_study(pooled=False)

    def meddle(stage, done, total):
        update_study(study=Study.objects.get(pk=study.pk), depth=1)

    with pytest.raises(InputError, match="changed the study meanwhile"):
        build_pool(study=study, progress=meddle)
    assert study.pools.count() == 0
