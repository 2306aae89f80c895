"""From photos' own tags to ranked candidates, many photos at a time."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from scoring.support.progress import Progress, silent
from scoring.systems.corpus import Corpus, Ints, Neighbours, pack, unpack
from scoring.systems.strategies import Strategy

Floats = NDArray[np.float64]

#: Proposals in one batch: enough to keep numpy busy, and few enough to stay in the processor's
#: cache.
BATCH = 100_000


class Candidates:
    """What the own tags of a batch of photos propose, down to rank `m`.

    Any setting up to that m is read off it.

    `tags` has one row per photo: its candidates in ascending order, padded with -1.
    """

    def __init__(
        self,
        corpus: Corpus,
        neighbours: Neighbours,
        own: Sequence[Sequence[int]],
        rows: Ints | None,
        m: int,
    ) -> None:
        photo = np.repeat(np.arange(len(own)), list(map(len, own)))
        tag = np.fromiter(chain.from_iterable(own), np.int64, len(photo))
        source_counts = corpus.counts[tag]
        if rows is None:
            keys = neighbours.of(tag, m)
        else:
            # Only a photo's own row can fall in a list, so the true first m lie within m + that
            # row's length.
            mine = corpus.matrix[rows]
            keys = neighbours.of(tag, m + int(np.diff(mine.indptr).max()))
            counts, others = unpack(keys)
            has = mine[np.repeat(photo, keys.shape[1]), others.ravel()].reshape(keys.shape)
            source, place = np.nonzero((has > 0) & (counts > 0))
            keys[source, place] += (
                corpus.shares(rows[photo[source]], tag[source], others[source, place]) << 32
            )
            keys.sort()
            keys = keys[:, :m]
            source_counts = source_counts - corpus.shares(rows[photo], tag, tag)

        # One entry per proposal: which own tag makes it, at which rank from 0, and into which cell
        # of `tags`.
        real = keys < 0
        self._source, self._rank = np.nonzero(real)
        counts, others = unpack(keys[real])
        self._probability = counts / source_counts[self._source]
        self._source_logs = np.log2(np.maximum(source_counts, 1))
        size = len(corpus.vocabulary)
        found, entry = _distinct(photo[self._source] * size + others)
        found_photo, found_tag = np.divmod(found, max(size, 1))
        column = (
            np.arange(len(found)) - np.searchsorted(found_photo, np.arange(len(own)))[found_photo]
        )
        self.tags = np.full((len(own), int(column.max(initial=0)) + 1), -1)
        cell = found_photo * self.tags.shape[1] + column
        self.tags.ravel()[cell] = found_tag
        self._cell = cell[entry]
        self._m = m

        found_counts = corpus.counts[found_tag]
        if rows is not None:
            at = _find(
                np.repeat(np.arange(len(own)), np.diff(mine.indptr)) * size + mine.indices, found
            )
            found_counts[at] -= corpus.shares(rows[found_photo[at]], found_tag[at], found_tag[at])
        self._logs = np.zeros(self.tags.shape)
        self._logs.ravel()[cell] = np.log2(np.maximum(found_counts, 1))
        self._own = cell[_find(photo * size + tag, found)]

    def support(self, strategy: Strategy) -> Floats:
        """Each cell's score but for the descriptive factor; 0 where it is no candidate."""
        ranks = np.arange(self._m)
        damping = strategy.kr / (strategy.kr + ranks) if strategy.kr else 1.0
        by_rank = np.where(ranks < strategy.m, damping, 0.0)
        weights = by_rank[self._rank]
        if strategy.ks:
            weights *= _closeness(self._source_logs, strategy.ks, strategy.log_base)[self._source]
        if strategy.sums:
            weights *= self._probability
        scores = np.bincount(self._cell, weights, self.tags.size).astype(np.float64, copy=False)
        scores[self._own] = 0
        return scores.reshape(self.tags.shape)

    def descriptiveness(self, kd: float, log_base: float) -> Floats | float:
        return _closeness(self._logs, kd, log_base) if kd else 1.0

    def rank(self, strategy: Strategy, depth: int) -> Ints:
        """Each photo's recommended tags, best first, padded with -1."""
        cells = best_cells(
            self.support(strategy) * self.descriptiveness(strategy.kd, strategy.log_base), depth
        )
        return np.where(cells < 0, -1, self.tags.ravel()[cells])


