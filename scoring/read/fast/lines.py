"""Splitting a file's bytes into lines and fields, a chunk at a time."""

import codecs
from collections.abc import Iterator
from functools import cache
from itertools import chain

import numpy as np

from scoring.core.taglists import Ints
from scoring.read.fast.coding import WIDEST, WORD, Words
from scoring.read.text.source import Source

CHUNK = 1 << 19
# Room to read a whole row of words at any field. It splits nothing.
_PADDING = b"~" * WIDEST


class UnusualError(Exception):
    pass


def require(condition: object) -> None:
    if not condition:
        raise UnusualError


class Lines:
    """Whole lines of `columns` fields each: where the byte before each field is, and the step to
    the byte after it.
    """

    def __init__(self, data: bytes, gaps: Ints, steps: Ints, columns: int) -> None:
        require(steps.max(initial=0) <= WIDEST)
        self.data, self.bytes = data, np.frombuffer(data, np.uint8)
        self._gaps, self._steps = gaps.reshape(-1, columns), steps.reshape(-1, columns)

    def __len__(self) -> int:
        return len(self._gaps)

    def fields(self, column: int) -> tuple[Ints, Ints]:
        """Where each field starts, and its length."""
        lengths = self._steps[:, column] - 1
        require(lengths.all())
        return self._gaps[:, column] + 1, lengths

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


def read_fields(source: Source, columns: int) -> Iterator[Lines]:
    """Fields between runs of spaces and tabs, as in a TREC file. Blank lines are passed over."""
    require(source.head_encoding == "utf-8")
    marked = source.start.startswith(codecs.BOM_UTF8)
    chunks = _chunks(source, len(codecs.BOM_UTF8) if marked else 0)
    return filter(len, (_split_at_spaces(data, columns) for data in chunks))


def read_cells(source: Source, columns: int, delimiter: str) -> Iterator[Lines]:
    """The cells below the first line.

    A cell may be in quotation marks, but hold neither one nor the delimiter.
    """
    header = source.start.partition(b"\n")[0]
    require(b"\r" not in header[:-1] and len(header) < min(CHUNK, len(source.start)))
    return (_split_at(delimiter, data, columns) for data in _chunks(source, len(header) + 1))


def _chunks(source: Source, skip: int) -> Iterator[bytes]:
    """Whole lines of UTF-8, with a line break before them and padding on both sides."""
    # Once glibc has seen so large a block freed, it keeps each chunk's memory for the next instead
    # of returning it.
    np.empty(16 * CHUNK, np.uint8)
    rest = b""
    for chunk in chain(source.chunks(CHUNK), [b""]):
        if rest and not chunk:
            chunk = b"\n"
        if end := chunk.rfind(b"\n", skip) + 1:
            data = b"".join((_PADDING, b"\n", rest, memoryview(chunk)[skip:end], _PADDING))
            if not data.isascii():
                require(codecs.BOM_UTF8 not in data)
                data.decode()
            yield data
        rest, skip = chunk[end:] if end else rest + chunk[skip:], 0
        require(len(rest) < WIDEST * 8)


def _split_at_spaces(data: bytes, columns: int) -> Lines:
    codes = np.frombuffer(data, np.uint8)
    gaps = (codes <= 32).nonzero()[0]
    marks = codes.take(gaps)
    breaks = marks == 10
    lines, returns = np.count_nonzero(breaks), np.count_nonzero(marks == 13)
    require(
        lines + returns + np.count_nonzero(marks == 32) + np.count_nonzero(marks == 9) == len(marks)
    )
    require(not returns or np.count_nonzero(codes[gaps[breaks] - 1] == 13) == returns)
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
    require(b"#" not in data or (codes[gaps[::columns] + 1] != ord("#")).all())
    return Lines(data, gaps, steps, columns)


def _split_at(delimiter: str, data: bytes, columns: int) -> Lines:
    codes = np.frombuffer(data, np.uint8)
    marks = ((codes == ord(delimiter)) | (codes == 10)).nonzero()[0]
    breaks = codes.take(marks) == 10
    require(len(marks) == (np.count_nonzero(breaks) - 1) * columns + 1 and breaks[::columns].all())
    gaps, ends = marks[:-1], marks[1:].copy()
    if b"\r" in data:
        returns = codes.take(ends[columns - 1 :: columns] - 1) == 13
        require(np.count_nonzero(returns) == np.count_nonzero(codes == 13))
        ends[columns - 1 :: columns] -= returns
    if b'"' in data:
        quoted = (codes.take(gaps + 1) == 34) & (codes.take(ends - 1) == 34) & (ends - gaps > 2)
        require(2 * np.count_nonzero(quoted) == np.count_nonzero(codes == 34))
        gaps, ends = gaps + quoted, ends - quoted
    return Lines(data, gaps, ends - gaps, columns)
