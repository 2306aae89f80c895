"""Putting a study's arrays together, from photos and rankings that come one by one."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from scoring.core.pairs import Pairs
from scoring.core.study import Labels, Photos, StudyData, StudyRun
from scoring.core.taglists import Coder, Flags, Ints, TagLists, positions, starts_of


class _Lists:
    """At most one list of tags for each photo, in any order. No text is kept twice."""

    def __init__(self, coder: Coder) -> None:
        self._code = coder.code
        self._photos, self._lengths, self._codes = array("i"), array("i"), array("i")

    def add(self, photo: int, tags: Sequence[str]) -> None:
        self._photos.append(photo)
        self._lengths.append(len(tags))
        self._codes.fromlist(list(map(self._code, tags)))

    def _rows(self, order: Ints) -> Ints:
        rows = np.full(len(order), -1)
        rows[np.asarray(self._photos)] = np.arange(len(self._photos))
        return rows[order]

    def lacks(self, order: Ints) -> Flags:
        return self._rows(order) < 0

    def finish(self, order: Ints, vocabulary: list[str], recoded: Ints) -> TagLists:
        codes, self._codes = recoded[np.asarray(self._codes)], array("i")
        return TagLists(vocabulary, codes, starts_of(self._lengths)).take(self._rows(order))


class Assembly:
    """Every tag must be in the form that the study matches on."""

    def __init__(self) -> None:
        self._coder = Coder()
        self._photos: list[tuple[str, str, str, int, int]] = []
        self._own, self._gold, self._pool, self._retired = (_Lists(self._coder) for _ in range(4))
        self._pool_rankings: defaultdict[int, _Lists] = defaultdict(lambda: _Lists(self._coder))
        self._runs: dict[str, tuple[_Lists, bool, Mapping[str, Any]]] = {}

    def add_photo(
        self,
        id: str,
        *,
        tags: Iterable[str],
        gold_tags: Iterable[str],
        topic: str,
        split: str,
        overlap: int,
        position: int,
        pool: Sequence[str],
        retired: Sequence[str],
        pool_rankings: Sequence[Sequence[str]],
    ) -> int:
        """Returns the number by which `add_run` knows the photo."""
        number = len(self._photos)
        self._photos.append((id, topic, split, overlap, position))
        self._own.add(number, list(dict.fromkeys(tags)))
        self._gold.add(number, list(dict.fromkeys(gold_tags)))
        self._pool.add(number, pool)
        self._retired.add(number, retired)
        for place, ranking in enumerate(pool_rankings):
            self._pool_rankings[place].add(number, ranking)
        return number

    def add_run(
        self,
        system: str,
        rankings: Iterable[tuple[int, Sequence[str]]],
        *,
        pooled: bool,
        provenance: Mapping[str, Any],
    ) -> None:
        """`rankings` are cut, and each comes with its photo's number."""
        lists = _Lists(self._coder)
        for photo, ranking in rankings:
            lists.add(photo, ranking)
        self._runs[system] = lists, pooled, provenance

    def finish(self, **settings: Any) -> tuple[StudyData, Ints]:
        """The study without its grades, and each photo's place in it, by the photo's number.

        `settings` are fields of `StudyData`. Call this once.
        """
        order = np.array(sorted(range(len(self._photos)), key=self._photos.__getitem__), np.int64)
        vocabulary = sorted(self._coder.texts)
        recoded = positions(self._coder.texts, vocabulary).astype(np.int32)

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
        photos = [self._photos[number] for number in order.tolist()]
        ids, topics, splits, overlaps, places = (
            [photo[column] for photo in photos] for column in range(5)
        )
        return Photos(
            ids=ids,
            own=own,
            gold=gold,
            topics=Labels.of(topics),
            splits=Labels.of(splits),
            overlaps=np.array(overlaps, np.int8),
            positions=np.array(places, np.int64),
        )
