import doctest
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

import scoring

MANUAL = Path(__file__).parents[2] / "docs" / "python-api.md"


def test_the_manual_names_everything_public_and_its_examples_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = MANUAL.read_text("utf-8")
    assert [
        name for name in scoring.__all__ if f"`{name}" not in text or not getattr(scoring, name)
    ] == []
    examples = doctest.DocTestParser().get_doctest(
        text.replace("```", ""), {}, "python-api", None, 0
    )
    failed, tried = doctest.DocTestRunner().run(examples)
    assert (failed, tried > 10) == (0, True)


def test_scoring_loads_nothing_heavy(tmp_path):
    (tmp_path / "gold").write_text("p 0 a 1\n")
    (tmp_path / "run").write_text("photo_id,tag\np,a\n")
    code = """
import sys, scoring
assert "numpy" not in sys.modules
from judging.cli import main
assert main() == 0
scoring.evaluate(gold=scoring.read_gold("gold"), run=scoring.read_run("run"))
assert not {"django", "scipy", "matplotlib", "openpyxl", "jinja2"} & sys.modules.keys()
"""
    child = subprocess.run(
        [sys.executable, "-c", code, "score", "gold", "run"], cwd=tmp_path, capture_output=True
    )
    assert child.returncode == 0, child.stderr


def test_the_result_is_a_plain_dict_of_the_seven_measures():
    scores = scoring.evaluate(gold={"p": ["sea", "sun"]}, run={"p": ["sky", "sea"]})
    assert json.loads(json.dumps(scores)) == {
        **{"MRR": 0.5, "S@1": 0, "S@5": 1, "P@5": 0.2},
        **{"precision@1": 0, "recall@5": 0.5, "accuracy@5": 1},
    }


@pytest.mark.parametrize(
    ("gold", "run"),
    [
        ({"7": {"1"}}, {"7": ("2", "1")}),
        ({"7": {"1": 2, "2": 0}}, {"7": {"1": 0.1, "2": np.float32(0.9)}}),
        ({"7": {"1": True}}, {"7": {"2": 1, "1": 1}}),
        ({7: np.array([1])}, {"7": np.array(["2", "1"])}),
        (pd.Series({7: ["1"]}), pd.Series({7: [2, 1]})),
        ({"7": ["1"]}, {"7": pd.Series({"1": 0.1, "2": 0.9})}),
    ],
)
def test_forms_of_input(gold, run):
    assert scoring.evaluate(gold=gold, run=run, measures="MRR") == {"MRR": 0.5}


@pytest.mark.parametrize(
    ("gold", "run", "message"),
    [
        ({"p": "sea sun"}, {"p": ["sea"]}, "not a list of tags"),
        ({"p": ["sea"]}, {"p": None}, "not a list of tags"),
        ({"p": ["sea"]}, {"p": {"sea", "sun"}}, "has no order"),
        ({"p": ["sea"]}, {"p": {"sea": float("nan")}}, "not a number"),
        ({"p": ["sea"]}, {"p": [("sea", 0.5)]}, "not a tag"),
        ({"p": ["sea"]}, {"p": [["sea"]]}, "flat list"),
        ({"p": ["sea"]}, {"p": [0.1, 0.9]}, "not a tag"),
        ({"p": ["sea"]}, np.ones((1, 1)), "run_from_matrix"),
        ("gold.qrels", {"p": ["sea"]}, "read_gold"),
        ({"p": {"sea": 0.9}}, {"p": ["sea"]}, "swapped"),
        ({}, {"p": ["sea"]}, "no photos"),
        ({1: ["a"], "1": ["b"]}, {"1": ["a"]}, "twice"),
        (
            {"12": ["sea"]},
            {"p9": [], "p12": []},
            'ids look like "12" in one and "p12" in the other',
        ),
    ],
)
def test_bad_input(gold, run, message):
    with pytest.raises(scoring.InputError, match=message):
        scoring.evaluate(gold=gold, run=run)


@pytest.mark.parametrize(
    "arguments", [("sea", ["sea"]), (["sea"], "sea"), (["sea"], ["sea"], 0), ([], [], 1, 2.5)]
)
def test_bad_input_for_one_photo(arguments):
    with pytest.raises(scoring.InputError):
        scoring.compute_metrics(*arguments)


def test_each_case_is_scored_and_warned_of():
    gold = {"repeats": ["a"], "missing": ["a"], "no good tag": []}
    run = {"repeats": ["b", "b", "a", "a"], "no good tag": ["a"], "extra": ["a"]}
    with pytest.warns(scoring.InputWarning) as issued:
        scores = scoring.evaluate(gold=gold, run=run, measures=["MRR", "P@4", "precision@4"])
    assert scores == pytest.approx({"MRR": 1 / 9, "P@4": 1 / 12, "precision@4": 1 / 6})
    assert [str(warning.message) for warning in issued] == scores.warnings
    assert [warning.split(".")[0] for warning in scores.warnings] == [
        'The run lacks 1 photo ("missing") of the gold',
        'The run has 1 photo ("extra") that the gold lacks',
        'The run has 2 repeated tags, on 1 photo ("repeats")',
    ]


@pytest.mark.parametrize(
    ("wanted", "ranked", "option"),
    [
        ("sea", "#Sea", "hashtag"),
        ("STRASSE", "straße", "hashtag"),
        ("newyork", "New York", "flickr"),
        ("é1", "É-1", "flickr"),
    ],
)
def test_spelling_matches_only_on_request(wanted, ranked, option):
    inputs = {"gold": {"p": [wanted]}, "run": {"p": [ranked]}, "measures": "S@1"}
    with pytest.warns(
        scoring.InputWarning, match=f'"{ranked}" and "{wanted}".*--normalize {option}'
    ):
        assert scoring.evaluate(**inputs) == {"S@1": 0}
    assert scoring.evaluate(**inputs, normalize=option) == {"S@1": 1}


