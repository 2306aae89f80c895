"""A file as Excel, R, pandas or a person saves it reads the same as a clean one."""

import bz2
import gzip
import io
import json
import lzma
import os
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from scoring import read_gold, read_run
from scoring.read.runs import read_runs

RUN = {"0012": ["null", "new york", "007"], "p2": ["#sun", "nan", "true", "café"]}
ROWS = [
    (photo, tag, rank, 1 - rank / 8)
    for photo, tags in RUN.items()
    for rank, tag in enumerate(tags, 1)
][::-1]
LONG = pd.DataFrame(ROWS, columns=["photo_id", "tag", "rank", "score"])
SCORED = LONG.drop(columns="rank")
WIDE = pd.DataFrame({"photo_id": list(RUN), "tags": list(RUN.values())})
CSV = SCORED.to_csv(index=False, lineterminator="\n")
TREC = "".join(
    f"{photo} Q0 {tag.replace(' ', '%20')} 0 {score} s\n" for photo, tag, _, score in ROWS
)
JSON_LINES = WIDE.to_json(orient="records", lines=True, force_ascii=False)


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def excel(frame):
    frame.to_excel(file := io.BytesIO())
    return file.getvalue()


def wide(write_cell, **options):
    return WIDE.assign(tags=WIDE.tags.map(write_cell)).to_csv(index=False, **options)


def r_table(separator, header):
    rows = (
        [f'"{n}"', f'"{photo}"', f'"{tag}"', str(rank)]
        for n, (photo, tag, rank, _) in enumerate(ROWS, 1)
    )
    return "".join(
        separator.join(row) + "\n" for row in [[*header, '"photo_id"', '"tag"', '"rank"'], *rows]
    )


