"""The head, on simulated features. It needs no model."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from scoring.systems.images import head
from scoring.systems.images.head import rank_tags
from scoring.systems.images.ranking import best_tags

TAGS = list("abcdef")


def simulated(rows, training):
    random = np.random.default_rng(0)
    has = random.random((rows, len(TAGS))) < 0.3
    has[np.arange(rows), random.integers(len(TAGS), size=rows)] = True
    features = has @ random.normal(size=(len(TAGS), 12)) + random.normal(size=(rows, 12))
    tags = {row: [TAGS[tag] for tag in np.flatnonzero(has[row])] for row in range(training)}
    return features.astype(np.float32), has, tags


def textbook(features, has, training, penalty):
    """The matrix from labels to scores of kernel ridge regression with an intercept, in its dual
    form, and the scores.
    """
    distances = cdist(features, features[:training], "sqeuclidean")
    kernel = np.exp(-distances / distances[:training].mean())
    ones = np.ones((training, 1))
    system = np.block([[kernel[:training] + penalty * np.eye(training), ones], [ones.T, 0]])
    hat = np.hstack([kernel, np.ones((len(kernel), 1))]) @ np.linalg.inv(system)[:, :training]
    return hat[:training], hat @ has[:training]


def test_it_is_kernel_ridge_regression_at_the_best_penalty():
    features, has, tags = simulated(110, 80)

    def generalised_error(penalty):
        hat, scores = textbook(features, has, 80, penalty)
        return ((scores[:80] - has[:80]) ** 2).sum() / (80 - np.trace(hat)) ** 2

    ranked = rank_tags(features, tags, 3)
    assert head.PENALTIES[0] < ranked.penalty == min(head.PENALTIES, key=generalised_error)
    scores = textbook(features, has, 80, ranked.penalty)[1][80:]
    assert ranked.tags[80:] == [[TAGS[tag] for tag in np.argsort(-row)[:3]] for row in scores]


@pytest.mark.parametrize("row", [0, 7, 39])
@pytest.mark.parametrize("changed", [["only mine", "f"], []])
def test_a_training_rows_tags_have_no_bearing_on_its_ranking(row, changed):
    features, _, tags = simulated(50, 40)
    before, after = (rank_tags(features, each, 10).tags for each in (tags, tags | {row: changed}))
    assert after[row] == before[row]
    assert after != before


def test_few_landmarks_rank_nearly_as_well_as_all(monkeypatch):
    features, has, tags = simulated(1500, 1100)

    def precision():
        ranked = rank_tags(features, tags, 1).tags
        return np.mean([has[row, TAGS.index(top)] for row, [top] in enumerate(ranked)])

    whole = precision()
    monkeypatch.setattr(head, "LANDMARKS", 60)
    assert precision() > whole - 0.02 > 0.9


def test_rows_that_are_all_the_same_get_the_most_frequent_tags():
    tags = {0: ["b", "a"], 1: ["b"], 2: ["b", "c", "a"]}
    ranked = rank_tags(np.ones((4, 3), np.float32), tags, 10)
    assert ranked.tags[3] == ["b", "a", "c"]
    assert ranked.tags[2] == ["b", "a"]
    assert ranked.folds == 3


def test_only_the_most_frequent_tags_are_ranked(monkeypatch):
    monkeypatch.setattr(head, "MOST_TAGS", 2)
    features = simulated(21, 20)[0]
    tags = {row: ["all", f"rare{row}", *(["half"] if row % 2 else [])] for row in range(20)}
    assert sorted(rank_tags(features, tags, 10).tags[20]) == ["all", "half"]


def test_ties_go_to_the_first_tag():
    scores = np.array([[1, 2, 2, 2], [0, 0, 0, 5]], np.float32)
    assert best_tags(scores, np.array(list("abcd"), object), 2) == [["b", "c"], ["d", "a"]]
