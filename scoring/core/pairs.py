"""A study's tags as arrays.

A pair is one tag of one photo. Pairs are numbered in the order of photo and tag, so a set of tags
for each photo is one array of flags over the pairs, as a set of photos is one over the photos.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count, repeat

import numpy as np

from scoring.core.hits import Hits
from scoring.core.patterns import distinct, narrowed
from scoring.core.taglists import Coder, Flags, Ints, TagLists, key_type, repeated, starts_of
from scoring.core.tags import normalizer


class Rankings:
    """One ranking for each photo. Each array has an entry for each ranked tag."""

    def __init__(self, pairs: Ints, lengths: Ints) -> None:
        self.pairs, self.starts = pairs, starts_of(lengths)

    @property
    def lengths(self) -> Ints:
        """By photo."""
        return np.diff(self.starts)

    @cached_property
    def photos(self) -> Ints:
        return np.arange(len(self.starts) - 1, dtype=np.int32).repeat(self.lengths)

    @cached_property
    def ranks(self) -> Ints:
        return narrowed(np.arange(1, len(self.pairs) + 1) - self.starts[self.photos])

    @cached_property
    def repeats(self) -> Ints:
        """The entries whose tag stands higher in the same ranking too."""
        return repeated(self.pairs)

    def of(self, photo: int) -> Ints:
        return self.pairs[self.starts[photo] : self.starts[photo + 1]]

    def slots(self, photos: Ints, depth: int) -> Ints:
        """A row for each of the photos, with the pair at each rank; -1 for a repeat or no tag."""
        pairs = np.append(self.pairs, -1)
        pairs[self.repeats] = -1
        entries = self.starts[photos, None] + np.arange(depth)
        return pairs[np.where(entries < self.starts[photos + 1, None], entries, -1)]

    def without(self, unwanted: Flags) -> "Rankings":
        """Lower tags move up into the places of the `unwanted` pairs."""
        kept = np.flatnonzero(~unwanted.take(self.pairs))
        return Rankings(self.pairs[kept], np.diff(kept.searchsorted(self.starts)))

    def hits(self, photos: Flags, good: Flags, gold_sizes: Ints) -> Hits:
        """As `find_hits`, for the flagged `photos` alone. `gold_sizes` runs over all photos."""
        is_hit = good.take(self.pairs)
        is_hit[self.repeats] = False
        numbers = np.cumsum(photos) - 1

        def located(entries: Ints) -> tuple[Ints, Ints]:
            entries = entries[photos.take(self.photos.take(entries))]
            ranks = self.ranks.take(entries).astype(np.int32)
            return numbers.take(self.photos.take(entries)), ranks

        return Hits(
            self.lengths[photos],
            gold_sizes[photos],
            *located(np.flatnonzero(is_hit)),
            *located(self.repeats),
        )


class Pairs:
    """Every tag that is in one of `lists`, photo by photo. The lists share a sorted vocabulary."""

    def __init__(self, lists: Sequence[TagLists]) -> None:
        self.vocabulary, photos = lists[0].vocabulary, len(lists[0])
        self._bits = len(self.vocabulary).bit_length()
        key = key_type((photos + 1) << self._bits)
        self._keys: Ints = np.empty(0, key)
        for each in lists:
            self._keys = distinct(np.concatenate([self._keys, each.keys(bits=self._bits)]))
        #: Places in the vocabulary.
        self.tags: Ints = narrowed(self._keys & ((1 << self._bits) - 1))
        #: The number of each photo's first pair.
        self.starts = self._keys.searchsorted(np.arange(photos + 1, dtype=key) << self._bits)

    def __len__(self) -> int:
        return len(self._keys)

    def photos(self, pairs: "Ints | Flags") -> Ints:
        """The photo of each."""
        return self._keys[pairs] >> self._bits

    @cached_property
    def _codes(self) -> dict[str, int]:
        return dict(zip(self.vocabulary, count(), strict=False))

    @cached_property
    def loose_forms(self) -> Ints:
        """A number for each tag of the vocabulary, shared by those that could normalise alike."""
        hashtag, flickr = normalizer("hashtag"), normalizer("flickr")
        return Coder()(flickr(hashtag(tag)) for tag in self.vocabulary)

    def codes(self, tags: Iterable[str]) -> Ints:
        """The places of `tags` in the vocabulary; for an unknown one, the place after its end."""
        return np.fromiter(map(self._codes.get, tags, repeat(len(self.vocabulary))), np.int32)

    def texts(self, pairs: Ints) -> list[str]:
        return list(map(self.vocabulary.__getitem__, self.tags[pairs].tolist()))

    def of(self, photo: int, flagged: Flags) -> Ints:
        """One photo's pairs among the `flagged`."""
        start, end = self.starts[photo], self.starts[photo + 1]
        pairs: Ints = flagged[start:end].nonzero()[0] + start
        return pairs

    def find(self, photos: Ints, codes: Ints) -> Ints:
        """The number of each pair; -1 where there is none."""
        return self._find((photos.astype(self._keys.dtype) << self._bits) + codes)

    def _find(self, keys: Ints) -> Ints:
        if not len(self):
            return np.full(len(keys), -1, np.int32)
        places = self._keys.searchsorted(keys).astype(np.int32)
        places[self._keys.take(places, mode="clip") != keys] = -1
        return places

    def rankings(self, lists: TagLists) -> Rankings:
        """Of lists that the pairs were made from."""
        return Rankings(self._find(lists.keys(bits=self._bits)), lists.lengths)

    def among(self, lists: TagLists) -> Flags:
        """The pairs whose tag is in their photo's list."""
        found = self._find(lists.keys(bits=self._bits))
        return self.flags(found[found >= 0])

    def flags(self, *numbers: Ints) -> Flags:
        """The set of the pairs with these numbers."""
        flags = np.zeros(len(self), bool)
        for each in numbers:
            flags[each] = True
        return flags

    def within(self, photos: Flags) -> Flags:
        """All pairs of the flagged photos."""
        return photos.repeat(np.diff(self.starts))

    def by_photo(self, flagged: Flags) -> Ints:
        """How many of the `flagged` pairs each photo has."""
        return np.diff(np.flatnonzero(flagged).searchsorted(self.starts))

    def on_photos(self, flagged: Flags) -> Flags:
        """The photos that have one of the `flagged` pairs."""
        return self.by_photo(flagged) > 0

    def by_tag(self, flagged: Flags) -> Ints:
        """On how many photos each tag of the vocabulary is `flagged`."""
        return np.bincount(self.tags[flagged], minlength=len(self.vocabulary))
