"""What Tagpool writes, it reads back unchanged."""

import csv
import sys
from dataclasses import replace
from datetime import UTC

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring import read_gold, read_run
from scoring.core.grades import Grade
from scoring.core.judgment_rows import as_row
from scoring.core.records import JudgmentRecord
from scoring.core.tags import clean
from scoring.read import trec
from scoring.read.judgments import read_judgments, write_judgments
from scoring.read.text.spreadsheet import csv_line, guard, unguard

PIECES = [
    *"a1é海 \t\xa0\u3000\u2028%#'\"=+-@,;\\[",
    "%20",
    "%23",
    "%41",
    "nan",
    "NA",
    "tag",
    "%no-tags",
    "%repeat-2",
]
raw = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
texts = raw.map(clean).filter(bool)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("trip") / "file"


def test_exactly_white_space_and_percent_are_encoded():
    changed = [c for c in map(chr, range(0x3100)) if trec.encode_tag(c) != c]
    assert changed == [c for c in map(chr, range(sys.maxunicode)) if c.isspace() or c == "%"]
    assert (trec.encode_photo("#a #b"), trec.encode_tag("#50%\u3000")) == (
        "%23a%20#b",
        "#50%25%E3%80%80",
    )
    assert (trec.decode_tag("%23%41%2520"), trec.decode_photo("%23%23")) == ("%23%41%20", "#%23")


@given(st.dictionaries(texts, st.lists(texts, max_size=4), min_size=1, max_size=3))
def test_trec_files(path, run):
    columns = {trec.encode_photo(photo): trec.encode_ranking(tags) for photo, tags in run.items()}
    lines = (
        f"{photo} Q0 {tag} 1 {-n} s\n"
        for photo, tags in columns.items()
        for n, tag in enumerate(tags)
    )
    path.write_text("".join(lines), "utf-8")
    first_again = {
        p: [tags[0] if tag in tags[:n] else tag for n, tag in enumerate(tags)]
        for p, tags in run.items()
    }
    assert read_run(path) == first_again

    labels = {
        p: [f"{trec.encode_tag(tag)} 1" for tag in set(tags)] or [f"{trec.NOTHING_POOLED} 0"]
        for p, tags in run.items()
    }
    path.write_text(
        "".join(f"{trec.encode_photo(p)} 0 {row}\n" for p, rows in labels.items() for row in rows),
        "utf-8",
    )
    assert read_gold(path, min_grade=0) == {photo: set(tags) for photo, tags in run.items()}


@given(raw)
def test_no_cell_is_a_formula(text):
    assert unguard(guard(text)) == text
    assert next(csv.reader([csv_line([text, -1, None])])) == [guard(text), "-1", ""]
    assert not guard(text).lstrip().startswith(tuple("=+-@"))


records = st.builds(
    JudgmentRecord,
    texts,
    texts,
    st.sampled_from(Grade),
    assessor=st.none() | texts,
    **dict.fromkeys(
        ("adjudication", "excluded", "unblinded", "simulated", "imported", "late"), st.booleans()
    ),
    judged_at=st.none() | st.datetimes(timezones=st.just(UTC)),
    milliseconds=st.none() | st.integers(0, 10**7),
)


@given(
    st.lists(
        records, min_size=1, max_size=4, unique_by=lambda record: (record.photo_id, record.tag)
    )
)
def test_judgments(path, written):
    path.write_bytes("".join(write_judgments(map(as_row, written))).encode())
    assert read_judgments(path).records == [
        replace(record, line=n) for n, record in enumerate(written, 2)
    ]


def test_judgments_as_typed(save):
    text = (
        "Photo ID;Tag;Judgement;Annotator\n1;a;Very Good;A\n1;b; don’t know ;A\n1;c;NOT-GOOD;\n"
        "1;d;;A\n1;a;good;B\n"
    )
    reading = read_judgments(save(text.encode("cp1252")), name="sheet.csv")
    assert [(record.tag, record.grade, record.assessor) for record in reading.records] == [
        *[
            ("a", "very_good", "A"),
            ("b", "dont_know", "A"),
            ("c", "not_good", None),
            ("a", "good", "B"),
        ]
    ]
    assert reading.warnings == ["sheet.csv: left out 1 row without a grade, first on line 5."]


@pytest.mark.parametrize("orient", ["records", "columns", "split", "table"])
def test_judgments_through_pandas(save, orient):
    time = pd.Timestamp("2024-05-31T14:30:00Z")
    written = [
        JudgmentRecord("p", "a", Grade.GOOD, late=True, judged_at=time, milliseconds=900),
        JudgmentRecord("p", "b", Grade.GOOD),
    ]
    frame = pd.read_csv(
        save("".join(write_judgments(map(as_row, written)))), parse_dates=["judged_at"]
    )
    for text in (frame.to_json(orient=orient, date_format="iso"), frame.to_csv()):
        assert [replace(record, line=0) for record in read_judgments(save(text)).records] == written


def test_qrels_as_judgments(save):
    reading = read_judgments(save("p 0 a%20b 3\np 0 c 1\np 0 d 0\np 0 e -1\nq 0 %no-judgments 0\n"))
    assert [(record.tag, record.grade) for record in reading.records] == [
        ("a b", "very_good"),
        ("c", "good"),
        ("d", "not_good"),
    ]
    assert "1 line with a negative label" in reading.warnings[0]


def test_judgments_as_gold_are_resolved_as_in_a_study(save):
    def votes(tag, *grades, **last):
        given = [
            JudgmentRecord("p", tag, Grade(grade), assessor=f"assessor-{n}")
            for n, grade in enumerate(grades)
        ]
        return [*given[:-1], replace(given[-1], **last)]

    written = [
        *votes("majority", "good", "not_good", "very_good"),
        *votes("disputed", "good", "not_good"),
        *votes("ruled", "not_good", "not_good", "good", adjudication=True),
        *votes("left out", "good", "not_good", excluded=True),
    ]
    gold = read_gold(save("".join(write_judgments(map(as_row, written)))))
    assert gold == {"p": {"majority", "ruled", "left out"}}
    assert "tied on 1 tag" in gold.warnings[0]
