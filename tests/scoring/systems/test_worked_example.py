"""The example that docs/baselines.md works out by hand."""

from fractions import Fraction

import numpy as np
import pytest

from scoring.baselines import Strategy, recommend
from scoring.systems.candidates import batches
from scoring.systems.corpus import Corpus

CORPUS = {
    "1": ["eiffel", "paris", "tower"],
    "2": ["eiffel", "paris", "lights"],
    "3": ["night", "city", "lights"],
    "4": ["night", "city", "moon"],
    "5": ["night", "city"],
    "6": ["night", "city"],
}
OWN = ["eiffel", "night"]


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        (Strategy("vote", m=2), {"lights": "2", "city": "1", "paris": "1"}),
        (Strategy("sum", m=2), {"city": "1", "paris": "1", "lights": "3/4"}),
        (
            Strategy("vote+", m=2, ks=2, kd=1, kr=1),
            {"lights": "5/6", "paris": "2/3", "city": "1/2"},
        ),
        (
            Strategy("sum+", m=2, ks=2, kd=1, kr=1),
            {"paris": "2/3", "city": "1/2", "lights": "7/24"},
        ),
    ],
)
def test_scores_and_rankings(strategy, expected):
    assert recommend({"new": OWN}, [strategy], corpus=CORPUS).runs[strategy.name]["new"] == list(
        expected
    )
    corpus = Corpus((photo, None, tags) for photo, tags in CORPUS.items())
    ((_, candidates),) = batches(corpus, [OWN], None, strategy.m)
    scores = candidates.support(strategy) * candidates.descriptiveness(
        strategy.kd, strategy.log_base
    )
    found = dict(zip(np.array(corpus.vocabulary)[candidates.tags[0]], scores[0], strict=True))
    assert found == pytest.approx({tag: float(Fraction(score)) for tag, score in expected.items()})


def test_most_frequent():
    ranking = recommend({"new": OWN}, "most-frequent", corpus=CORPUS).runs["most-frequent"]["new"]
    assert ranking == ["city", "lights", "paris", "moon", "tower"]
