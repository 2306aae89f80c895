"""The JSON keys, CSV columns and file names that commands give for the stored studies."""

import csv
import json
import tempfile
import zipfile
from contextlib import chdir
from pathlib import Path

from tests.promises.facts import key_paths
from tests.promises.in_process import tagpool

SCORE = "score qrels.txt runs/alpha.run runs/beta.run"
#: In order, since later ones read what earlier ones write.
COMMANDS = [
    "export finished qrels -o qrels.txt",
    "export finished runs -o runs",
    "export finished judgments -o judgments.csv",
    "export finished pool -o pool.csv",
    "export finished publication -o publication.zip",
    f"{SCORE} --format json --figures score-figures",
    f"{SCORE} --format json --per-photo",
    f"{SCORE} --format csv",
    f"{SCORE} --format csv --per-photo",
    f"{SCORE} --format csv --table comparisons",
    "report finished --format json --figures report-figures",
    "report disputed --format json --system alpha",
    "report held-out --format json --system vote",
    "report finished --format csv",
    "report finished --format csv --table comparisons",
    "report finished --format csv --table groups",
    "report finished --format csv --table curves",
    "pool not-pooled --dry-run --format json",
    "recommend not-pooled --dry-run --strategy vote+ --format json",
    "tune not-pooled --strategy vote --m 2,3 --all-settings --format json",
    "tune finished --strategy vote+ --m 2 --ks 1 --kd 1 --kr 1 --format json",
    "sample --study not-pooled --size 4 --replace --dry-run --format json",
    "sample photos.csv --size 4 --format json -o sample.csv",
    # All of this study's images are files, so nothing is fetched.
    "fetch_images finished --format json",
]


def output_names():
    record = {}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("photos.csv").write_text("photo_id,tags\n" + "".join(f"p{n},sea\n" for n in range(8)))
        for command in COMMANDS:
            before = _files()
            facts = set(_printed_facts(command, tagpool(*command.split())))
            for path in _files() - before:
                facts.update(_file_facts(path.as_posix(), path))
            record[f"tagpool {command}"] = facts
    return record


def _files():
    return {path for path in Path().rglob("*") if path.is_file()}


def _printed_facts(command, printed):
    if "--format json" in command:
        yield from (f"key {path}" for path in key_paths(json.loads(printed)))
    if "--format csv" in command:
        yield from _columns(printed)


def _file_facts(name, path):
    yield f"writes {name}"
    if name.endswith(".csv"):
        yield from (f"{name} {column}" for column in _columns(path.read_text(encoding="utf-8-sig")))
    if name.endswith(".zip"):
        with zipfile.ZipFile(path) as archive:
            for entry in archive.namelist():
                yield from _file_facts(f"{name}/{entry}", zipfile.Path(archive, entry))


def _columns(table):
    """With their places, since some programs count columns."""
    header = next(csv.reader(table.splitlines()))
    return [f"column {number:02} is {name}" for number, name in enumerate(header, 1)]