def best_cells(scores: Floats, depth: int) -> Ints:
    """The flat indices of each row's highest scores above 0, padded with -1.

    Ties at nine decimals go left first.
    """
    height, width = scores.shape
    bits = width.bit_length()
    # Rounded score and column share one integer, which the limits on m and on a photo's tags keep
    # within 63 bits.
    keys = np.arange(width) - ((np.rint(scores * 1e9).astype(np.int64) + 1) << bits)
    keys *= scores > 0
    keys.sort()
    top = keys[:, :depth]
    return np.where(top < 0, (top & ((1 << bits) - 1)) + np.arange(height)[:, None] * width, -1)


def batches(
    corpus: Corpus,
    own_tags: Sequence[Sequence[str]],
    rows: Ints | None,
    m: int,
    progress: Progress = silent,
) -> Iterator[tuple[list[int], Candidates]]:
    """The candidates for each photo's distinct `own_tags`, in batches, with the photos' places.

    `rows` says where the photos themselves stand in the corpus, if they do: each is then counted
    out of its own candidates. Its row holds its own tags, and may hold more.
    """
    codes = corpus.codes
    own = [tuple([codes[tag] for tag in tags if tag in codes]) for tags in own_tags]
    slack = [0] * len(own) if rows is None else np.diff(corpus.matrix.indptr)[rows].tolist()
    neighbours = corpus.neighbours(
        np.fromiter(chain.from_iterable(own), np.int64), m + max(slack, default=0), progress
    )
    # Photos of like size share a batch, so that little of it is padding.
    sizes = [max(len(tags), 1) * (m + extra) for tags, extra in zip(own, slack, strict=True)]
    order = sorted(range(len(own)), key=sizes.__getitem__)
    batch: list[int] = []
    for done, position in enumerate(order, 1):
        batch.append(position)
        if done == len(order) or (len(batch) + 1) * sizes[order[done]] > BATCH:
            yield (
                batch,
                Candidates(
                    corpus,
                    neighbours,
                    [own[i] for i in batch],
                    None if rows is None else rows[batch],
                    m,
                ),
            )
            batch = []


def most_frequent(corpus: Corpus, own_tags: Sequence[Sequence[str]], depth: int) -> list[list[str]]:
    """The commonest tags that each photo lacks.

    A photo adds only to counts of tags that it has, so not to these.
    """
    counts, codes = unpack(np.sort(pack(corpus.counts, np.arange(len(corpus.vocabulary)))))
    needed = depth + max(map(len, own_tags), default=0)
    head = [corpus.vocabulary[code] for code in codes[counts > 0][:needed]]
    return [
        [tag for tag in head[: depth + len(own)] if tag not in own][:depth]
        for own in map(set, own_tags)
    ]


def _closeness(logs: Floats, k: float, base: float) -> Floats:
    return k / (k + np.abs(k - logs / math.log2(base)))


def _distinct(keys: Ints) -> tuple[Ints, Ints]:
    """`np.unique(keys, return_inverse=True)`, three times as fast.

    The positions ride in the keys' spare bits.
    """
    bits = len(keys).bit_length()
    marked = np.sort(keys << bits | np.arange(len(keys)))
    first = np.diff(marked >> bits, prepend=-1) > 0
    inverse = np.empty_like(keys)
    inverse[marked & ((1 << bits) - 1)] = np.cumsum(first) - 1
    return marked[first] >> bits, inverse


def _find(keys: Ints, among: Ints) -> Ints:
    """The positions in the sorted `among` of those `keys` that are there."""
    at = np.searchsorted(among, keys)
    return np.extract(np.append(among, -1)[at] == keys, at)
