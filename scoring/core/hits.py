"""The exact-match core: which ranked tags are gold."""

from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from scoring.core.taglists import Flags, Ints, TagLists, repeated

# Ranked tags matched at a time: few enough to stay in the processor's cache.
_BLOCK = 1 << 15
_SIEVE = 6


class Labels(NamedTuple):
    """The labels behind a gold set, those of bad tags included. An unjudged tag has none."""

    #: Per first appearance of a labelled tag in a ranking, sorted by photo and rank.
    photos: Ints
    ranks: Ints
    values: Ints
    #: Per labelled tag of a photo, ranked or not, in any order.
    pool_photos: Ints
    pool_values: Ints
    #: The lowest label of a gold tag.
    min_grade: int = 1


class Hits(NamedTuple):
    """Which ranked tags are gold.

    Photos are numbered from 0, ranks from 1, and hits are sorted by both.
    """

    #: Per photo: the length of its ranking, and the size of its gold set.
    lengths: Ints
    gold_sizes: Ints
    #: Per hit. Only the first appearance of a tag in a ranking can be one.
    photos: Ints
    ranks: Ints
    #: Per later appearance of a tag in a ranking.
    repeat_photos: Ints
    repeat_ranks: Ints
    #: None where the gold only lists good tags.
    labels: Labels | None = None
    #: In place of `labels`, where no measure reads them: every ranked tag is known to have one.
    all_labelled: bool = False

    def tally(self, photos: Ints) -> Ints:
        """Per photo, how often it occurs in `photos`."""
        return np.bincount(photos, minlength=len(self.lengths))

    def within(self, k: int) -> Ints:
        """Per photo, the number of distinct top-k tags that are gold."""
        return self.tally(self.photos[self.ranks <= k])

    def distinct(self, k: int) -> Ints:
        """Per photo, the number of distinct top-k tags."""
        return np.minimum(self.lengths, k) - self.tally(self.repeat_photos[self.repeat_ranks <= k])

    def labelled(self, k: int) -> Ints:
        """Per photo, the number of distinct top-k tags that have a label."""
        if self.all_labelled:
            return self.distinct(k)
        known = self.labels or self
        return self.tally(known.photos[known.ranks <= k])

    def first(self) -> Ints:
        """Per photo, the rank of the first hit; 0 without one."""
        first = np.zeros(len(self.lengths), np.int64)
        opens = np.ones(len(self.photos), bool)
        opens[1:] = self.photos[1:] != self.photos[:-1]
        first[self.photos[opens]] = self.ranks[opens]
        return first

    def all_labels(self) -> Labels:
        """`labels`, or else 1 for each gold tag."""
        if self.labels:
            return self.labels
        pool = np.arange(len(self.lengths)).repeat(self.gold_sizes)
        return Labels(self.photos, self.ranks, np.ones_like(self.ranks), pool, np.ones_like(pool))


def has_bad_labels(values: Ints, min_grade: int) -> bool:
    """Whether labels record the judging of a pool, so that a tag without one is unjudged.

    In a gold that only lists good tags, every other tag is wrong.
    """
    return bool((values < min(1, min_grade)).any())


def labelled_hits(lengths: Ints, labels: Labels, repeat_photos: Ints, repeat_ranks: Ints) -> Hits:
    """The hits that follow from `labels`."""
    good = labels.values >= labels.min_grade
    gold = labels.pool_photos[labels.pool_values >= labels.min_grade]
    sizes = np.bincount(gold, minlength=len(lengths))
    photos, ranks = labels.photos[good], labels.ranks[good]
    return Hits(lengths, sizes, photos, ranks, repeat_photos, repeat_ranks, labels)


def find_hits(rankings: Sequence[Sequence[str]], gold: Sequence[Collection[str]]) -> Hits:
    """Match each photo's ranking with its gold set. Both are given in the same order of photos."""
    ranked, wanted = TagLists.of(rankings), TagLists.of(gold)
    found = _match(ranked, wanted)
    twice, _ = wanted.locate(found.gold_repeats)
    sizes = wanted.lengths - np.bincount(twice, minlength=len(wanted))
    return Hits(ranked.lengths, sizes, *ranked.locate(found.ranked), *ranked.locate(found.repeats))