SAVINGS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "decomposed": lambda text: text.replace("é", "e\u0301"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "no last line end": str.rstrip,
    "gzip": lambda text: gzip.compress(text.encode("utf-16")),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
}
SHAPES = {
    "ranks before scores": LONG.assign(score=LONG["rank"]).to_csv(index=False),
    "file order": LONG[::-1][["photo_id", "tag"]].to_csv(index=False),
    "ties in file order": SCORED[::-1].assign(score=1).to_csv(index=False),
    "pandas index": LONG.to_csv(),
    "tabs": LONG.to_csv(sep="\t"),
    "semicolons, decimal commas": SCORED.to_csv(sep=";", decimal=","),
    "quoted decimal commas": SCORED.to_csv(decimal=","),
    "grouped thousands": SCORED.assign(
        score=(SCORED.score * 1500 + 0.25).map("{:,.2f}".format)
    ).to_csv(),
    "german thousands": "photo_id;tag;score\n"
    + "".join(f"{p};{t};{['1.200', '999,5', '30', '2'][r - 1]}\n" for p, t, r, _ in ROWS),
    "percent": SCORED.assign(score=SCORED.score.map("{:.1%}".format)).to_csv(),
    "sep line": "sep=|\n" + LONG.to_csv(sep="|"),
    "title": 'Photo\n"Tags, of run 3\n,,\n' + CSV,
    "padded": LONG.to_csv(index=False, quoting=1).replace(",", " , "),
    "empty rows and columns": CSV.replace("\n", ",,\n,,,,\n"),
    "other names and order": SCORED.set_axis(["Image ID", "HASHTAG", "Confidence"], axis=1)
    .iloc[:, ::-1]
    .to_csv(),
    "joined files": "\ufeff"
    + SCORED[:3].to_csv(index=False)
    + "\ufeff"
    + SCORED[3:].to_csv(index=False),
    "text formulas": CSV.replace("0012", '"=""0012"""'),
    "exploded": LONG.rename(columns={"tag": "tags"}).to_csv(),
    "write.csv": r_table(",", ['""']),
    "write.table": r_table(" ", []),
    "write.table with tabs": r_table("\t", []),
    "python lists": WIDE.to_csv(),
    "lists under tag": WIDE.rename(columns={"tags": "tag"}).to_csv(),
    "tuples": wide(tuple),
    "numpy arrays": wide(lambda tags: np.array2string(np.array(tags), max_line_width=20)),
    "numpy strings": wide(lambda tags: list(np.array(tags))),
    "json lists": wide(json.dumps, sep="\t"),
    "r vectors": wide(lambda tags: "c(" + json.dumps(tags, ensure_ascii=False)[1:-1] + ")"),
    "bare lists": wide(lambda tags: f"[{', '.join(tags)}]"),
    "pairs": wide(lambda tags: [(tag, np.float32(-n)) for n, tag in enumerate(tags)][::-1]),
    "dicts": wide(lambda tags: {tag: -n for n, tag in reversed(list(enumerate(tags)))}),
    "commas": wide(", ".join),
    "semicolons": wide(";".join),
    "bars": wide("|".join),
    "line breaks": wide("\n".join),
    "numbered columns": (
        "id,tag_2,tag_1,tag_3,tag_10\n0012,new york,null,007,\np2,nan,#sun,true,café\n"
    ),
    "unnamed id column": WIDE.set_index("photo_id").rename_axis(None).to_csv(),
    "xlsx": workbook([["Notes"]], [["Run 3"], [], list(LONG), *ROWS]),
    "xlsx with merged ids": excel(LONG.set_index(["photo_id", "rank"])),
    "xlsx with lists": excel(WIDE),
    "json": json.dumps(RUN),
    "json scores": json.dumps(
        {p: {t: -n / 2 for n, t in reversed(list(enumerate(ts)))} for p, ts in RUN.items()}
    ),
    "json tied scores": json.dumps({photo: dict.fromkeys(tags, 1) for photo, tags in RUN.items()}),
    "json objects": json.dumps(
        {p: [{"label": t, "score": -n} for n, t in enumerate(ts)][::-1] for p, ts in RUN.items()}
    ),
    "json text": json.dumps({photo: ", ".join(tags) for photo, tags in RUN.items()}),
    "json padded with null": json.dumps({photo: [*tags, None] for photo, tags in RUN.items()}),
    "json items": json.dumps(list(RUN.items())),
    "json columns": json.dumps(LONG.to_dict("list")),
    "json wrapped": json.dumps({"version": 1, "results": WIDE.to_dict("records")}),
    "json lines by id": "".join(json.dumps({photo: tags}) + "\n" for photo, tags in RUN.items()),
    "json lines with scores": "".join(
        json.dumps({"id": p, "tags": ts[::-1], "scores": list(range(5, 5 + len(ts)))}) + "\n"
        for p, ts in RUN.items()
    ),
    "json lines, long": SCORED.to_json(orient="records", lines=True),
    **{
        f"pandas {name} {orient}": frame.to_json(orient=orient)
        for name, frame in {
            "long": LONG,
            "wide": WIDE,
            "indexed": WIDE.set_index("photo_id"),
        }.items()
        for orient in ("columns", "records", "split", "index", "table")
        if (name, orient) != ("indexed", "records")
    },
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize(
    "text", [CSV, TREC, JSON_LINES, json.dumps(RUN, indent=1, ensure_ascii=False)], ids="ctlj"
)
def test_encodings_and_packing(save, text, saving):
    run = read_run(save(SAVINGS[saving](text)))
    assert (dict(run), run.warnings) == (RUN, [])


@pytest.mark.parametrize("shape", SHAPES)
def test_shapes_are_told_by_content(save, shape):
    run = read_run(save(SHAPES[shape], "misleading.xlsx" if "json" in shape else "misleading.json"))
    assert (dict(run), run.warnings) == (RUN, [])


@pytest.mark.parametrize(
    "shape", ["file order", "python lists", "json", "xlsx", "pandas long split", "write.csv"]
)
def test_any_run_shape_is_gold(save, shape):
    assert read_gold(save(SHAPES[shape])) == {photo: set(tags) for photo, tags in RUN.items()}


@pytest.mark.parametrize(
    "text",
    [
        "a 0 sea 2\na 0 sky 0\na 0 sun 1\nb 0 sea -1\n",
        '{"a": {"sea": 2, "sky": 0, "sun": 1}, "b": {"sea": 0}}',
        '[{"id": "a", "tags": {"sea": 2, "sky": false, "sun": true}}, {"id": "b", "tags": []}]',
        "query-id\tcorpus-id\tscore\na\tsea\t2\na\tsky\t0\na\tsun\t1\nb\tsea\t0\n",
        "photo_id,tag,label\na,sea,2\na,sky,0\na,sun,1\nb,sea,0\n",
        "photo_id,tag,grade\na,sea,Very Good\na,sky,not good\na,sun,good\nb,sea,don’t know\n",
    ],
)
def test_labels_decide_what_is_gold(save, text):
    assert read_gold(save(text)) == {"a": {"sea", "sun"}, "b": set()}
    assert read_gold(save(text), min_grade=2) == {"a": {"sea"}, "b": set()}


@pytest.mark.parametrize("cells", [("0", "1"), ("False", "True"), ("no", "yes")])
@pytest.mark.parametrize("column", ["relevant", "label", "correct", "gold"])
def test_a_column_of_yes_and_no_decides_what_is_gold(save, column, cells):
    assert read_gold(save(f"photo_id,tag,{column}\np,sky,{cells[0]}\np,sea,{cells[1]}\n")) == {
        "p": {"sea"}
    }


def test_a_photos_table_gives_its_gold_tags(save):
    assert read_gold(save("photo_id,tags,gold_tags\np,own,sea sun\nq,own,\n")) == {
        "p": {"sea", "sun"},
        "q": set(),
    }


def test_ids_that_are_spelled_like_columns(save):
    for run in (
        {"1": {"a": 2, "tags": 1}},
        {"0": ["a", "tags"], "1": ["a", "tags"]},
        {"tags": ["a", "tags"]},
    ):
        assert read_run(save(json.dumps(run))) == {photo: ["a", "tags"] for photo in run}


def test_workbook_cells_are_the_text_that_was_typed(save):
    rows = [["photo_id", "tag"], [12.0, 599], [5751134603, True], [7, 1.5], ["p", "'=1"]]
    book = openpyxl.load_workbook(save(workbook(rows), "a.xlsx"))
    book.active["A4"].number_format = "0000"
    book.save(path := save("", "b.xlsx"))
    assert read_run(path) == {"12": ["599"], "5751134603": ["true"], "0007": ["1.5"], "p": ["=1"]}


def test_json_numbers_are_the_text_that_was_written(save):
    text = (
        '[{"photo_id": 12.0, "tags": [599, 2.80, true]}, '
        '{"photo_id": 12345678901234567890, "tags": []}]'
    )
    assert read_run(save(text)) == {"12": ["599", "2.80", "true"], "12345678901234567890": []}


def test_a_column_splits_one_way(save):
    path = save('photo_id,tags\na,"sea, sun"\nb,new york\n')
    assert read_run(path) == {"a": ["sea", "sun"], "b": ["new york"]}
    assert read_run(path).notes == [f'{path}: the tags in "tags" are split at commas.']
    assert read_run(path, tag_separator="space") == {"a": ["sea,", "sun"], "b": ["new", "york"]}
    assert read_run(save("photo_id,tags\na,#sea #sun\n")) == {"a": ["#sea", "#sun"]}
    assert read_run(save('id,tags\na,"c(""x"", ""y"")"\nb,new york\nc,character(0)\n')) == {
        **{"a": ["x", "y"], "b": ["new york"], "c": []}
    }


def test_quotation_marks_in_tags(save):
    assert read_run(save('photo_id\ttag\np\t"big\np\t12"\np\t"a" b\n')) == {
        "p": ['"big', '12"', '"a" b']
    }
    assert read_run(save('"photo_id" "tag"\n"1" "p" "12\\" lp"\n')) == {"p": ['12" lp']}
    tags = ["it's", 'a "b"', "back\\slash", "a, b", "海\u200d"]
    assert read_run(save(pd.DataFrame({"id": ["p"], "tags": [tags]}).to_csv())) == {"p": tags}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sea sun \n\nsky \n\n\n", [["sea", "sun"], [], ["sky"]]),
        ("sea\n\nsun\n\nsky\n", [["sea"], ["sun"], ["sky"]]),
        ("#sea #sun\n#sky\n#a\n", [["#sea", "#sun"], ["#sky"], ["#a"]]),
        ("photo, label\nnew york\nsea\n", [["photo", "label"], ["new york"], ["sea"]]),
        ("photo tag\nsea\nsun\n", [["photo", "tag"], ["sea"], ["sun"]]),
        (
            "7 0 12 1\n3 4 5 6\n1 2 3 4\n",
            [["7", "0", "12", "1"], ["3", "4", "5", "6"], ["1", "2", "3", "4"]],
        ),
        ('["a b"]\n[]\n["c"]\n', [["a b"], [], ["c"]]),
        ("['a b']\n[]\n['c']\n", [["a b"], [], ["c"]]),
        ('[["a b"], [], ["c"]]', [["a b"], [], ["c"]]),
        ("photo,tags\nx,a\ny,b\n", [["a"], ["b"]]),
        ("x Q0 a 1 1 s\ny Q0 b 1 1 s\nz Q0 c 1 1 s\n", [["a"], ["b"], ["c"]]),
    ],
)
def test_with_a_list_of_ids(save, text, expected):
    assert read_run(save(text), ids=save("x\ny\nz\n", "ids")) == dict(
        zip("xyz", expected, strict=False)
    )


