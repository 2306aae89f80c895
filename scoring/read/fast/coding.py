"""Numbering the distinct fields of a column with vector operations, for the fast reader.

A field is a row of 8-byte words, filled up with zeros. Hashes only say where to look: fields are
compared in full.
"""

from typing import Any, TypeAlias

import numpy as np

from scoring.core.taglists import Flags, Ints
from scoring.read.entries.columns import Coded

Words: TypeAlias = "np.ndarray[Any, np.dtype[np.uint64]]"

WORD = np.dtype("<u8")
#: In bytes.
WIDEST = 256

_MIXERS = np.array(
    [pow(0x9E3779B97F4A7C15, 2 * n + 1, 1 << 64) for n in range(WIDEST // 8)], np.uint64
)
_MOST_PROBES = 200


class CrowdedError(Exception):
    """So many fields have one hash that they must have been made to."""


def _differ(one: Words, other: Words) -> Flags:
    # Word by word is several times faster than `any` along so short an axis.
    unequal = one != other
    rows: Flags = unequal[:, 0]
    for word in range(1, one.shape[1]):
        rows = rows | unequal[:, word]
    return rows


def _hash(words: Words) -> Words:
    """Its high bits are the good ones. Further words of zeros do not change it."""
    mixed: Words = words[:, 0] * _MIXERS[0]
    for word in range(1, words.shape[1]):
        mixed += words[:, word] * _MIXERS[word]
    mixed ^= mixed >> np.uint64(32)
    mixed *= _MIXERS[1]
    return mixed


def _stacked(parts: list[Words], *, rows: int = 0, width: int = 0) -> Words:
    """The parts below each other, filled up with zeros to at least `rows` and `width`."""
    stack = np.zeros(
        (max(rows, sum(map(len, parts))), max(width, *(part.shape[1] for part in parts))), WORD
    )
    end = 0
    for part in parts:
        stack[end : (end := end + len(part)), : part.shape[1]] = part
    return stack


def _texts(words: Words) -> list[str]:
    return b"\n".join(words.view(f"S{words.shape[1] * 8}").ravel().tolist()).decode().split("\n")


def _run_starts(words: Words) -> Flags:
    starts = np.ones(len(words), bool)
    starts[1:] = _differ(words[1:], words[:-1])
    return starts


class Column:
    """Codes fields through a hash table with open addressing."""

    def __init__(self) -> None:
        self._known: Words = np.zeros((1, 1), WORD)
        self._count = self._rows = 0
        self._slots = np.empty(0, np.int32)
        self._first_rows: list[Ints] = []
        self._codes: list[Ints] = []

    def add(self, words: Words) -> None:
        self._make_room(len(words), words.shape[1])
        if words.shape[1] < self._known.shape[1]:
            words = _stacked([words], width=self._known.shape[1])
        slots, rows = self._home(words), np.arange(self._rows, self._rows + len(words))
        codes = found = self._look_up(words, slots, rows)
        for _ in range(_MOST_PROBES):
            others = _differ(self._known.take(found, axis=0), words).nonzero()[0]
            if not len(others):
                self._codes.append(codes)
                self._rows += len(codes)
                return
            words, rows = words.take(others, axis=0), rows[others]
            slots = (slots[others] + 1) % len(self._slots)
            codes[rows - self._rows] = found = self._look_up(words, slots, rows)
        raise CrowdedError

    def _look_up(self, words: Words, slots: Ints, rows: Ints) -> Ints:
        """The code in each slot. A free slot goes to the first of the rows that want it."""
        found = self._slots.take(slots)
        if found.min() < 0:
            free = (found < 0).nonzero()[0].astype(np.int32)
            wanted = slots[free]
            self._slots[wanted] = len(words)
            np.minimum.at(self._slots, wanted, free)
            winners = free[self._slots.take(wanted) == free]
            end = self._count + len(winners)
            self._slots[slots[winners]] = np.arange(self._count, end)
            self._known[self._count : end] = words.take(winners, axis=0)
            self._first_rows.append(rows[winners])
            self._count, found[free] = end, self._slots.take(wanted)
        return found

    def _home(self, words: Words) -> Ints:
        return (_hash(words) >> np.uint64(65 - len(self._slots).bit_length())).view(np.int64)

    def _make_room(self, rows: int, width: int) -> None:
        needed = self._count + rows
        if needed > len(self._known) or width > self._known.shape[1]:
            self._known = _stacked([self._known[: self._count]], rows=2 * needed, width=width)
        if 3 * needed > len(self._slots):
            self._slots = np.full(1 << (8 * needed).bit_length(), -1, np.int32)
            slots = self._home(self._known[: self._count])
            codes = np.arange(self._count, dtype=np.int32)
            while len(codes):
                free = self._slots.take(slots) < 0
                self._slots[slots[free]] = codes[free]
                waiting = self._slots.take(slots) != codes
                slots, codes = (slots[waiting] + 1) % len(self._slots), codes[waiting]

    def coded(self) -> Coded:
        order = np.concatenate(self._first_rows).argsort(kind="stable")
        renumbered = np.empty(len(order), np.int32)
        renumbered[order] = np.arange(len(order))
        codes = np.concatenate([renumbered.take(part) for part in self._codes])
        return Coded(_texts(self._known.take(order, axis=0)), codes)


class GroupedColumn:
    """For photo ids, which are mostly the same as the one above.

    If each comes in one run, no table is needed.
    """

    def __init__(self) -> None:
        self._starts: list[Flags] = []
        self._heads: list[Words] = []
        self._last = b""
        self._table: Column | None = None

    def add(self, words: Words) -> None:
        starts = _run_starts(words)
        starts[0] = words[0].tobytes().rstrip(b"\0") != self._last
        self._last = words[-1].tobytes().rstrip(b"\0")
        self._starts.append(starts)
        heads = words.take(starts.nonzero()[0], axis=0)
        if len(heads):
            self._heads.append(heads)
        if self._table or len(heads) > 0.9 * len(words):
            self._tabulate()

    def _tabulate(self) -> Column:
        self._table = self._table or Column()
        for heads in self._heads:
            self._table.add(heads)
        self._heads.clear()
        return self._table

    def coded(self) -> Coded:
        starts = np.concatenate(self._starts)
        lengths = np.diff(starts.nonzero()[0], append=len(starts))
        if not self._table:
            hashes = np.sort(np.concatenate([_hash(heads) for heads in self._heads]))
            if (hashes[1:] != hashes[:-1]).all():
                texts = [text for heads in self._heads for text in _texts(heads)]
                return Coded(texts, np.arange(len(texts), dtype=np.int32).repeat(lengths))
        texts, codes = self._tabulate().coded()
        return Coded(texts, codes.repeat(lengths))
