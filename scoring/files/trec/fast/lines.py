"""Splitting a file's bytes into lines and fields, a chunk at a time."""

import codecs
from collections.abc import Iterator
from functools import cache
from itertools import chain

import numpy as np

from scoring.files.source import Source
from scoring.files.trec.fast.coding import WIDEST, WORD, Words
from scoring.taglists import Ints

CHUNK = 1 << 19
# Room to read a whole row of words at any field. It is no white space, so it splits nothing.
_PADDING = b"~" * WIDEST


class UnusualError(Exception):
    pass


def require(condition: object) -> None:
    if not condition:
        raise UnusualError


class Lines:
    """Whole lines of `columns` fields each, given with a line break before them and padding on both sides."""

    def __init__(self, data: bytes, columns: int) -> None:
        if not data.isascii():
            require(codecs.BOM_UTF8 not in data)
            data.decode()
        self.data, self.bytes = data, np.frombuffer(data, np.uint8)
        gaps = (self.bytes <= 32).nonzero()[0]
        marks = self.bytes.take(gaps)
        breaks = marks == 10
        lines, returns = np.count_nonzero(breaks), np.count_nonzero(marks == 13)
        require(lines + returns + np.count_nonzero(marks == 32) + np.count_nonzero(marks == 9) == len(marks))
        require(not returns or np.count_nonzero(self.bytes[gaps[breaks] - 1] == 13) == returns)
        steps = gaps[1:] - gaps[:-1]
        if steps.min() > 1:
            gaps = gaps[:-1]
            require(len(gaps) == (lines - 1) * columns and breaks[::columns].all())
        else:
            require((np.diff(gaps[breaks]) < WIDEST * 8).all())
            fields = (steps > 1).nonzero()[0]
            require(len(fields) % columns == 0)
            line = np.cumsum(breaks, dtype=np.int32)
            first, last = line[fields[::columns]], line[fields[columns - 1 :: columns]]
            require((first == last).all() and (first[1:] > last[:-1]).all())
            gaps, steps = gaps.take(fields), steps.take(fields)
        require(steps.max(initial=0) <= WIDEST)
        self._gaps, self._steps = gaps.reshape(-1, columns), steps.reshape(-1, columns)
        require(b"#" not in data or (self.bytes[self._gaps[:, 0] + 1] != ord("#")).all())

    def __len__(self) -> int:
        return len(self._gaps)

    def fields(self, column: int) -> tuple[Ints, Ints]:
        """Where each field starts, and its length."""
        return self._gaps[:, column] + 1, self._steps[:, column] - 1

    def cut(self, offsets: Ints, width: int) -> Words:
        """The `width` bytes from each offset."""
        windows = np.ndarray(len(self.data) - width + 1, f"V{width}", self.data, strides=(1,))
        return windows[offsets].view(WORD).reshape(len(offsets), -1)

    def words(self, column: int) -> Words:
        starts, lengths = self.fields(column)
        longest = int(lengths.max())
        words = self.cut(starts, width := -(-longest // 8) * 8)
        words &= masks(width).take(lengths, axis=0)
        return words


@cache
def masks(width: int) -> Words:
    """Row n keeps the first n of `width` bytes."""
    return (np.tri(width + 1, width, -1, np.uint8) * np.uint8(255)).view(WORD)


def read_lines(source: Source, columns: int) -> Iterator[Lines]:
    require(source.marked_encoding in (None, "utf-8-sig"))
    # Once glibc has seen so large a block freed, it keeps each chunk's memory for the next instead of returning it.
    np.empty(16 * CHUNK, np.uint8)
    rest, skip = b"", len(codecs.BOM_UTF8) if source.marked_encoding else 0
    for chunk in chain(source.chunks(CHUNK), [b"\n"]):
        if end := chunk.rfind(b"\n") + 1:
            lines = Lines(b"".join((_PADDING, b"\n", rest, memoryview(chunk)[skip:end], _PADDING)), columns)
            if len(lines):
                yield lines
        rest, skip = chunk[end:] if end else rest + chunk[skip:], 0
        require(len(rest) < WIDEST * 8)
