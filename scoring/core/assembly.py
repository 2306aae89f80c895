"""Putting a study's arrays together, from photos and rankings that come in batches."""

import sys
from array import array
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import numpy as np

from scoring.core.pairs import Pairs
from scoring.core.patterns import narrowed
from scoring.core.study import Labels, Photos, StudyData, StudyRun
from scoring.core.taglists import Coder, Flags, Ints, TagLists, positions, starts_of

Lists = Sequence[Collection[str]]


class PhotoColumns(NamedTuple):
    """Some photos. See `Photos` and `PhotoVotes` for what each column means."""

    ids: Sequence[str]
    topics: Sequence[str]
    splits: Sequence[str]
    overlaps: Sequence[int]
    positions: Sequence[int]
    own: Lists
    gold: Lists
    pool: Lists
    retired: Lists
    pool_rankings: Sequence[Lists]


class _Lists:
    """At most one list of tags for each photo, in any order. No text is kept twice."""

    def __init__(self, coder: Coder) -> None:
        self._coder = coder
        self._photos: list[Ints] = [np.empty(0, np.int32)]
        self._lengths, self._codes = self._photos.copy(), self._photos.copy()

    def add(self, photos: Sequence[int], lists: Lists) -> None:
        self._photos.append(np.array(photos, np.int32))
        self._lengths.append(np.fromiter(map(len, lists), np.int32))
        self._codes.append(narrowed(self._coder(chain.from_iterable(lists))))

    def _rows(self, order: Ints) -> Ints:
        rows, photos = np.full(len(order), -1), np.concatenate(self._photos)
        rows[photos] = np.arange(len(photos))
        return rows[order]

    def lacks(self, order: Ints) -> Flags:
        return self._rows(order) < 0

    def finish(self, order: Ints, vocabulary: list[str], recoded: Ints) -> TagLists:
        codes = np.concatenate([recoded[part] for part in self._codes])
        self._codes.clear()
        starts = starts_of(np.concatenate(self._lengths))
        return TagLists(vocabulary, codes, starts).take(self._rows(order))


class Assembly:
    """Photos are numbered from 0 as they are added. Tags must be normalised already."""

    def __init__(self) -> None:
        self._coder = Coder()
        self._ids: list[str] = []
        self._topics: list[str] = []
        self._splits: list[str] = []
        self._overlaps, self._positions = array("b"), array("q")
        self._own, self._gold, self._pool, self._retired = (_Lists(self._coder) for _ in range(4))
        self._pool_rankings: defaultdict[int, _Lists] = defaultdict(lambda: _Lists(self._coder))
        self._runs: dict[str, tuple[_Lists, bool, Mapping[str, Any]]] = {}

    def add_photos(self, photos: PhotoColumns) -> None:
        numbers = range(len(self._ids), len(self._ids) + len(photos.ids))
        self._ids += photos.ids
        self._topics += map(sys.intern, photos.topics)
        self._splits += map(sys.intern, photos.splits)
        self._overlaps.extend(photos.overlaps)
        self._positions.extend(photos.positions)
        self._own.add(numbers, list(map(dict.fromkeys, photos.own)))
        self._gold.add(numbers, list(map(dict.fromkeys, photos.gold)))
        self._pool.add(numbers, photos.pool)
        self._retired.add(numbers, photos.retired)
        for place, rankings in enumerate(zip_longest(*photos.pool_rankings, fillvalue=())):
            self._pool_rankings[place].add(numbers, rankings)

    def add_run(self, system: str, *, pooled: bool, provenance: Mapping[str, Any]) -> None:
        self._runs[system] = _Lists(self._coder), pooled, provenance

    def add_rankings(self, system: str, photos: Sequence[int], rankings: Lists) -> None:
        """Some photos' numbers, and their cut rankings."""
        self._runs[system][0].add(photos, rankings)

    def finish(self, **settings: Any) -> tuple[StudyData, Ints]:
        """The study without its grades, and each photo's place in it, by the photo's number.

        `settings` are fields of `StudyData`. Call this once.
        """
        order = np.array(sorted(range(len(self._ids)), key=self._ids.__getitem__), np.int64)
        vocabulary = sorted(self._coder.texts)
        recoded = narrowed(positions(self._coder.texts, vocabulary))

        def finished(lists: _Lists) -> TagLists:
            return lists.finish(order, vocabulary, recoded)

        own, gold, pool, retired = map(finished, (self._own, self._gold, self._pool, self._retired))
        ranked = {system: finished(lists) for system, (lists, _, _) in self._runs.items()}
        pairs = Pairs([pool, retired, *ranked.values()])
        runs = [
            StudyRun(system, pairs.rankings(ranked.pop(system)), lists.lacks(order), pooled, source)
            for system, (lists, pooled, source) in sorted(self._runs.items())
        ]
        in_pool = pairs.among(pool)
        data = StudyData(
            photos=self._columns(order, own, gold),
            runs=runs,
            pairs=pairs,
            pool=in_pool,
            was_pooled=in_pool | pairs.among(retired),
            own=pairs.among(own),
            gold=pairs.among(gold),
            pool_rankings=[pairs.rankings(finished(each)) for each in self._pool_rankings.values()],
            **settings,
        )
        return data, order.argsort().astype(np.int32)

    def _columns(self, order: Ints, own: TagLists, gold: TagLists) -> Photos:
        def ordered(texts: list[str]) -> list[str]:
            return list(map(texts.__getitem__, order))

        return Photos(
            ids=ordered(self._ids),
            own=own,
            gold=gold,
            topics=Labels.of(ordered(self._topics)),
            splits=Labels.of(ordered(self._splits)),
            overlaps=np.array(self._overlaps)[order],
            positions=np.array(self._positions)[order],
        )
