"""Mutated files end in a result or an InputError. TAGPOOL_FUZZ_ROUNDS makes the run longer."""

import contextlib
import io
import json
import os
import random
import warnings
import zipfile

import pytest

import scoring
from scoring.core.grades import Grade
from scoring.core.judgment_rows import as_row
from scoring.core.records import JudgmentRecord
from scoring.read.given.hints import Hints
from scoring.read.judgments import read_judgments, write_judgments
from scoring.read.runs import read_runs
from scoring.read.text.spreadsheet import csv_lines
from tests.scoring.read.test_saved_files import CSV, JSON_LINES, RUN, SAVINGS, SHAPES, TREC

ROUNDS = int(os.environ.get("TAGPOOL_FUZZ_ROUNDS", "1000"))
SAMPLES = [
    *SHAPES.values(),
    *(saving(CSV) for saving in SAVINGS.values()),
    *[TREC, "0012 Q0 a 1 1 s\n0012 Q0 %repeat-2 2 1 s\np2 Q0 %no-tags 1 1 t\n", JSON_LINES] * 4,
    *["0012 0 null 2\n0012 0 a%20b 0\np2 0 %no-judgments 0\n", "sea sun\n#sky\n", SHAPES["xlsx"]]
    * 4,
    *[
        "".join(
            write_judgments(
                map(as_row, [JudgmentRecord("p2", "=a", Grade.GOOD, assessor="A", milliseconds=1)])
            )
        )
    ]
    * 4,
    *["photo_id,tag,relevant\np2,a,1\np2,b,0\n", "photo_id,sea,sun\n0012,0.5,1\np2,0,1\n"] * 2,
]
PIECES = [
    *(bytes([byte]) for byte in b"\0\xff\xc3 \t\r\n\"'\\,;:#%-.[]{}()01"),
    *(
        b"null",
        b"NaN",
        b"inf",
        b"1e999",
        b"9" * 30,
        b"[]",
        b"{}",
        b'""',
        b"\\ud800",
        b"\\U000fffff",
        b"true",
    ),
    *(
        b"tag",
        b"tags",
        b"rank",
        b"score",
        b"grade",
        b"system",
        b"gold",
        b"data",
        b"\xef\xbb\xbf",
        "²\u3000".encode(),
    ),
]


def mutated(data, draw):
    for _ in range(draw.randint(1, 3)):
        start = draw.randint(0, len(data))
        end = start + draw.choice([0, 0, 1, 1, 3, 10, len(data)])
        source = draw.randint(0, len(data))
        data = (
            data[:start]
            + draw.choice([b"", data[source : source + 20], *draw.choices(PIECES, k=3)])
            + data[end:]
        )
    return data


def mutated_workbook(data, draw):
    sound, file = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    target = draw.choice([*sound.namelist(), *["xl/worksheets/sheet2.xml"] * 9])
    with zipfile.ZipFile(file, "w") as archive:
        for name in sound.namelist():
            archive.writestr(
                name, mutated(sound.read(name), draw) if name == target else sound.read(name)
            )
    return file.getvalue()


NAMES = [
    "photo_id",
    "id",
    "tag",
    "tags",
    "gold",
    "tag1",
    "rank",
    "score",
    "scores",
    "grade",
    "system",
    "label",
    "",
]
NAMES += ["p2", "0012", "0", "1", "data", "columns", "index", "schema"]
VALUES = [
    "p2",
    "0012",
    "a",
    "a b",
    "",
    " ",
    "good",
    "yes",
    "['a']",
    "[1, 2]",
    "{'a': 1}",
    "1,5",
    "NA",
    "inf",
    "1e308",
]
VALUES += [0, 1, 2, -1, 0.5, 10**400, float("nan"), float("inf"), True, None]


def any_json(draw, depth):
    kind, size = draw.randrange(4) if depth else 0, draw.randrange(4)
    if kind == 0:
        return draw.choice(VALUES + NAMES)
    if kind == 1:
        return [any_json(draw, depth - 1) for _ in range(size)]
    return {draw.choice(NAMES): any_json(draw, depth - 1) for _ in range(size)}


def made_up(draw):
    """Well-formed JSON or CSV that uses the readers' own words in any arrangement."""
    header = [*draw.sample(NAMES[:13], draw.randint(1, 3)), "photo_id"]
    rows = [
        [any_json(draw, draw.choice([0, 0, 0, 2])) for _ in header[1:]] + ["p2"]
        for _ in range(draw.randint(1, 3))
    ]
    records = [dict(zip(header, row, strict=True)) for row in rows]
    texts = [
        "".join(csv_lines([header, *([str(cell) for cell in row] for row in rows)])),
        json.dumps(records),
    ]
    texts += [json.dumps(any_json(draw, 4)), "\n".join(json.dumps(any_json(draw, 3)) for _ in rows)]
    return draw.choice(texts).encode()


def check_run(path, ids):
    for run in read_runs(path, hints=Hints(ids=ids, names_needed=False)):
        for text in [
            run.name,
            *run,
            *(tag for tags in run.values() for tag in tags),
            *run.warnings,
        ]:
            assert text.encode() and text == text.strip() and "\0" not in text
        scoring.evaluate(gold=RUN, run=run)


def check_gold(path, ids):
    scoring.evaluate(gold=scoring.read_gold(path, ids=ids), run=RUN)


@pytest.mark.parametrize(
    "check", [check_run, check_gold, lambda path, _: read_judgments(path)], ids="rgj"
)
def test_mutated_files(save, check):
    for seed in range(ROUNDS):
        draw = random.Random(seed)
        sample = draw.choice(SAMPLES)
        data = sample.encode() if isinstance(sample, str) else sample
        data = (mutated_workbook if data[:2] == b"PK" and seed % 5 else mutated)(data, draw)
        data = data if seed % 2 else made_up(draw)
        try:
            with contextlib.suppress(scoring.InputError), warnings.catch_warnings():
                warnings.simplefilter("error", RuntimeWarning)
                warnings.simplefilter("ignore", scoring.InputWarning)
                check(save(data), list(RUN) if seed % 3 == 0 else None)
        except Exception as error:
            error.add_note(f"seed {seed}: {data[:400]!r}")
            raise
