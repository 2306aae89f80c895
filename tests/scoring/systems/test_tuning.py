import random
from dataclasses import replace
from itertools import product

import pytest
import pytrec_eval
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.baselines import PhotoRecord, Strategy, recommend, tune
from scoring.errors import InputError
from scoring.systems.sampling import hidden_tags
from tests.scoring.systems.plain import plain_ranking

GRID = {"m": [4, 2], "ks": [0, 2], "kd": [0, 3], "kr": [0, 1]}
TAGS = list("abcdefghijkl")
TREC = {"MRR": "recip_rank", "S@1": "success_1", "S@5": "success_5", "P@5": "P_5"}


def study(seed, size=14):
    draw = random.Random(seed)
    photos = [
        PhotoRecord(
            f"p{i}",
            tags=draw.sample(TAGS, draw.randint(0 if i else 2, 6)),
            owner=f"owner{draw.randrange(5)}",
            split="test" if i % 2 else "train",
        )
        for i in range(size)
    ]
    return photos, {p.id: {tag: draw.randrange(2) for tag in draw.sample(TAGS, 8)} for p in photos}


@settings(max_examples=20)
@given(seed=st.integers(0, 1000), judged=st.booleans(), once=st.booleans(), outside=st.booleans())
def test_every_setting_scores_as_the_plain_definition_does_in_trec_eval(
    seed, judged, once, outside
):
    photos, labels = study(seed)
    corpus = study(seed + 1, 30)[0] if outside else None
    tuning = tune(
        photos,
        judgments=labels if judged else None,
        grid=GRID,
        once_per_owner=once,
        corpus=corpus,
        seed=5,
    )
    train = [p for p in photos if p.split == "train" and (judged or len(p.tags) > 1)]
    hidden = {p.id: set() if judged else hidden_tags(p.id, p.tags, 0.5, 5) for p in train}
    qrels = {p.id: labels[p.id] if judged else dict.fromkeys(hidden[p.id], 1) for p in train}
    evaluator = pytrec_eval.RelevanceEvaluator(qrels, {"recip_rank", "success", "P"})

    assert len(tuning.trials) == 2 + 2 + 16 + 16
    assert (tuning.photos, tuning.against) == (len(train), "judgments" if judged else "hidden tags")
    for trial in [*tuning.trials, *tuning.defaults.values()]:
        run = {}
        for p in train:
            seen = [tag for tag in p.tags if tag not in hidden[p.id]]
            others = (
                corpus[len(photos) :] if outside else [other for other in photos if other is not p]
            )
            run[p.id] = plain_ranking(
                seen, others, trial.strategy.name, once_per_owner=once, **trial.strategy.parameters
            )
        found = evaluator.evaluate(
            {p: {t: 10.0 - r for r, t in enumerate(tags)} for p, tags in run.items() if tags}
        )
        expected = {
            ours: sum(each[theirs] for each in found.values()) / len(train)
            for ours, theirs in TREC.items()
        }
        assert trial.scores == pytest.approx(expected)
        assert trial.objective == pytest.approx((expected["MRR"] + expected["P@5"]) / 2)
        marks = [tag in labels[p] for p, tags in run.items() for tag in tags]
        assert trial.judged == (pytest.approx(sum(marks) / len(marks)) if judged else None)

    for name, best in tuning.best.items():
        mine = [trial for trial in tuning.trials if trial.strategy.name == name]
        top = [trial for trial in mine if trial.objective > max(t.objective for t in mine) - 1e-10]
        assert best == min(top, key=lambda trial: tuple(trial.strategy.parameters.values()))
    chosen = [trial.strategy for trial in tuning.best.values()]
    assert (
        tuning.recommendations.runs
        == recommend(photos, chosen, corpus=corpus, once_per_owner=once).runs
    )


def test_small_batches_change_nothing(monkeypatch):
    photos, labels = study(1)
    whole = tune(photos, judgments=labels, grid=GRID)
    monkeypatch.setattr("scoring.systems.candidates.BATCH", 1)
    for one, other in zip(
        whole.trials, tune(photos, judgments=labels, grid=GRID).trials, strict=True
    ):
        assert (one.scores, one.judged) == (pytest.approx(other.scores), other.judged)


