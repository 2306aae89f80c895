"""The multi-label head: kernel ridge regression from an image's features to its tags.

It has a closed form, so it needs no seed, no learning rate and no stopping rule.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from scoring.core.taglists import Ints
from scoring.support.progress import Progress, silent
from scoring.systems.images.cache import Vectors
from scoring.systems.images.ranking import BLOCK, best_tags

FOLDS = 5
#: The kernel is evaluated against at most so many training images (Nyström's method).
LANDMARKS = 2500
#: A head ranks at most so many tags: the most frequent.
MOST_TAGS = 5000
PENALTIES = tuple(2.0**power for power in range(-5, 8))


@dataclass(frozen=True)
class Ranked:
    #: For each row of the features.
    tags: list[list[str]]
    folds: int
    landmarks: int
    #: Of the head that saw all training images, if one was needed.
    penalty: float | None


def rank_tags(
    features: Vectors,
    training: Mapping[int, Sequence[str]],
    depth: int,
    progress: Progress = silent,
) -> Ranked:
    """`training` gives the tags of some rows; one without tags is not learnt from.

    Each of those rows is ranked by a head that learnt from the other folds, and chose its penalty
    and its vocabulary on them. So a row's own tags have no bearing at all on its ranking.
    """
    rows = np.array(sorted(training))
    landmarks = rows[np.linspace(0, len(rows) - 1, min(LANDMARKS, len(rows))).round().astype(int)]
    basis = _kernel_basis(features, landmarks, progress)
    vocabulary = np.array(sorted({tag for tags in training.values() for tag in tags}), object)
    labels = _label_matrix(training, vocabulary.tolist(), len(features))
    has_tags = np.diff(labels.indptr) > 0

    folds = [rows[first::FOLDS] for first in range(min(FOLDS, len(rows)))]
    taught = [fold[has_tags[fold]] for fold in folds]
    moments = []
    for done, fold in enumerate(taught):
        progress("Preparing the folds", done, len(folds))
        moments.append(_moments(basis, fold))
    # The last head leaves out no fold, and ranks all other rows.
    targets = [*folds, np.setdiff1d(np.arange(len(features)), rows)]
    rankings: list[list[str]] = [[] for _ in features]
    penalty = None
    for number, target in enumerate(targets):
        progress("Training the heads", number, len(targets))
        others = [fold for fold in range(len(folds)) if fold != number]
        seen = [row for fold in others for row in taught[fold].tolist()]
        if not seen or not len(target):
            continue
        head = _fit(basis, labels, np.array(seen), [moments[fold] for fold in others])
        for block in _blocks(target):
            scores = basis[block] @ head.weights + head.offsets
            ranked = best_tags(scores, vocabulary[head.tags], depth)
            for row, tags in zip(block.tolist(), ranked, strict=True):
                rankings[row] = tags
        penalty = head.penalty if number == len(folds) else None
    return Ranked(rankings, len(folds), len(landmarks), penalty)


def _blocks(rows: Ints) -> Iterator[Ints]:
    return (rows[start : start + BLOCK] for start in range(0, len(rows), BLOCK))


def _label_matrix(
    training: Mapping[int, Sequence[str]], vocabulary: list[str], size: int
) -> "sparse.csr_array[np.float32]":
    codes = {tag: code for code, tag in enumerate(vocabulary)}
    pairs = [(row, codes[tag]) for row, tags in training.items() for tag in set(tags)]
    rows, columns = np.array(pairs, np.int32).reshape(-1, 2).T
    return sparse.csr_array((np.ones(len(pairs), np.float32), (rows, columns)), (size, len(codes)))


def _kernel_basis(features: Vectors, landmarks: Ints, progress: Progress) -> Vectors:
    """New features, whose inner products are close to exp(-|x - y|² / w).

    w is the mean squared distance between two landmarks. No tag is looked at.
    """
    centre = features[landmarks].mean(axis=0)
    anchors = features[landmarks] - centre
    lengths = (anchors**2).sum(axis=1)
    width = 2 * lengths.mean() or 1

    def kernel(rows: Ints) -> Vectors:
        points = features[rows] - centre
        distances = (points**2).sum(axis=1)[:, None] + lengths - 2 * (points @ anchors.T)
        values: Vectors = np.exp(-distances.clip(0) / width)
        return values

    values, vectors = linalg.eigh(kernel(landmarks), driver="evd")
    # Images that are all but the same add directions that hold only rounding errors.
    kept = values > 1e-6 * values[-1]
    whitening = vectors[:, kept] / np.sqrt(values[kept])
    basis = np.empty((len(features), whitening.shape[1]), np.float32)
    for block in _blocks(np.arange(len(features))):
        progress("Comparing images", int(block[0]), len(features))
        basis[block] = kernel(block) @ whitening
    return basis


@dataclass(frozen=True)
class _Moments:
    sums: Vectors
    products: Vectors


def _moments(basis: Vectors, rows: Ints) -> _Moments:
    points = basis[rows]
    return _Moments(points.sum(axis=0, dtype=np.float64), points.T @ points)


@dataclass(frozen=True)
class _Head:
    #: The columns of the labels that it scores.
    tags: Ints
    weights: Vectors
    offsets: Vectors
    penalty: float


def _fit(
    basis: Vectors, labels: "sparse.csr_array[np.float32]", rows: Ints, moments: list[_Moments]
) -> _Head:
    """Ridge regression with an intercept, at the penalty that generalised cross-validation picks.

    That is the one with the least RSS / (n - degrees of freedom)².
    """
    size, chosen = len(rows), np.zeros((len(basis), 1), np.float32)
    chosen[rows] = 1
    counts = np.bincount(labels[rows].indices, minlength=labels.shape[1])
    tags = np.sort(np.argsort(-counts, kind="stable")[: min(MOST_TAGS, np.count_nonzero(counts))])
    shares = counts[tags] / size
    mean = np.sum([each.sums for each in moments], axis=0) / size

    scatter = -size * np.outer(mean, mean)
    for each in moments:
        scatter += each.products
    cross = (labels[:, tags] * chosen).T.tocsr() @ basis - size * np.outer(shares, mean)
    values, vectors = linalg.eigh(scatter.astype(np.float32), driver="evd", overwrite_a=True)
    spread = values.clip(0).astype(np.float64)
    rotated = cross.astype(np.float32) @ vectors
    explained = (rotated.astype(np.float64) ** 2).sum(axis=0)
    variation = size * (shares * (1 - shares)).sum()

    def error(penalty: float) -> float:
        residual = variation - (explained * (spread + 2 * penalty) / (spread + penalty) ** 2).sum()
        freedom = size - 1 - (spread / (spread + penalty)).sum()
        return float(residual / max(freedom, 1e-9) ** 2)

    penalty = min(PENALTIES, key=error)
    weights = vectors @ (rotated / (spread + penalty)).astype(np.float32).T
    return _Head(tags, weights, (shares - mean @ weights).astype(np.float32), penalty)