def test_tags_that_normalising_joins_count_once():
    with pytest.warns(scoring.InputWarning, match="repeated"):
        scores = scoring.evaluate(
            gold={"p": ["Sea", "sea", "sun"]}, run={"p": ["#sea", "SEA"]}, normalize="hashtag"
        )
    assert (scores["P@5"], scores["recall@5"]) == (0.2, 0.5)


def test_a_run_in_another_vocabulary_is_pointed_out():
    with pytest.warns(scoring.InputWarning, match='no tag that occurs anywhere in the gold.*"17"'):
        scoring.evaluate(gold={"p": ["sea"]}, run={"p": [17]})


@given(
    matrix=st.sampled_from(["float32", "float64", "int8", "uint8", "bool"]).flatmap(
        lambda kind: arrays(
            kind, (3, 20), elements={"allow_nan": False} if "float" in kind else None
        )
    ),
    depth=st.none() | st.integers(1, 25),
)
def test_a_matrix_ranks_by_score_then_vocabulary(matrix, depth):
    vocabulary = [f"t{n}" for n in range(20)]
    run = scoring.run_from_matrix(
        matrix, photos=["a", "b", "c"], vocabulary=vocabulary, depth=depth
    )
    rows = [dict(zip(vocabulary, row, strict=True)) for row in matrix.tolist()]
    assert list(run.values()) == [sorted(row, key=row.get, reverse=True)[:depth] for row in rows]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scores": [[1, np.nan]]}, 'tag "b" for photo "p" is NaN'),
        ({"scores": [[1], [2]]}, r"shape \(2, 1\), but there are 1 photo and 2 tags"),
        ({"scores": [["1", "2"]]}, "matrix of numbers"),
        ({"vocabulary": ["a", "a"]}, '"a" twice'),
        ({"vocabulary": {"b": 1, "a": 0}}, "in the order of the matrix"),
        ({"vocabulary": {"b", "a"}}, "in the order of the matrix"),
        ({"depth": 0}, "whole number from 1"),
    ],
)
def test_bad_matrices(change, message):
    with pytest.raises(scoring.InputError, match=message):
        scoring.run_from_matrix(
            **{"scores": [[1, 2]], "photos": ["p"], "vocabulary": ["a", "b"]} | change
        )


FLAGS = np.array([[1, 1, 0, 0], [0, 0, 0, 1]])
SCORES = np.array([[0.5, 0.1, 0.9, 0.0], [0.3, 0.2, 0.1, 0.25]], np.float32)
TAGS = ["sea", "sun", "sky", "dog"]


@pytest.mark.parametrize(
    "arguments",
    [
        {"gold": FLAGS, "run": SCORES},
        {"gold": FLAGS.astype(bool), "run": SCORES.tolist()},
        {"gold": sparse.csr_matrix(FLAGS), "run": SCORES, "photos": ["p", "q"]},
        {"gold": FLAGS, "run": np.array([[2, 0, 1], [0, 3, 1]])},
        {"gold": FLAGS, "run": np.array([[2, 0, 1], [0, 3, 1]]), "vocabulary": TAGS},
        {"gold": {"p": ["sea", "sun"], "q": ["dog"]}, "run": SCORES, "vocabulary": TAGS},
        {"gold": dict(zip("pq", FLAGS, strict=True)), "run": dict(zip("pq", SCORES, strict=True))},
        {"gold": FLAGS, "run": {"p": ["sky", "sea", "sun"], "q": ["x", "dog"]}, "vocabulary": TAGS},
    ],
)
def test_matrices_are_scored(arguments):
    assert scoring.evaluate(**arguments, measures=["MRR", "recall@3"]) == {
        "MRR": 0.5,
        "recall@3": 1,
    }


def test_flags_are_never_taken_for_tags():
    gold, run = {"p": [1, 0, 0], "q": [0, 1, 0]}, {"p": [1, 0, 0], "q": [0, 0, 1]}
    assert scoring.evaluate(gold=gold, run=run, measures="accuracy@5") == {"accuracy@5": 0.5}
    with pytest.raises(scoring.InputError, match="vocabulary="):
        scoring.evaluate(gold=gold, run={"p": ["sea"]})
    with pytest.raises(scoring.InputError, match="not a tag"):
        scoring.compute_metrics([0, 0, 1], [1, 0, 0])
    with pytest.raises(scoring.InputError, match="swapped"):
        scoring.evaluate(gold=SCORES, run=FLAGS)


@pytest.mark.parametrize("measures", [["MRR", "P@5"], ["MAP", "nDCG@20"], ["recall@30", "bpref"]])
def test_a_matrix_is_cut_only_where_no_measure_looks(measures):
    draw, names = np.random.default_rng(0), [f"t{n}" for n in range(200)]
    flags, scores = draw.random((300, 200)) < 0.01, draw.random((300, 200))
    gold = {str(n): [names[column] for column in row.nonzero()[0]] for n, row in enumerate(flags)}
    whole = {str(n): [names[column] for column in (-row).argsort()] for n, row in enumerate(scores)}
    expected = scoring.evaluate(gold=gold, run=whole, measures=measures)
    assert scoring.evaluate(gold=flags, run=scores, vocabulary=names, measures=measures) == expected


def test_a_run_keyed_by_file_names_finds_its_photos():
    with pytest.warns(scoring.InputWarning, match="matched 1 id by file name"):
        scores = scoring.evaluate(gold={"12": ["sea"]}, run={"img/12.jpg": ["sea"]}, measures="S@1")
    assert scores == {"S@1": 1}