def test_test_photos_judgments_and_gold_tags_play_no_part():
    photos, labels = study(2)
    for_test = {p.id: labels[p.id] for p in photos if p.split == "test"}
    flipped = labels | {
        photo: {tag: 1 - label for tag, label in tags.items()} for photo, tags in for_test.items()
    }
    assert (
        tune(photos, judgments=labels, grid=GRID).trials
        == tune(photos, judgments=flipped, grid=GRID).trials
    )
    gilded = [replace(p, gold_tags=["a", "b"]) for p in photos]
    assert tune(gilded, judgments=for_test, grid=GRID).trials == tune(photos, grid=GRID).trials


def test_ties_go_to_the_smallest_parameters():
    photos = {"1": ["a"], "2": ["a", "b"]}
    tuning = tune(
        photos, training=["1"], judgments={"1": {"b": 2}}, grid={"m": [9, 3], "kd": [4, 2]}
    )
    assert tuning.best["vote+"].strategy == Strategy("vote+", m=3, ks=0, kd=2, kr=0)
    assert tuning.best["vote+"].scores == {"MRR": 1, "S@1": 1, "S@5": 1, "P@5": 0.2}
    assert tuning.warnings == []


def test_a_chosen_measure_picks_another_winner():
    corpus = {"1": ["a", "x"], "2": ["a", "x"], "3": ["a", "y"]}
    options = {
        "training": ["p"],
        "judgments": {"p": {"x", "y"}},
        "corpus": corpus,
        "grid": {"m": [1, 2]},
    }
    by_mrr, by_recall = (
        tune({"p": ["a"]}, "sum", measures=name, **options) for name in ("MRR", "recall@5")
    )
    assert (by_mrr.best["sum"].strategy.m, by_recall.best["sum"].strategy.m) == (1, 2)
    assert [trial.objective for trial in by_recall.trials] == [0.5, 1]
    assert (
        "The best m of sum is the largest tried, 2. A larger one may do better." in by_recall.notes
    )
    assert by_recall.recommendations.provenance["sum"] == {
        "strategy": "sum",
        "parameters": {"m": 2},
        "corpus": "a given corpus (3 tagged photos)",
        "once_per_owner": False,
        "tuned_on": "train",
        "tuned_for": "recall@5",
        "tuned_against": "judgments",
    }


def test_unjudged_tags_are_reported():
    photos = {"1": ["a"], "2": ["a", "b", "c"], "3": ["b"]}
    tuning = tune(photos, "sum", training=["1", "3"], judgments={"1": {"b": 0, "c": -1}})
    assert tuning.best["sum"].judged == 0.25
    assert [warning[:38] for warning in tuning.warnings] == [
        "1 training photo has no judgment, whic",
        "Some settings have only 25% of their t",
        "Every setting of sum scores 0, so the ",
    ]


def test_the_default_grid_holds_the_papers_settings():
    tuning = tune(study(3)[0])
    assert set(map(Strategy, tuning.best)) < {trial.strategy for trial in tuning.trials}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"training": []}, "No photo is in the train split"),
        ({"training": ["2"]}, "nothing to tune against"),
        ({"strategies": ["most-frequent"]}, "no parameter to tune"),
        ({"strategies": ["sum"], "grid": {"ks": [1]}}, "not a parameter of sum"),
        ({"grid": {"m": []}}, "no value of m"),
        ({"grid": {"m": [0]}}, "whole number"),
        ({"grid": dict(product(["m", "ks", "kd"], [range(1, 100)]))}, "limit is 100,000"),
        ({"measures": ["ERR"]}, "not a measure"),
        ({"measures": ["nDCG"]}, "not enough for nDCG"),
        ({"hide": 1}, "between 0 and 1"),
    ],
)
def test_bad_input_is_explained(options, message):
    with pytest.raises(InputError, match=message):
        tune({"1": ["a", "b"], "2": ["a"]}, **{"training": ["1"]} | options)