def find_labelled_hits(ranked: TagLists, labelled: TagLists, values: Ints, min_grade: int) -> Hits:
    """Match each photo's ranking with its labelled tags. `values` runs along their codes.

    A tag that is labelled twice has the higher label.
    """
    found = _match(ranked, labelled, values)
    once: Flags = np.ones(len(values), bool)
    once[found.gold_repeats] = False
    pool = np.arange(len(labelled), dtype=np.int32).repeat(labelled.lengths)
    if len(found.gold_repeats):
        pool, pool_values = pool[once], values[once]
    else:
        pool_values = values
    photos, ranks = ranked.locate(found.ranked)
    labels = Labels(photos, ranks, values[found.gold], pool, pool_values, min_grade)
    return labelled_hits(ranked.lengths, labels, *ranked.locate(found.repeats))


class _Matches(NamedTuple):
    """Positions in the `codes` of the rankings and of the gold."""

    #: Per match. The gold's are given only where it has labels.
    ranked: Ints
    gold: Ints
    #: Per tag that its list has already. Without labels, the gold's are right only as to the list.
    repeats: Ints
    gold_repeats: Ints


def is_covered(ranked: TagLists, labelled: TagLists) -> bool:
    """True only if each photo's ranked tags are all among its labelled ones. It is quicker than
    matching them, and may say False for a tag that is in the vocabulary of `ranked` but unused.
    """
    if not all(map(labelled.code_of.__contains__, ranked.vocabulary)):
        return False
    ranked, bits, step = _aligned(ranked, labelled)
    for first in range(0, len(ranked), step):
        keys, known = (lists.keys(first, first + step, bits) for lists in (ranked, labelled))
        keys.sort()
        known.sort()
        if len(keys) and not len(known):
            return False
        if (known.take(known.searchsorted(keys), mode="clip") != keys).any():
            return False
    return True


def _aligned(ranked: TagLists, wanted: TagLists) -> tuple[TagLists, int, int]:
    """`ranked` in the codes of `wanted`, the bits that a code takes, and the photos in a block."""
    if len(ranked) != len(wanted):
        raise ValueError(f"{len(ranked)} rankings for {len(wanted)} gold sets")
    # Tags that the gold lacks get codes beyond its own.
    known, size = len(wanted.vocabulary), len(ranked.vocabulary)
    codes = np.fromiter(map(wanted.code_of.get, ranked.vocabulary, count(known)), np.int32, size)
    bits = max(_SIEVE, (known + size).bit_length())
    step = max(1, _BLOCK * len(ranked) // max(1, len(ranked), len(ranked.codes)))
    return TagLists([], codes.take(ranked.codes), ranked.starts), bits, step


def _match(ranked: TagLists, wanted: TagLists, values: "Ints | None" = None) -> _Matches:
    ranked, bits, step = _aligned(ranked, wanted)
    none = np.empty(0, np.int64)
    blocks = [_Matches(none, none, none, none)]
    for first in range(0, len(ranked), step):
        keys = ranked.keys(first, first + step, bits)
        gold_keys = wanted.keys(first, first + step, bits)
        start, gold_start = ranked.starts[first], wanted.starts[first]
        order = None if values is None else _order(gold_keys, values[gold_start:][: len(gold_keys)])
        gold_keys.sort()
        twice: Ints = np.flatnonzero(gold_keys[1:] == gold_keys[:-1]) + 1
        again = repeated(keys)
        # Searching is slow, and most tags miss. A table of each photo's last bits of gold codes
        # sieves those out.
        sieve = np.zeros(min(step, len(ranked)) << _SIEVE, bool)
        sieve[_sieve_cells(gold_keys, bits)] = True
        possible = sieve.take(_sieve_cells(keys, bits))
        possible[again] = False
        entries = possible.nonzero()[0]
        keys = keys[entries]
        places = gold_keys.searchsorted(keys)
        found = gold_keys.take(places, mode="clip") == keys
        gold = none
        if order is not None:
            gold, twice = order[places[found]] + gold_start, order[twice]
        blocks.append(_Matches(entries[found] + start, gold, again + start, twice + gold_start))
    return _Matches(*map(np.concatenate, zip(*blocks, strict=True)))


def _order(keys: Ints, values: Ints) -> Ints:
    """What sorts `keys`. Of equal ones, that with the highest value comes first."""
    order = keys.argsort()
    if (np.diff(keys[order]) == 0).any():
        return np.lexsort((-values, keys))
    return order


def _sieve_cells(keys: Ints, bits: int) -> Ints:
    return keys if bits == _SIEVE else (keys >> bits << _SIEVE) | (keys & ((1 << _SIEVE) - 1))
