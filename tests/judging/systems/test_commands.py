import csv
import gzip
import json
import os
import subprocess
import sys
from collections import Counter

import pytest

from judging.jobs.operations import Work
from judging.models import Ranking
from judging.photos.importing import import_photos
from judging.systems.options import RecommendOptions
from judging.systems.recommending import recommend_runs
from scoring.core.records import PhotoRecord, Reading
from scoring.errors import InputError
from scoring.read.photos import read_photos
from tests.cast import command, join, judge_all, picture
from tests.conftest import ROOT
from tests.scoring.systems.test_tuning import study as random_photos

SMALL_GRID = ("--m", "1-3", "--ks", "0,2", "--kd", "0,2", "--kr", "1")


@pytest.fixture
def make_tagged(make_study, tmp_path):
    def make(photos, **settings):
        study = make_study("tagged", photos=0, **settings)
        image = picture(tmp_path / "picture.png")
        for photo in photos:
            photo.image_path = image
        import_photos(study=study, photos=Reading(photos))
        return study

    return make


@pytest.fixture
def tagged(make_tagged):
    return make_tagged(random_photos(4, 24)[0])


def as_json(*arguments):
    return json.loads(command(*arguments, "--format", "json")[0])


def rankings(study, system):
    return dict(
        Ranking.objects.filter(run__study=study, run__system=system).values_list(
            "photo__key", "tags"
        )
    )


def test_recommend_stores_four_runs_and_is_safe_to_repeat(tagged):
    systems = as_json("recommend", "tagged")["systems"]
    assert {name: run["status"] for name, run in systems.items()} == dict.fromkeys(
        ["vote", "sum", "vote+", "sum+"], "new"
    )
    command("pool", "tagged")
    assert {run["status"] for run in as_json("recommend", "tagged")["systems"].values()} == {
        "unchanged"
    }
    assert tagged.runs.filter(pooled=True).count() == 4


def test_other_parameters_need_replace_or_a_prefix(tagged):
    command("recommend", "tagged")
    before = rankings(tagged, "vote+")
    options = (
        "--m",
        2,
        "--kd",
        1.5,
        "--strategy",
        "vote+",
        "--strategy",
        "sum",
        "--once-per-owner",
    )
    with pytest.raises(InputError, match="--replace"):
        command("recommend", "tagged", *options)
    command("recommend", "tagged", *options, "--replace", "--dry-run")
    command("recommend", "tagged", *options, "--prefix", "short-")
    assert rankings(tagged, "vote+") == before != rankings(tagged, "short-vote+")
    command("recommend", "tagged", *options, "--replace")
    assert rankings(tagged, "vote+") == rankings(tagged, "short-vote+")
    assert tagged.runs.get(system="sum").provenance["parameters"] == {"m": 2}
    made = tagged.runs.get(system="vote+").provenance
    assert (made["parameters"], made["once_per_owner"]) == (
        {"m": 2, "ks": 9, "kd": 1.5, "kr": 4, "log_base": 2},
        True,
    )


def test_a_corpus_follows_the_studys_rules_and_never_gives_away_gold_tags(make_tagged, tmp_path):
    study = make_tagged(
        [PhotoRecord("p1", tags=["#Sea"], gold_tags=["secret"])], normalize="hashtag", depth=2
    )
    corpus = tmp_path / "corpus.csv"
    corpus.write_text("photo_id,tags\np1,sea secret\nc1,#sea #Sun zebra\nc2,SEA sun boat\n")
    command(
        "recommend",
        "tagged",
        "--corpus",
        corpus,
        "--strategy",
        "sum",
        "--strategy",
        "most-frequent",
    )
    assert rankings(study, "sum") == rankings(study, "most-frequent") == {"p1": ["sun", "boat"]}
    assert study.runs.get(system="sum").provenance["corpus"] == "corpus.csv (2 tagged photos)"