def test_names_of_systems(save):
    assert read_run(save(gzip.compress(CSV.encode()), "alpha0.5.CSV.gz")).name == "alpha0.5"
    assert read_runs(save(CSV), name="uploads/vote+.csv")[0].name == "vote+"
    assert read_run(save(TREC), system="mine").name == "mine"
    for text in (
        "system,photo_id,tag\na b,p,x\nc,q,y\na b,p,z\n",
        "p Q0 x 1 2 a%20b\nq Q0 y 1 1 c\np Q0 z 2 1 a%20b\n",
    ):
        assert {run.name: run for run in read_runs(save(text))} == {
            "a b": {"p": ["x", "z"]},
            "c": {"q": ["y"]},
        }
        assert read_run(save(text), system="c") == {"q": ["y"]}


@pytest.mark.parametrize(
    ("content", "expected", "warning"),
    [
        (
            "photo_id,tag,rank\np,a,1\np,a,1\np,b,2\n",
            {"p": ["a", "b"]},
            "1 duplicate entry, the first on line 3",
        ),
        (
            "photo_id,tags\np,a b\nq,c\np,a b\n",
            {"p": ["a", "b"], "q": ["c"]},
            "1 duplicate entry, the first on line 4",
        ),
        (
            "photo_id,tag,score\np,,\nq,a,1\n",
            {"p": [], "q": ["a"]},
            "no tag in 1 row, first on line 2",
        ),
        ("photo_id,tag,quality\np,a,1\np,b,2\n", {"p": ["a", "b"]}, '"quality" is not read'),
        ("p,lost\nphoto_id,tag\nq,a\n", {"q": ["a"]}, 'skipped 1 line above the header: "p lost"'),
        ("photo_id,tag,score\np,a,1\nTotal,,1\n", {"p": ["a"]}, "line 3, which starts with"),
        ("photo_id,tags\np,a\nthe end\n", {"p": ["a"], "the end": []}, "line 3 has only one cell"),
        ("photo_id,tags\np,\n", {"p": []}, "no photo has a tag"),
        ("p Q0 a 1 2 s\n#q Q0 a 1 2 s\n", {"p": ["a"]}, "line 2 looks like data"),
        (
            "p Q0 a 1 2 s and more\np Q0 b 1 1 s\n",
            {"p": ["a", "b"]},
            "follows the run tag on 1 line",
        ),
        (
            "p Q0 a 1 1 s\np Q0 b 2 1 s\np Q0 c 3 1 s\n",
            {"p": ["c", "b", "a"]},
            "1 tie in the top 10",
        ),
        ("p Q0 a 1 3 s\np Q0 a 2 2 s\np Q0 c 3 1 s\n", {"p": ["a", "a", "c"]}, "1 repeated tag"),
        (
            'photo_id,tags\np,"a, b"\nq,c; d\nr,"e, f"\n',
            {"p": ["a", "b"], "q": ["c; d"], "r": ["e", "f"]},
            "semicolons",
        ),
        (
            workbook([["id", "tag"], ["p", "a"]], [["id", "tag"], ["q", "b"]]),
            {"p": ["a"]},
            'and not "Sheet1"',
        ),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "",
)
def test_nothing_is_passed_over_in_silence(save, content, expected, warning):
    run = read_run(save(content))
    assert run == expected
    assert [warning in each for each in run.warnings] == [True]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/fd")
@pytest.mark.parametrize("claims_to_seek", [False, True], ids=["posix", "windows"])
def test_a_pipe(monkeypatch, claims_to_seek):
    class Pipe(io.BufferedReader):
        def seekable(self):
            return claims_to_seek

    monkeypatch.setattr(Path, "open", lambda path, mode: Pipe(io.FileIO(path)))
    reading, writing = os.pipe()
    os.write(writing, gzip.compress(CSV.encode()))
    os.close(writing)
    try:
        assert read_run(f"/dev/fd/{reading}") == RUN
    finally:
        os.close(reading)
