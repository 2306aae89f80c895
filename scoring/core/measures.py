"""The exact-match core, and the measures that are read off it."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from scoring.core.taglists import Floats, Ints, TagLists, positions, repeated
from scoring.errors import InputError, quoted

FLICKR = ("MRR", "S@1", "S@5", "P@5")
HARRISON = ("precision@1", "recall@5", "accuracy@5")

_HARRISON_KINDS = ("precision", "recall", "accuracy")
# Beside our own names, those of trec_eval and ir_measures, where they mean the same.
_KINDS = {
    "mrr": "MRR",
    "rr": "MRR",
    "recip_rank": "MRR",
    "s": "S",
    "success": "S",
    "p": "P",
    "r": "recall",
}
_KINDS |= {kind: kind for kind in _HARRISON_KINDS}

# Ranked tags matched at a time: few enough to stay in the processor's cache.
_BLOCK = 1 << 15
_SIEVE = 6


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

    def within(self, k: int) -> Ints:
        """Per photo, the number of distinct top-k tags that are gold."""
        return np.bincount(self.photos[self.ranks <= k], minlength=len(self.lengths))

    def distinct(self, k: int) -> Ints:
        """Per photo, the number of distinct top-k tags."""
        repeats = np.bincount(
            self.repeat_photos[self.repeat_ranks <= k], minlength=len(self.lengths)
        )
        return np.minimum(self.lengths, k) - repeats

    def first(self) -> Ints:
        """Per photo, the rank of the first hit; 0 without one."""
        first = np.zeros(len(self.lengths), np.int64)
        opens = np.ones(len(self.photos), bool)
        opens[1:] = self.photos[1:] != self.photos[:-1]
        first[self.photos[opens]] = self.ranks[opens]
        return first


def find_hits(rankings: Sequence[Sequence[str]], gold: Sequence[Collection[str]]) -> Hits:
    """Match each photo's ranking with its gold set. Both are given in the same order of photos."""
    if len(rankings) != len(gold):
        raise ValueError(f"{len(rankings)} rankings for {len(gold)} gold sets")
    ranked, wanted = TagLists.of(rankings), TagLists.of(gold)
    # Gold tags take the rankings' codes; those that no ranking has get codes beyond them.
    codes = positions(wanted.vocabulary, ranked.vocabulary)
    beyond = np.arange(len(codes)) + len(ranked.vocabulary)
    codes = np.where(codes < 0, beyond, codes).astype(np.int32)
    wanted = TagLists([], codes.take(wanted.codes), wanted.starts)
    bits = max(_SIEVE, (len(codes) + len(ranked.vocabulary)).bit_length())

    sizes, hits, repeats = wanted.lengths, [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    step = max(1, _BLOCK * len(ranked) // max(1, len(ranked), len(ranked.codes)))
    for first in range(0, len(ranked), step):
        keys = ranked.keys(first, first + step, bits)
        gold_keys = wanted.keys(first, first + step, bits)
        gold_keys.sort()
        twice = gold_keys[1:][gold_keys[1:] == gold_keys[:-1]]
        if len(twice):
            np.subtract.at(sizes, (twice >> bits) + first, 1)
        again = repeated(keys)
        repeats.append(again + ranked.starts[first])
        # Searching is slow, and most tags miss. A table of each photo's last bits of gold codes
        # sieves those out.
        sieve = np.zeros(min(step, len(ranked)) << _SIEVE, bool)
        sieve[_sieve_cells(gold_keys, bits)] = True
        possible = sieve.take(_sieve_cells(keys, bits))
        possible[again] = False
        entries = possible.nonzero()[0]
        keys = keys[entries]
        found = gold_keys.take(gold_keys.searchsorted(keys), mode="clip") == keys
        hits.append(entries[found] + ranked.starts[first])
    return Hits(
        ranked.lengths,
        sizes,
        *ranked.locate(np.concatenate(hits)),
        *ranked.locate(np.concatenate(repeats)),
    )


def _sieve_cells(keys: Ints, bits: int) -> Ints:
    return keys if bits == _SIEVE else (keys >> bits << _SIEVE) | (keys & ((1 << _SIEVE) - 1))


class Measure(NamedTuple):
    """`kind` is MRR, S, P, precision, recall or accuracy. Only MRR can be without a cut-off `k`."""

    kind: str
    k: int | None = None

    @property
    def name(self) -> str:
        return self.kind if self.k is None else f"{self.kind}@{self.k}"

    @property
    def percent(self) -> bool:
        """Whether tables show it in percent, as the HARRISON paper does."""
        return self.kind in _HARRISON_KINDS

    def per_photo(self, hits: Hits) -> Floats:
        if self.k is None or self.kind == "MRR":
            first = hits.first()
            return ((first > 0) & (first <= (self.k or first))) / np.maximum(first, 1)
        found = hits.within(self.k)
        if self.kind == "P":
            return found / self.k
        if self.kind == "precision":
            return found / np.maximum(hits.distinct(self.k), 1)
        if self.kind == "recall":
            return found / np.maximum(hits.gold_sizes, 1)
        return (found > 0).astype(np.float64)


def parse_measure(name: str) -> Measure:
    """The measure called `name`, in any case: `MRR`, `P@5`, `recall@10`."""
    match = re.fullmatch(r"([a-z_]+?)(?:[@_.]([0-9]{1,18}))?", str(name).strip().lower())
    if match and match[1] in _KINDS:
        kind, k = _KINDS[match[1]], int(match[2]) if match[2] else None
        if k or (k is None and kind == "MRR"):
            return Measure(kind, k)
    raise InputError(
        f"{quoted(str(name))} is not a measure. Use MRR, MRR@k, S@k, P@k, precision@k, "
        "recall@k or accuracy@k, where k is a whole number from 1."
    )


def measure_names(text: str) -> list[str]:
    """The names in a text that parts them by commas or spaces."""
    return text.replace(",", " ").split()


def parse_measures(names: Iterable[str]) -> list[Measure]:
    """Each measure once, in the order given.

    One name may hold several, separated by commas or spaces.
    """
    measures = [parse_measure(part) for name in names for part in measure_names(str(name)) or [""]]
    if not measures:
        raise InputError("No measure was given. Name at least one, such as MRR or P@5.")
    return list(dict.fromkeys(measures))
