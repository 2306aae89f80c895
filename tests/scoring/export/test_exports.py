import csv
import io

import ir_measures
import numpy as np
import pytest
from ir_measures import RR, P, Success

from scoring.errors import InputError
from scoring.support.filenames import file_stems
from tests.studies import (
    Exporter,
    photo,
    pooled_study,
    random_study,
    study_report,
    trec_eval,
)


def texts(export):
    return {name: "".join(pieces) for name, pieces in export.files.items()}


def qrels_of(data, graded=False, **choice):
    return texts(Exporter(data, **choice).qrels(graded=graded))["qrels.txt"]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("graded", [False, True])
@pytest.mark.parametrize(
    ("judged", "choice"),
    [
        (1, {}),
        (1, {"split": "test", "systems": ["b"]}),
        (0.5, {"unjudged": "skip"}),
        (0.5, {"unjudged": "skip", "systems": ["c", "a"]}),
        (0.5, {"unjudged": "not-good"}),
    ],
)
def test_other_scorers_give_the_reports_numbers(seed, graded, judged, choice):
    data = random_study(seed, judged=judged, overlap=1 + seed % 3)
    report = study_report(data, **choice)
    qrels, runs = qrels_of(data, graded, **choice), texts(Exporter(data, **choice).runs())
    names = {"MRR": RR, "S@1": Success @ 1, "S@5": Success @ 5, "P@5": P @ 5}

    assert list(runs) == [f"{system}.run" for system in report.systems]
    for run, expected in zip(runs.values(), report.systems.values(), strict=True):
        photos = [{line.split()[0] for line in text.splitlines()} for text in (qrels, run)]
        assert photos[0] == photos[1]
        assert len(photos[0]) == report.photos
        assert {m: np.mean(v) for m, v in trec_eval(qrels, run).items()} == pytest.approx(
            expected, abs=1e-9
        )
        found = ir_measures.calc_aggregate(
            names.values(), ir_measures.read_trec_qrels(qrels), ir_measures.read_trec_run(run)
        )
        assert {name: found[measure] for name, measure in names.items()} == pytest.approx(
            expected, abs=1e-9
        )


@pytest.fixture
def partly_judged():
    photos = [photo("#1", "a:V b:G c:D d:GN"), photo("half", "a:N"), photo("new"), photo("no tags")]
    return pooled_study(photos, {"my run": {"#1": "a a b c d", "half": "a b", "new": "a"}})


def test_the_lines_of_qrels_and_runs(partly_judged):
    assert qrels_of(partly_judged, graded=True) == (
        "%231 0 a 2\n%231 0 b 1\n%231 0 c 0\n%231 0 d 0\nhalf 0 a 0\nno%20tags 0 %no-judgments 0\n"
    )
    assert qrels_of(partly_judged).startswith("%231 0 a 1\n")
    run = texts(Exporter(partly_judged).runs())["my run.run"].splitlines()
    assert run[:2] == ["%231 Q0 a 1 5 my%20run", "%231 Q0 %repeat-2 2 4 my%20run"]
    assert run[-1] == "no%20tags Q0 %no-tags 1 1 my%20run"


@pytest.mark.parametrize(
    ("unjudged", "rows", "said"),
    [
        (
            None,
            ["half 0 a 0"],
            ['1 of 4 photos, not yet judged at all: "new"', "Left out 1 unjudged tag"],
        ),
        ("skip", [], ['2 of 4 photos, not yet fully judged: "half", "new"']),
        ("not-good", ["half 0 a 0", "half 0 b 0", "new 0 a 0"], ["not good: 2 unjudged tags"]),
    ],
)
def test_an_export_says_what_it_left_out(partly_judged, unjudged, rows, said):
    export = Exporter(partly_judged, unjudged=unjudged).qrels()
    assert [
        row for row in texts(export)["qrels.txt"].splitlines() if row.startswith(("half", "new"))
    ] == rows
    for words in [*said, "Provisional", "tied on 1 tag"]:
        assert words in " ".join(export.warnings)


def test_judgments_outlive_the_runs_that_asked_for_them(partly_judged):
    partly_judged.runs = []
    assert "%231 0 a 1\n" in qrels_of(partly_judged)
    with pytest.raises(InputError, match="no runs"):
        Exporter(partly_judged).runs()


def test_before_judging_there_are_runs_but_no_qrels():
    data = pooled_study([photo("1"), photo("2")], {"a": {"1": "sea"}})
    with pytest.raises(InputError, match="is judged yet"):
        Exporter(data).qrels()
    assert len(texts(Exporter(data).runs())["a.run"].splitlines()) == 2


def test_the_pool_names_no_system_and_runs_no_formula():
    data = pooled_study(
        [photo("1", "sea:GG")], {"loud": {"1": ["sea", "=1+1"]}, "other": {"1": "sun"}}
    )
    assert list(
        csv.reader(io.StringIO(texts(Exporter(data, systems=["loud"]).pool())["pool.csv"]))
    ) == [
        ["photo_id", "tag", "outcome", "votes", "asked"],
        ["1", "'=1+1", "unjudged", "0", "true"],
        ["1", "sea", "good", "2", "true"],
    ]


def test_any_system_gets_a_file_of_its_own():
    names = [
        "vote+",
        "50%_a&b",
        "../up",
        "a\\b",
        "<b>",
        "NUL",
        "Run",
        "run",
        "run-2",
        "東" * 100,
        "東" * 99,
        "-rf",
    ]
    assert list(file_stems(names).values()) == [
        *["vote+", "50%_a&b", "%2E.%2Fup", "a%5Cb", "%3Cb%3E", "_NUL", "Run", "run-2", "run-2-2"],
        *["東" * 66, "東" * 66 + "-2", "%2Drf"],
    ]
