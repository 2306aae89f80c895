"""One list of tags per photo, held as integers so that millions of them can be matched at once."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, count, pairwise
from typing import Any, TypeAlias, overload

import numpy as np

Ints: TypeAlias = "np.ndarray[Any, np.dtype[np.integer[Any]]]"
Floats: TypeAlias = "np.ndarray[Any, np.dtype[np.float64]]"
Flags: TypeAlias = "np.ndarray[Any, np.dtype[np.bool_]]"


class Coder:
    """Numbers texts 0, 1, 2, … in order of first appearance."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = defaultdict(count().__next__)
        self.code = self._codes.__getitem__

    def __call__(self, texts: Iterable[str]) -> Ints:
        return np.fromiter(map(self.code, texts), np.int32)

    @property
    def texts(self) -> list[str]:
        return list(self._codes)


def recode(texts: list[str], codes: Ints, rename: Callable[[str], str]) -> tuple[list[str], Ints]:
    """Rename coded texts. Those that become equal get one code."""
    renamed = list(map(rename, texts))
    if renamed == texts:
        return texts, codes
    coder = Coder()
    codes = coder(renamed)[codes]
    return coder.texts, codes


def positions(texts: Sequence[str], among: Sequence[str]) -> Ints:
    """Where each of `texts` stands in `among`; -1 if it does not."""
    if texts == among:
        return np.arange(len(texts))
    find = dict(zip(among, count(), strict=False)).get
    return np.array([find(text, -1) for text in texts], np.int64)


def key_type(above: int) -> "type[np.signedinteger[Any]]":
    """The type for integers below `above`. Where they fit, 32 bits sort twice as fast."""
    return np.int32 if above < 1 << 31 else np.int64


def starts_of(lengths: "Ints | Sequence[int]") -> Ints:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(np.asarray(lengths, np.int64), out=starts[1:])
    return starts


class TagLists(Sequence[list[str]]):
    """List i is `codes[starts[i]:starts[i + 1]]`; a code is a position in `vocabulary`, which has
    no tag twice.
    """

    def __init__(self, vocabulary: list[str], codes: Ints, starts: Ints) -> None:
        self.vocabulary, self.codes, self.starts = vocabulary, codes, starts

    @classmethod
    def of(cls, lists: Sequence[Collection[str]]) -> "TagLists":
        if isinstance(lists, TagLists):
            return lists
        coder = Coder()
        codes = coder(chain.from_iterable(lists))
        return cls(coder.texts, codes, starts_of(list(map(len, lists))))

    @property
    def lengths(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]

    @cached_property
    def code_of(self) -> dict[str, int]:
        return dict(zip(self.vocabulary, count(), strict=False))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @overload
    def __getitem__(self, row: int) -> list[str]: ...
    @overload
    def __getitem__(self, row: slice) -> "TagLists": ...
    def __getitem__(self, row: int | slice) -> "list[str] | TagLists":
        if isinstance(row, slice):
            return self.take(np.arange(len(self))[row])
        row = range(len(self))[row]
        return [
            self.vocabulary[code]
            for code in self.codes[self.starts[row] : self.starts[row + 1]].tolist()
        ]

    def __iter__(self) -> Iterator[list[str]]:
        for start, end in pairwise(self.starts.tolist()):
            yield [self.vocabulary[code] for code in self.codes[start:end].tolist()]

    def take(self, rows: Ints) -> "TagLists":
        """The lists at `rows`; -1 gives an empty one."""
        if len(rows) == len(self) and (rows == np.arange(len(rows))).all():
            return self
        lengths = np.append(self.lengths, 0)[rows]
        starts = starts_of(lengths)
        source = np.repeat(self.starts[rows] - starts[:-1], lengths)
        source += np.arange(len(source))
        return TagLists(self.vocabulary, self.codes[source], starts)

    def keep(self, wanted: Flags) -> "TagLists":
        """Only the entries flagged in `wanted`, which runs along `codes`, and only the tags that
        they use.
        """
        if wanted.all():
            return self
        kept = np.flatnonzero(wanted)
        used = np.bincount(self.codes[kept], minlength=len(self.vocabulary)) > 0
        codes = (np.cumsum(used, dtype=np.int32) - 1)[self.codes[kept]]
        return TagLists(
            list(compress(self.vocabulary, used.tolist())),
            codes,
            np.searchsorted(kept, self.starts),
        )

    def renamed(self, rename: Callable[[str], str]) -> "TagLists":
        return TagLists(*recode(self.vocabulary, self.codes, rename), self.starts)

    def locate(self, entries: Ints) -> tuple[Ints, Ints]:
        """The list, and the rank in it from 1, of each position in `codes`."""
        rows = self.starts.searchsorted(entries, "right") - 1
        return rows, entries - self.starts[rows] + 1

    def keys(self, first: int = 0, last: int | None = None, bits: int = 32) -> Ints:
        """Per entry of lists `first` up to `last`: the list's number from 0, followed by `bits`
        bits of tag code.
        """
        starts = self.starts[first : None if last is None else last + 1]
        rows = np.arange(len(starts) - 1, dtype=key_type(len(starts) << bits))
        keys: Ints = (rows << bits).repeat(starts[1:] - starts[:-1])
        keys += self.codes[starts[0] : starts[-1]]
        return keys


def repeated(keys: Ints) -> Ints:
    """The positions, ascending, of the keys that have come before."""
    ordered = np.sort(keys)
    same = ordered[1:] == ordered[:-1]
    if not same.any():
        return np.empty(0, np.int64)
    return np.sort(keys.argsort(kind="stable")[1:][same])