def test_yfcc_rows_as_a_corpus(make_tagged, reference):
    path = reference / "yfcc/flickrSample.txt"
    rows = [
        line.split("\t")[8].split(",") for line in path.read_text(encoding="utf-8").splitlines()
    ]
    beside = Counter(tag for tags in rows if "mali" in tags for tag in tags if tag != "mali")
    study = make_tagged([PhotoRecord("p1", tags=["mali"])])
    command("recommend", "tagged", "--corpus", path)
    assert rankings(study, "sum")["p1"][0] == min(beside, key=lambda tag: (-beside[tag], tag))
    assert (
        study.runs.get(system="sum").provenance["corpus"] == "flickrSample.txt (87 tagged photos)"
    )


def test_runs_made_from_photos_that_changed_meanwhile_are_not_stored(tagged):
    def meddle(stage, done, total):
        if stage == "Recommending":
            command("sample", "--study", "tagged", "--hold-out", 0.5, "--replace")

    with pytest.raises(InputError, match="changed the study meanwhile"):
        recommend_runs(Work(tagged, RecommendOptions(), [], progress=meddle))
    assert not tagged.runs.exists()


def test_tuning_on_other_counts_than_the_baselines_warns(tagged):
    command("recommend", "tagged", "--once-per-owner")
    assert "once per owner. To compare, use the same." in command("tune", "tagged", *SMALL_GRID)[1]
    assert "To compare" not in command("tune", "tagged", *SMALL_GRID, "--once-per-owner")[1]


def test_tuning_scores_are_the_reports(tagged):
    command("recommend", "tagged", "--m", 2)
    command("pool", "tagged")
    grades = ["very_good", "not_good", "dont_know", "good", "not_good"]
    judge_all(
        join(tagged, "assessor-1"), lambda photo, tag: grades[(int(photo[1:]) + ord(tag)) % 5]
    )
    assert as_json("tune", "tagged", *SMALL_GRID, "--ignore-judgments")["against"] == "hidden tags"
    assert tagged.runs.count() == 4

    tuning = as_json("tune", "tagged", *SMALL_GRID, "--store", "--all-settings")
    assert (tuning["against"], tuning["photos"], len(tuning["settings"])) == ("judgments", 12, 30)
    assert min(setting["judged"] for setting in tuning["settings"]) < 1
    assert tagged.runs.filter(pooled=False, system__startswith="tuned-").count() == 4
    command("pool", "tagged")
    report = as_json("report", "tagged", "--split", "train", "--unjudged", "not-good")
    for name, best in tuning["best"].items():
        assert report["systems"][f"tuned-{name}"] == pytest.approx(best["scores"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["recommend", "nowhere"], "nowhere"),
        (["recommend", "tagged", "--corpus", "missing.csv"], "missing.csv"),
        (["recommend", "tagged", "--strategy", "sum", "--ks", 3], "not a parameter of sum"),
        (["recommend", "tagged", "--m", "0"], "whole number from 1"),
        (["recommend", "tagged", "--m", "nan"], "whole number"),
        (["recommend", "tagged", "--ks", "nan"], "a number from 0"),
        (["recommend", "tagged", "--prefix", "x" * 200], "prefix has 200 characters"),
        (["recommend", "tagged", "--prefix", "x" * 99], "name"),
        (["tune", "tagged", "--m", "5,ten"], '"ten" is not a value of m'),
        (["tune", "tagged", "--m", "8-1"], "range like 1-8"),
        (["sample"], "Give the photos"),
        (["sample", "a.csv"], "Say where"),
        (["sample", "a.csv", "-o", "./a.csv"], "overwrite"),
        (["sample", "a.csv", "-o", "b.xlsx"], "written as CSV"),
        (["sample", "a.csv", "-o", "b.csv", "--remove-others"], "Add --study"),
    ],
)
def test_bad_input_is_explained_and_stores_nothing(tagged, arguments, message):
    with pytest.raises(InputError, match=message):
        command(*arguments)
    assert not tagged.runs.exists()


