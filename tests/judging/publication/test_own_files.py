"""Every file that Tagpool writes, given to every reader: it is read rightly, or refused by name."""

import random
import re
import zipfile
from collections import defaultdict
from pathlib import Path

import pytest

from judging.models import Adjudication, Judgment
from judging.queue.votes import counted_votes
from judging.results.exports import export_download
from judging.results.options import ExportOptions
from scoring.cli import main as score
from scoring.core.grades import GOOD
from scoring.core.records import PhotoRecord
from scoring.errors import InputError
from scoring.read.gold import read_gold
from scoring.read.judgments import read_judgments
from scoring.read.photos import read_photos
from scoring.read.runs import read_runs
from tests.cast import add_photos, command, join
from tests.judging.publication.published import complicate, export, judge, make, pool

BACKUP = Path(__file__).parents[1] / "backups" / "backup-1.zip"


def photos(path):
    return {photo.id: (photo.title, photo.split) for photo in read_photos([path]).records}


def runs(path):
    return {run.name: {key: list(tags) for key, tags in run.items()} for run in read_runs(path)}


def gold(path):
    return {key: set(tags) for key, tags in read_gold(path).items() if tags}


def good_grades(path):
    found = defaultdict(set)
    for record in read_judgments(path).records:
        if record.grade in GOOD:
            found[record.photo_id].add(record.tag)
    return found


READERS = (photos, runs, gold, good_grades)
#: For a file of one kind that a reader takes for another: the words that it must say.
WARNED = {
    ("runs/my run.run", gold): "like a run",
}
REMARKS = {
    gold: lambda path: read_gold(path).warnings,
}


def right_readings(study):
    """From the database, by file and reader."""
    votes = dict(counted_votes(study.photos.all()))
    good = {
        key: {t for t, o in each.outcomes().items() if o in GOOD} for key, each in votes.items()
    }
    pooled = {key: tags.intersection(votes[key].pool) for key, tags in good.items()}
    good, pooled = ({key: tags for key, tags in each.items() if tags} for each in (good, pooled))
    given = defaultdict(set)
    for model in (Judgment, Adjudication):
        for key, tag in model.objects.filter(grade__in=GOOD).values_list("photo__key", "tag"):
            given[key].add(tag)
    stored = list(study.photos.all())
    titles = {photo.key: (photo.title, photo.split) for photo in stored}
    whole = {
        run.system: dict(run.rankings.values_list("photo__key", "tags")) for run in study.runs.all()
    }
    # In a TREC file, any tag that has come before stands for a repeat.
    cut = {
        system: {
            key: [t if t not in tags[:n] else tags[0] for n, t in enumerate(tags[: study.depth])]
            for key, tags in (dict.fromkeys(titles, ()) | rankings).items()
        }
        for system, rankings in whole.items()
    }
    test = {key: tags for key, tags in good.items() if titles[key][1] == "test"}
    held_out = {photo.key: set(photo.gold_tags) for photo in stored if photo.gold_tags}
    return {
        "qrels.txt": {gold: good, good_grades: good},
        "qrels-graded.txt": {gold: good, good_grades: good},
        "splits/test.qrels": {gold: test, good_grades: test},
        "pool.csv": {gold: pooled, good_grades: pooled},
        "judgments.csv": {gold: good, good_grades: given},
        "credits.csv": {photos: titles},
        "photos.jsonl": {photos: titles, gold: held_out},
        "rankings.jsonl": {runs: whole},
        "runs/my run.run": {runs: {"my run": cut["my run"]}},
        "runs.zip": {runs: cut},
    }


def write_everything(study, capsys):
    """By file: what a refusal must call it."""
    with zipfile.ZipFile(export("publication.zip")) as archive:
        archive.extractall()
        archive.extractall("unpacked")
    Path("runs.zip").write_bytes(export_download(study, "runs", ExportOptions()).read())
    kinds = {
        "publication.zip": "Tagpool publication",
        "unpacked": "Tagpool publication",
        "study.json": "Tagpool publication",
        "pools.jsonl": "Tagpool publication",
        "README.txt": "Tagpool report",
        str(BACKUP): "Tagpool backup",
        **dict.fromkeys(["report.json", "report.html", "methods.txt"], "Tagpool report"),
        **dict.fromkeys(["qrels.txt", "qrels-graded.txt", "splits/test.qrels"], "qrels|judgments"),
        **dict.fromkeys(["pool.csv", "judgments.csv"], "judgments"),
        **dict.fromkeys(["rankings.jsonl", "runs/my run.run", "runs.zip"], r"\bruns?\b"),
        **dict.fromkeys(["credits.csv", "photos.jsonl"], "photos|photo_id and tag|publication"),
    }
    outputs = [["table"], ["json"], ["csv"], ["latex"], ["csv", "--table", "comparisons"]]
    outputs += [[kind, "--per-photo"] for kind in ("table", "json", "csv")]
    tables = [["csv", "--table", table] for table in ("groups", "curves", "tags")]
    for flags in outputs + tables:
        name = f"report {' '.join(flags)}"
        command("report", "shore", "--format", *flags, "-o", name)
        kinds[name] = "Tagpool report|scores by photo"
    for flags in outputs:
        name = f"score {' '.join(flags)}"
        assert score(["qrels.txt", "runs/*.run", "--format", *flags]) == 0
        Path(name).write_text(capsys.readouterr().out, "utf-8")
        kinds[name] = "Tagpool report|scores by photo"
    return kinds


@pytest.mark.django_db
def test_each_is_read_rightly_or_refused_by_name(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    study, rng = complicate(make(overlap=2)), random.Random(0)
    add_photos(study, PhotoRecord("newcomer", image_url="https://images.example/new.jpg"))
    pool(study, rng)
    for name in "XY":
        judge(join(study, f"SECRET {name}"), rng)
    right, faults = right_readings(study), []

    for name, kind in write_everything(study, capsys).items():
        for reader in READERS:
            try:
                found = reader(Path(name))
            except InputError as error:
                if reader in right.get(name, {}) or not re.search(kind, error.problem):
                    faults.append(f"{reader.__name__} refuses {error}")
                continue
            if warning := WARNED.get((name, reader)):
                assert warning in " ".join(REMARKS[reader](Path(name)))
            elif found != right.get(name, {}).get(reader):
                faults.append(f"{reader.__name__} misreads {name}")

    assert not faults, "\n".join(faults)
