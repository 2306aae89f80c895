"""A corpus as a sparse photos x tags matrix, and the co-occurrence counts that follow from it."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from scoring.support.progress import Progress, silent

Ints = NDArray[np.signedinteger[Any]]

#: The most tag pairs that are counted at a time, which bounds the memory beside the matrix itself.
PAIRS_AT_ONCE = 8_000_000
_CODE = 0xFFFFFFFF


def pack(counts: Ints, tags: Ints) -> Ints:
    """Keys that sort by count descending, then tag ascending.

    Those of a count above 0 are negative.
    """
    return tags - (counts.astype(np.int64) << 32)


def unpack(keys: Ints) -> tuple[Ints, Ints]:
    return -(keys >> 32), keys & _CODE


@dataclass(frozen=True)
class Neighbours:
    """For some tags, the tags that they occur with most often, best first, as `pack` keys."""

    tags: Ints
    starts: Ints
    #: One list after another, then a 0 for padding.
    keys: Ints

    def of(self, tags: Ints, width: int) -> Ints:
        """One row per tag, cut or padded to `width`."""
        distinct, inverse = np.unique(tags, return_inverse=True)
        rows = np.searchsorted(self.tags, distinct)
        places = self.starts[rows, None] + np.arange(width)
        return self.keys[np.where(places < self.starts[rows + 1, None], places, -1)][inverse]


class Corpus:
    """Tagged photos, read once as (id, owner, tags).

    Tags are coded in ascending order, so codes break ties.

    With `once_per_owner`, every count is of owners instead of photos, and a photo without an owner
    is its own. Of several photos with one id, the first counts.
    """

    def __init__(
        self,
        photos: Iterable[tuple[str, str | None, Sequence[str]]],
        *,
        normalize: Callable[[str], str] = str,
        once_per_owner: bool = False,
        progress: Progress = silent,
    ) -> None:
        seen: defaultdict[str, int] = defaultdict(count().__next__)
        code_of = seen.__getitem__
        # Hashes stand in for ids and owners: millions of strings would take more memory than all
        # the rest.
        columns, ends, ids, owners = array("i"), array("q", [0]), array("q"), array("q")
        for photo, owner, tags in photos:
            columns.extend(map(code_of, tags))
            ends.append(len(columns))
            ids.append(hash(photo))
            if once_per_owner:
                owners.append(hash(owner) if owner else 0)
            if not len(ids) % 20_000:
                progress("Reading the corpus", len(ids), None)

        forms = list(map(normalize, seen))
        self.vocabulary = sorted(set(forms))
        self.codes = dict(zip(self.vocabulary, count()))
        recode = np.fromiter(map(self.codes.__getitem__, forms), np.int32, len(forms))
        matrix = _ones(recode[np.asarray(columns)], np.asarray(ends), len(self.vocabulary))
        matrix.sum_duplicates()
        matrix.data[:] = 1
        kept = np.sort(np.unique(np.asarray(ids), return_index=True)[1])
        self.repeats = len(ids) - len(kept)
        self.matrix = matrix[kept] if self.repeats else matrix
        self.tagged = int(np.count_nonzero(np.diff(self.matrix.indptr)))

        self.owners: Ints | None = None
        self.ownerless = 0
        if once_per_owner:
            hashes = np.asarray(owners)[kept]
            _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
            self.owners = np.where(hashes == 0, np.arange(len(kept)), first[inverse])
            self.ownerless = int(np.count_nonzero(np.diff(self.matrix.indptr)[hashes == 0]))

    @cached_property
    def counts(self) -> Ints:
        """n(t) for every tag."""
        if self.owners is None:
            return np.bincount(self.matrix.indices, minlength=len(self.vocabulary))
        return np.bincount(self._uses[0] >> 32, minlength=len(self.vocabulary))

    def neighbours(self, tags: Ints, width: int, progress: Progress = silent) -> Neighbours:
        """The first `width` neighbours of each of `tags`.

        No other row of the co-occurrence matrix is ever made.
        """
        tags = np.unique(tags)
        lists: list[Ints] = []
        for block in self._blocks(tags):
            progress("Counting tag pairs", len(lists), len(tags))
            pairs = self._pairs(block)
            itself = pairs.indices == np.repeat(block, np.diff(pairs.indptr))
            keys = pack(np.where(itself, 0, pairs.data), pairs.indices)
            for row in np.split(keys, pairs.indptr[1:-1]):
                lists.append(np.sort(np.partition(row, width)[:width] if len(row) > width else row))
        starts = np.cumsum([0, *map(len, lists)])
        return Neighbours(tags, starts, np.concatenate([*lists, np.zeros(1, np.int64)]))

    def shares(self, photos: Ints, first: Ints, second: Ints) -> Ints:
        """How much n(first, second) falls without a photo that has both tags.

        Where the two are the same tag, this is about n(first).
        """
        if self.owners is None or not len(photos):
            return np.ones(len(photos), np.int64)
        keys, uses = self._uses
        rows = np.searchsorted(keys, first.astype(np.int64) << 32 | self.owners[photos])
        distinct, inverse = np.unique(rows, return_inverse=True)
        owned = uses[distinct] @ self.matrix
        owned.sort_indices()
        return np.asarray(owned[inverse, second] == 1, np.int64)

    @cached_property
    def _by_tag(self) -> csr_array[np.int32]:
        return csr_array(self.matrix.T)

    @cached_property
    def _uses(self) -> tuple[Ints, csr_array[np.int32]]:
        """Each (tag, owner) that occurs, as a sorted key, and the matrix of its photos."""
        assert self.owners is not None
        photos = self._by_tag.indices
        keys = (
            np.repeat(np.arange(len(self.vocabulary)) << 32, np.diff(self._by_tag.indptr))
            | self.owners[photos]
        )
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        return keys[starts], _ones(
            photos[order], np.append(starts, len(keys)), self.matrix.shape[0]
        )

    def _blocks(self, tags: Ints) -> Iterator[Ints]:
        work = np.cumsum((self._by_tag @ np.diff(self.matrix.indptr).astype(np.int64))[tags])
        yield from filter(len, np.split(tags, np.flatnonzero(np.diff(work // PAIRS_AT_ONCE)) + 1))

    def _pairs(self, tags: Ints) -> csr_array[np.int32]:
        """n(u, c) for each u in `tags`."""
        if self.owners is None:
            return self._by_tag[tags] @ self.matrix
        keys, uses = self._uses
        ends = np.cumsum(np.append(0, self.counts[tags]))
        firsts = np.searchsorted(keys, tags.astype(np.int64) << 32)
        owned = (
            uses[np.repeat(firsts - ends[:-1], self.counts[tags]) + np.arange(ends[-1])]
            @ self.matrix
        )
        owned.data[:] = 1
        pairs: csr_array[np.int32] = _ones(np.arange(ends[-1]), ends, int(ends[-1])) @ owned
        return pairs


def _ones(columns: Ints, ends: Ints, width: int) -> csr_array[np.int32]:
    index: type[np.signedinteger[Any]] = np.int32 if max(len(columns), width) < 2**31 else np.int64
    parts = (
        np.ones(len(columns), np.int32),
        columns.astype(index, copy=False),
        ends.astype(index, copy=False),
    )
    return csr_array(parts, shape=(len(ends) - 1, width))