@pytest.mark.slow
def test_sample_from_file_to_file_needs_no_database(reference, tmp_path):
    source, output = reference / "flickr-landmarks/photos.csv.gz", tmp_path / "sample.csv.gz"
    arguments = [
        sys.executable,
        ROOT / "manage.py",
        "sample",
        source,
        "-o",
        output,
        "--hold-out",
        "0.5",
    ]
    environment = {**os.environ, "TAGPOOL_DATA_DIR": str(tmp_path), "TAGPOOL_DATABASE_URL": ""}
    done = subprocess.run(
        arguments, env=environment, capture_output=True, encoding="utf-8", check=True
    )
    assert done.stdout.startswith("331 photos drawn from 157 topics: 131 train, 200 test.")
    assert not list(tmp_path.glob("*.sqlite3"))
    with gzip.open(source, "rt", encoding="utf-8", newline="") as file:
        original = {row["photo_id"]: set(row["tags"].split()) for row in csv.DictReader(file)}
    photos = read_photos(output).records
    assert Counter(photo.split for photo in photos) == {"train": 131, "test": 200}
    for photo in photos:
        assert sorted(photo.tags + photo.gold_tags) == sorted(original[photo.id])
        assert len(photo.gold_tags) == len(original[photo.id]) // 2


def test_a_written_sample_keeps_its_images_and_hides_raw_forms(db, reference, tmp_path):
    command(
        "sample",
        reference / "flickr-cars",
        "-n",
        5,
        "--hold-out",
        0.5,
        "-o",
        tmp_path / "new/sample.csv",
    )
    photos = read_photos(tmp_path / "new/sample.csv").records
    assert len(photos) == 5
    for photo in photos:
        assert photo.image_path.is_file()
        assert [[c for c in raw.lower() if c.isalnum()] for raw in photo.shown_tags] == list(
            map(list, photo.tags)
        )


def test_sample_within_a_study(tagged):
    with pytest.raises(InputError, match=r"Change the present split.*--replace"):
        command("sample", "--study", "tagged", "-n", 8)
    command("sample", "--study", "tagged", "-n", 8, "--remove-others", "--dry-run")
    assert Counter(tagged.photos.values_list("split", flat=True)) == {"train": 12, "test": 12}

    options = ("--study", "tagged", "-n", 8, "--train", 3, "--hold-out", 0.5)
    assert "keeps 16 other photos" in command("sample", *options, "--replace")[1]
    assert Counter(tagged.photos.values_list("split", flat=True)) == {"train": 3, "test": 5, "": 16}
    drawn = list(tagged.photos.exclude(split="").order_by("pk").values())
    assert all(
        photo["gold_tags"] and not set(photo["gold_tags"]) & set(photo["tags"]) for photo in drawn
    )
    for _ in range(2):
        command("sample", *options, "--remove-others")
        assert list(tagged.photos.order_by("pk").values()) == drawn


def test_a_draw_that_would_flatter_the_runs_is_refused(tagged):
    command("tune", "tagged", *SMALL_GRID, "--store")
    before = list(tagged.photos.order_by("pk").values())
    with pytest.raises(InputError, match="none can be held out now"):
        command("sample", "--study", "tagged", "--hold-out", 0.5, "--replace")
    with pytest.raises(InputError, match="Remove the tuned runs first"):
        command("sample", "--study", "tagged", "--replace")
    assert list(tagged.photos.order_by("pk").values()) == before


def test_a_second_draw_cannot_show_held_out_tags(make_study, tmp_path):
    make_study("held", photos=0)
    (source := tmp_path / "photos.csv").write_text("photo_id,tags\np1,sea sun\n")
    command("sample", source, "--study", "held", "--hold-out", 0.5)
    with pytest.raises(InputError, match="holds out as gold tags"):
        command("sample", source, "--study", "held")


def test_a_whole_number_may_have_a_decimal_point(tagged):
    command("recommend", "tagged", "--strategy", "sum", "--m", "3.0")
    assert tagged.runs.get().provenance["parameters"] == {"m": 3}
    with pytest.raises(InputError, match="Give a whole number"):
        command("recommend", "tagged", "--m", "3.5")


@pytest.mark.slow
def test_one_command_makes_harrisons_random_split(reference, tmp_path):
    flags = ("--uniform", "--size", 57383, "--train", 52383, "-o", tmp_path / "split.csv")
    said, _ = command("sample", reference / "harrison", *flags)
    assert "57,383 photos drawn: 52,383 train, 5,000 test." in said
    with (tmp_path / "split.csv").open(encoding="utf-8") as file:
        splits = Counter(row["split"] for row in csv.DictReader(file))
    assert splits == {"train": 52383, "test": 5000}
