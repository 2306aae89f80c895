"""The fast reader for regular TREC files: it splits bytes with vector operations and never makes a string per line.

It returns None for anything unusual, be it a comment, an extra column or a fault, and the plain reader takes over.
So it words no errors, and whatever it does return is exactly what the plain reader would.
"""

import codecs
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from scoring.files.entries import Coded, Entries
from scoring.files.source import Source
from scoring.files.trec.plain import line_of
from scoring.taglists import Floats, Ints

#: Fields as rows of 8-byte words, filled up with zeros.
Words: TypeAlias = "np.ndarray[Any, np.dtype[np.uint64]]"

CHUNK = 1 << 19
_WIDEST = 256
_WORD = np.dtype("<u8")
# Room to read a whole row of words at any field. It is no white space, so it splits nothing.
_PADDING = b"~" * _WIDEST
_MIXERS = np.array([pow(0x9E3779B97F4A7C15, 2 * n + 1, 1 << 64) for n in range(_WIDEST // 8)], np.uint64)
_ZEROS, _HIGH_BITS = np.uint64(0x3030303030303030), np.uint64(0x8080808080808080)


class _UnusualError(Exception):
    pass


def _require(condition: object) -> None:
    if not condition:
        raise _UnusualError


class _Lines:
    """Whole lines of `columns` fields each."""

    def __init__(self, text: bytes, columns: int) -> None:
        if not text.isascii():
            _require(codecs.BOM_UTF8 not in text)
            text.decode()
        self.data = b"".join((_PADDING, b"\n", text, _PADDING))
        self.bytes = np.frombuffer(self.data, np.uint8)
        gaps = np.flatnonzero(self.bytes <= 32)
        marks = self.bytes[gaps]
        breaks = marks == 10
        lines, returns = np.count_nonzero(breaks), np.count_nonzero(marks == 13)
        _require(lines + returns + np.count_nonzero(marks == 32) + np.count_nonzero(marks == 9) == len(marks))
        _require(not returns or np.count_nonzero(self.bytes[gaps[breaks] - 1] == 13) == returns)
        lengths = gaps[1:] - gaps[:-1]
        lengths -= 1
        if lengths.all():
            starts = gaps[:-1]
            _require(len(starts) == (lines - 1) * columns and breaks[::columns].all())
        else:
            fields = np.flatnonzero(lengths > 0)
            starts, lengths = gaps[fields], lengths[fields]
            _require(len(fields) % columns == 0)
            line = np.cumsum(breaks, dtype=np.int32)
            first, last = line[fields[::columns]], line[fields[columns - 1 :: columns]]
            _require((first == last).all() and (first[1:] > last[:-1]).all())
            _require((np.diff(gaps[breaks]) < _WIDEST * 8).all())
        # Where the gap before each field is, and how long the field.
        self.gaps, self.lengths = starts.reshape(-1, columns), lengths.reshape(-1, columns)
        _require(lengths.max(initial=0) <= _WIDEST)
        _require(b"#" not in text or (self.bytes[self.gaps[:, 0] + 1] != ord("#")).all())

    def __len__(self) -> int:
        return len(self.gaps)

    def _cut(self, offsets: Ints, shift: int, width: int) -> Words:
        """The `width` bytes from each offset plus `shift`."""
        windows = np.ndarray(len(self.data) - width - shift + 1, f"V{width}", self.data, shift, (1,))
        return windows[offsets].view(_WORD).reshape(len(offsets), -1)

    def words(self, column: int) -> Words:
        lengths = np.ascontiguousarray(self.lengths[:, column])
        width = -(-int(lengths.max()) // 8) * 8
        words = self._cut(self.gaps[:, column], 1, width)
        words &= _masks(width).take(lengths, axis=0)
        return words

    def numbers(self, column: int) -> Floats:
        values = self._fixed_point(column)
        if values is None:
            words = self.words(column)
            _require(b"_" not in words.tobytes())
            values = words.view(f"S{words.shape[1] * 8}").ravel().astype(np.float64)
            _require(not np.isnan(values).any())
        return values

    def _fixed_point(self, column: int) -> "Floats | None":
        """Numbers of up to 15 digits with the same count of decimals, such as %d and %.6f print; else None.

        The digits and the power of ten are both exact in a float, so their quotient is rounded as `float` rounds.
        """
        starts, lengths = self.gaps[:, column] + 1, np.ascontiguousarray(self.lengths[:, column])
        longest = int(lengths.max())
        if longest > 15:
            return None
        width, ends = 8 if longest <= 8 else 16, starts + lengths
        negative = self.bytes[starts] == ord("-")
        lengths = lengths - negative
        digits = self._cut(ends - width, 0, width)
        digits ^= _ZEROS
        digits &= ~_masks(width).take(width - lengths, axis=0)
        point = self.data.find(b".", int(starts[0]), int(ends[0]))
        decimals = int(ends[0]) - point - 1 if point >= 0 else 0
        if point >= 0:
            points = digits.view(np.uint8)[:, width - 1 - decimals]
            if (points != ord(".") ^ ord("0")).any():
                return None
            points[:] = 0
        if lengths.min() <= (point >= 0) or (((digits + np.uint64(0x7676767676767676)) | digits) & _HIGH_BITS).any():
            return None
        # Join neighbouring digits, then pairs, then fours, inside each word.
        for bits, scale, keep in ((8, 10, 0x00FF00FF00FF00FF), (16, 100, 0x0000FFFF0000FFFF), (32, 10000, 0xFFFFFFFF)):
            digits *= np.uint64((scale << bits) + 1)
            digits >>= np.uint64(bits)
            digits &= np.uint64(keep)
        parts = digits.view("<i8")
        whole = parts[:, 0] if width == 8 else parts[:, 0] * 10**8 + parts[:, 1]
        if point >= 0:
            # The point was read as a digit 0, which made all before it ten times too large.
            whole = whole - whole // 10 ** (decimals + 1) * (9 * 10**decimals)
        values: Floats = whole / 10.0**decimals
        return np.negative(values, out=values, where=negative) if negative.any() else values


def _masks(width: int, _made: dict[int, Words] = {}) -> Words:  # noqa: B006 - a cache
    """Row n keeps the first n of `width` bytes."""
    if width not in _made:
        _made[width] = (np.tri(width + 1, width, -1, np.uint8) * np.uint8(255)).view(_WORD)
    return _made[width]


def _differ(one: Words, other: Words) -> Any:
    """Which rows differ. Word by word is several times faster than `any` along so short an axis."""
    unequal = one != other
    rows = unequal[:, 0].copy()
    for word in range(1, one.shape[1]):
        rows |= unequal[:, word]
    return rows


class _Column:
    """Gives each distinct field a code, through a hash table with open addressing. Fields are compared in full."""

    def __init__(self) -> None:
        self._known: Words = np.zeros((1, 1), _WORD)
        self._count = 0
        self._slots = np.empty(0, np.int32)
        self._first_rows: list[Ints] = []
        self._codes: list[Ints] = []
        self._rows = 0

    def add(self, words: Words, *, runs: bool) -> None:
        """With `runs`, a field is expected to be mostly the same as the one above it."""
        rows = len(words)
        if runs:
            heads = np.flatnonzero(np.append(True, _differ(words[1:], words[:-1])))
            if 2 * len(heads) < rows:
                codes = self._code(words.take(heads, axis=0))
                self._codes.append(codes.repeat(np.diff(heads, append=rows)))
                return
        self._codes.append(self._code(words))

    def _code(self, words: Words) -> Ints:
        self._make_room(len(words), words.shape[1])
        if words.shape[1] < self._known.shape[1]:
            words = _widened(words, len(words), self._known.shape[1])
        slots, codes, rows = self._hash(words), np.empty(len(words), np.int32), np.arange(len(words))
        for _ in range(200):
            found = self._slots.take(slots)
            if len(free := np.flatnonzero(found < 0)):
                # Of the rows that want one free slot, one gets it; the others then compare with that one.
                wanted = slots[free]
                self._slots[wanted[::-1]] = free[::-1]
                winners = free[self._slots.take(wanted) == free]
                end = self._count + len(winners)
                self._slots[slots[winners]] = np.arange(self._count, end)
                self._known[self._count : end] = words.take(winners, axis=0)
                self._first_rows.append(rows[winners] + self._rows)
                self._count, found[free] = end, self._slots.take(wanted)
            codes[rows] = found
            others = np.flatnonzero(_differ(self._known.take(found, axis=0), words))
            if not len(others):
                self._rows += len(codes)
                return codes
            words, rows, slots = words.take(others, axis=0), rows[others], (slots[others] + 1) % len(self._slots)
        raise _UnusualError

    def _hash(self, words: Words) -> Ints:
        mixed = words[:, 0] * _MIXERS[0]
        for word in range(1, words.shape[1]):
            mixed += (words[:, word] ^ (words[:, word] >> np.uint64(29))) * _MIXERS[word]
        mixed ^= mixed >> np.uint64(32)
        mixed *= _MIXERS[1]
        mixed >>= np.uint64(65 - len(self._slots).bit_length())
        return mixed.view(np.int64)

    def _make_room(self, rows: int, width: int) -> None:
        needed = self._count + rows
        if needed > len(self._known) or width > self._known.shape[1]:
            self._known = _widened(self._known[: self._count], 2 * needed, max(width, self._known.shape[1]))
        if 3 * needed > len(self._slots):
            self._slots = np.full(1 << (8 * needed).bit_length(), -1, np.int32)
            slots, codes = self._hash(self._known[: self._count]), np.arange(self._count, dtype=np.int32)
            while len(codes):
                free = self._slots.take(slots) < 0
                self._slots[slots[free]] = codes[free]
                waiting = self._slots.take(slots) != codes
                slots, codes = (slots[waiting] + 1) % len(self._slots), codes[waiting]

    def coded(self) -> Coded:
        order = np.concatenate(self._first_rows).argsort(kind="stable")
        renumbered = np.empty(len(order), np.int32)
        renumbered[order] = np.arange(len(order))
        known = self._known.take(order, axis=0)
        texts = b"\n".join(known.view(f"S{known.shape[1] * 8}").ravel().tolist()).decode().split("\n")
        return Coded(texts, np.concatenate([renumbered.take(codes) for codes in self._codes]))


def _widened(words: Words, rows: int, width: int) -> Words:
    wider = np.zeros((rows, width), _WORD)
    wider[: len(words), : words.shape[1]] = words
    return wider


def _chunks(source: Source, columns: int) -> Iterator[_Lines]:
    _require(source.marked_encoding in (None, "utf-8-sig"))
    rest, skip = b"", len(codecs.BOM_UTF8) if source.marked_encoding else 0
    for chunk in source.chunks(CHUNK):
        text, skip = rest + chunk[skip:], 0
        end = text.rfind(b"\n") + 1
        text, rest = text[:end], text[end:]
        _require(len(rest) < _WIDEST * 8)
        if text and len(lines := _Lines(text, columns)):
            yield lines
    if rest and len(lines := _Lines(rest + b"\n", columns)):
        yield lines


def _read(source: Source, columns: int) -> Entries | None:
    photos, tags, systems, values = _Column(), _Column(), set(), []
    try:
        for lines in _chunks(source, columns):
            photos.add(lines.words(0), runs=True)
            tags.add(lines.words(2), runs=False)
            # A label, or a rank, which is not used but shows that the columns have not shifted.
            numbers = lines.numbers(3)
            if columns == 4:
                _require(np.isfinite(numbers).all() and (numbers == np.floor(numbers)).all())
            else:
                numbers, names = lines.numbers(4), lines.words(5)
                systems.add(names[0].tobytes().rstrip(b"\0").decode())
                _require(len(systems) == 1 and (names[1:] == names[:-1]).all())
            values.append(numbers)
        _require(values)
    except (_UnusualError, ValueError):
        return None
    entries = Entries(source, photos.coded(), tags.coded(), np.concatenate(values), lambda row: line_of(source, row))
    if systems:
        entries.systems = Coded(list(systems), np.zeros(len(entries.values), np.int8))
    return entries


def read_run(source: Source) -> Entries | None:
    return _read(source, 6)


def read_qrels(source: Source) -> Entries | None:
    return _read(source, 4)
