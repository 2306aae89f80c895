"""p, each tag's chance of being good: a logistic regression with an offset for each tag's text.

A poor p widens the intervals, and biases nothing.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from scoring.core.study import StudyData
from scoring.core.taglists import Flags, Floats, Ints

#: How hard the coefficients, and the offsets of the tags, are pulled towards 0.
RIDGE, TAG_RIDGE = 1.0, 2.0
NEWTON_STEPS = 8
FOLDS = 5
#: With more systems than this, the model sees only what they say together.
MOST_SYSTEMS = 20
#: More grades would cost time, and teach little.
MOST_GRADES = 20_000
_ROWS_AT_ONCE = 50_000

#: What runs over all pairs has single precision, which halves a large study's memory.
Numbers: TypeAlias = "np.ndarray[Any, np.dtype[np.floating[Any]]]"
#: From pairs to one number for each.
Feature = Callable[[Ints], Numbers]


class Model:
    """Of the pooled systems' tags on the flagged photos. It knows nothing of any other."""

    def __init__(self, data: StudyData, photos: Flags) -> None:
        self._data, pairs = data, data.pairs
        self._pairs = np.flatnonzero(pairs.within(photos))
        rankings = [run.rankings for run in data.runs if run.pooled]
        self._ranked = pairs.flags(*(each.pairs for each in rankings)) & pairs.within(photos)
        self._features: list[Feature] = []

        total, highest = np.zeros(len(pairs), np.float32), np.zeros(len(pairs), np.float32)
        for each in rankings:
            # 1 / sqrt(rank), and 0 for a tag that the system lacks. Of repeats, the first counts.
            strength = np.zeros(len(pairs), np.float32)
            np.maximum.at(strength, each.pairs, each.ranks.astype(np.float32) ** -0.5)
            total, highest = total + strength, np.maximum(highest, strength)
            if len(rankings) <= MOST_SYSTEMS:
                self._add_system(strength)
        systems = max(1, len(rankings))
        #: Before any grade: from 5% for a tag that no system has, to 62% for everyone's first.
        self._first_guess = -3 + 3.5 * np.sqrt(total / systems)
        self._add_agreement(total / np.float32(systems**0.5), highest)
        for scores in data.predictions.values():
            self._add_predictions(scores)

    def _add_system(self, strength: Numbers) -> None:
        tags, liking = self._data.pairs.tags, self._tag_means(strength)
        self._features += [
            lambda rows: strength[rows],
            lambda rows: strength[rows] ** 2,
            lambda rows: np.sign(strength[rows]),
            lambda rows: 2 * liking[tags[rows]],
        ]

    def _add_agreement(self, total: Numbers, highest: Numbers) -> None:
        data, pairs = self._data, self._data.pairs
        frequency = np.log1p(pairs.by_tag(self._ranked)) / 2
        pool_size = np.log1p(pairs.by_photo(self._ranked))
        self._features += [
            lambda rows: np.full(len(rows), 2.0),
            lambda rows: total[rows],
            lambda rows: total[rows] ** 2 / 2,
            lambda rows: highest[rows],
            lambda rows: frequency[pairs.tags[rows]],
            lambda rows: pool_size[pairs.photos(rows)],
            lambda rows: 3.0 * data.own[rows],
            lambda rows: 3.0 * data.gold[rows],
        ]

    def _add_predictions(self, scores: Floats) -> None:
        """Only their order counts, so they may be on any scale, or the wrong way round."""
        pairs, given = self._data.pairs, self._ranked & ~np.isnan(scores)
        level, share = np.zeros(len(scores), np.float32), quantiles(scores[given])
        level[given] = np.log(share / (1 - share)) / 1.8
        sizes = pairs.by_photo(given)
        of_photo = np.bincount(pairs.photos(given), level[given], len(sizes)) / (sizes + 1)
        of_tag = self._tag_means(level)
        self._features += [
            lambda rows: 1.0 * given[rows],
            lambda rows: level[rows],
            lambda rows: level[rows] - of_photo[pairs.photos(rows)],
            lambda rows: level[rows] - of_tag[pairs.tags[rows]],
        ]

    def _tag_means(self, values: Numbers) -> Floats:
        """By the tag's text, pulled towards 0 as if by three more photos."""
        pairs, ranked = self._data.pairs, self._ranked
        sums = np.bincount(pairs.tags[ranked], values[ranked], len(pairs.vocabulary))
        return sums / (pairs.by_tag(ranked) + 3)

    def fitted(self) -> Feature:
        """From pairs to their p, by all grades so far. Without any, it goes by the ranks alone."""
        return self._fit(np.flatnonzero(self._ranked & self._data.tally.judged))

    def crossed(self) -> Floats:
        """Every pair's p, from the grades of other photos only, so that no draw sways its own."""
        data, found = self._data, np.zeros(len(self._data.pairs))
        folds = data.photos.positions % FOLDS
        graded = np.flatnonzero(self._ranked & data.tally.judged)
        of_grades, of_pairs = (folds[data.pairs.photos(each)] for each in (graded, self._pairs))
        for fold in range(FOLDS):
            predict, rows = self._fit(graded[of_grades != fold]), self._pairs[of_pairs == fold]
            for start in range(0, len(rows), _ROWS_AT_ONCE):
                part = rows[start : start + _ROWS_AT_ONCE]
                found[part] = predict(part)
        return found

    def _matrix(self, rows: Ints) -> Floats:
        return np.array([feature(rows) for feature in self._features], np.float64).T

    def _fit(self, graded: Ints) -> Feature:
        data, tags = self._data, self._data.pairs.tags
        rows = graded[:: 1 + len(graded) // MOST_GRADES]
        seen, groups = np.unique(tags[rows], return_inverse=True)
        offsets = np.zeros(len(data.pairs.vocabulary))
        coefficients, offsets[seen] = logistic_regression(
            self._matrix(rows), groups, self._first_guess[rows], data.tally.good[rows]
        )

        def predict(rows: Ints) -> Floats:
            change = self._matrix(rows) @ coefficients + offsets[tags[rows]]
            p = _logistic(self._first_guess[rows] + change)
            if data.sample:
                p = np.where(data.sample.known[rows], data.tally.good[rows], p)
            return p

        return predict


def quantiles(values: Floats) -> Floats:
    """Each value's place among them, strictly between 0 and 1. Equal values share theirs."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    shares: Floats = (counts.cumsum() - counts / 2)[places] / max(1, len(values))
    return shares


def _logistic(log_odds: Floats) -> Floats:
    p: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return p


def logistic_regression(
    features: Floats, groups: Ints, fixed: Floats, good: Flags
) -> tuple[Floats, Floats]:
    """The b and u for which `fixed + features @ b + u[groups]` are the likeliest log odds of
    `good`, less `RIDGE |b|² / 2 + TAG_RIDGE |u|² / 2`. Groups are numbered from 0.
    """
    count = int(groups.max(initial=-1)) + 1
    b, u = np.zeros(features.shape[1]), np.zeros(count)

    def log_odds(b: Floats, u: Floats) -> Floats:
        return fixed + features @ b + u[groups]

    def loss(b: Floats, u: Floats) -> float:
        misfit = np.logaddexp(0, np.where(good, -1, 1) * log_odds(b, u)).sum()
        return float(misfit + (RIDGE * b @ b + TAG_RIDGE * u @ u) / 2)

    for _ in range(NEWTON_STEPS):
        p = _logistic(log_odds(b, u))
        weights, misses = p * (1 - p), good - p
        weighted = features.T * weights
        # The offsets' block of the Hessian is diagonal, so it is eliminated first.
        diagonal = np.bincount(groups, weights, count) + TAG_RIDGE
        mixed = np.array([np.bincount(groups, row, count) for row in weighted])
        slope = np.bincount(groups, misses, count) - TAG_RIDGE * u
        step_b = np.linalg.solve(
            weighted @ features + RIDGE * np.eye(len(b)) - (mixed / diagonal) @ mixed.T,
            features.T @ misses - RIDGE * b - mixed @ (slope / diagonal),
        )
        step_u = (slope - mixed.T @ step_b) / diagonal
        # Far from the best fit, a whole step can overshoot.
        size, before = 1.0, loss(b, u)
        while size > 0.01 and loss(b + size * step_b, u + size * step_u) > before + 1e-6:
            size /= 2
        b, u = b + size * step_b, u + size * step_u
    return b, u
