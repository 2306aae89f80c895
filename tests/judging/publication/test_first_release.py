"""Zips of format 1.

format-1.zip was written by the first release, from 8 photos with simulated grades: depth 4, tags
normalised as hashtags, own tags dropped, two assessors on half of the photos. One run was replaced,
so some tags are retired, and p6 then stayed unfinished. One grade is outside the pool.
"""

import json
from pathlib import Path

import pytest

from judging.models import Judgment, Study
from judging.runs.pool import build_pool
from scoring.errors import InputError
from tests.cast import add_runs, command
from tests.judging.publication.published import export, files_of, imported, report_of, zip_of

pytestmark = pytest.mark.django_db

ZIP = Path(__file__).with_name("format-1.zip")
FILES = files_of(ZIP)


def test_it_imports_with_its_scores_and_says_what_it_lacks(tmp_path):
    printed, warnings = command("import_study", ZIP)

    study, published = Study.objects.get(slug="first"), json.loads(FILES["report.json"])
    assert "7 photos, 2 systems" in printed
    for words in ("first release", "own and gold tags", "Left out 1 of 8 photos", "Simulated"):
        assert words in warnings
    rules = (study.depth, study.normalize, study.own_tags, study.overlap, study.overlap_share)
    assert rules == (4, "hashtag", "drop", 2, 50)
    report = report_of("first")
    for key in ("photos", "systems", "curves"):
        assert report[key] == published[key]
    for name, flags in (("qrels.txt", []), ("qrels-graded.txt", ["--graded"])):
        assert command("export", "first", "qrels", "-o", "-", *flags)[0] == FILES[name]
    again = files_of(export(tmp_path / "again.zip", "first"))
    assert [again[name] for name in FILES if "runs/" in name] == [
        text for name, text in FILES.items() if "runs/" in name
    ]
    kept = [line for line in FILES["judgments.csv"].splitlines()[1:] if not line.startswith("p6,")]
    assert Judgment.objects.count() == len(kept)
    assert study.photos.get(key="#3").title == "Photo 3"


def test_a_new_system_is_normalised_and_needs_just_its_new_tags():
    study = imported(ZIP)
    pools = {pool.photo.key: pool for pool in study.pools.all()}
    doubled = {key for key, pool in pools.items() if pool.overlap == 2}
    add_runs(study, {"new": {key: ["#NEW", *map(str.upper, pools[key].tags)] for key in pools}})

    assert build_pool(study=study).data["to_judge"] == 7

    assert doubled <= set(study.pools.filter(overlap=2).values_list("photo__key", flat=True))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"runs/beta.run": None}, '"beta" has no run'),
        ({"runs/gamma.run": "p1 Q0 sea 1 1 gamma\n"}, 'no place for a system "gamma"'),
        ({"runs/beta.run": "p1 Q0 sea 1 1 beta\n"}, "should rank 7"),
        ({"credits.csv": FILES["credits.csv"].rsplit("\n", 2)[0] + "\n"}, "should hold 8 photos"),
        ({"judgments.csv": FILES["judgments.csv"][:3000].rsplit("\n", 1)[0]}, "in judgments.csv"),
        ({"pool.csv": FILES["pool.csv"].rsplit("\n", 20)[0]}, "lacks tags"),
        ({"report.json": '{"photos": 1}'}, "total_photos should be a whole number"),
        ({"report.json": FILES["report.json"].replace("for 2 ass", "for 99 ass")}, "overlap"),
    ],
)
def test_a_changed_one_is_refused(tmp_path, changes, message):
    files = {name: text for name, text in (FILES | changes).items() if text}
    (tmp_path / "zip.zip").write_bytes(zip_of(files))
    with pytest.raises(InputError, match=message):
        command("import_study", tmp_path / "zip.zip")
    assert not Study.objects.exists()
