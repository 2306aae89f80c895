"""NumPy's .npy and .npz files, read some rows at a time. Pickled objects are never read."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy

from scoring.read.text import limits
from scoring.read.text.archives import opened
from scoring.read.text.source import NUMPY, Source

_BLOCK_BYTES = 1 << 22


class Array:
    def __init__(self, source: Source, stream: Callable[[], AbstractContextManager[Any]]) -> None:
        self._source, self._stream = source, stream
        with stream() as file:
            self.shape, self._by_column, self.dtype = self._header(file)
        # A model that is given one image at a time adds an axis of length 1.
        self.shape = (*(self.shape[:1] or (1,)), *(size for size in self.shape[1:] if size != 1))

    def blocks(self) -> Iterator[Any]:
        if self.dtype.kind not in "biufUS":
            raise self._source.error(
                "it holds Python objects or records, which are not read, since a pickle can run "
                "code. Save arrays of numbers or text, as in np.array(names, dtype=str)."
            )
        rows, row_bytes = self.shape[0], math.prod(self.shape[1:]) * self.dtype.itemsize
        if not 0 < rows * row_bytes <= limits.UNPACKED_BYTES or min(self.shape) < 0:
            raise self._source.error(
                f"an array has the shape {self.shape}. Give one that is not empty, of at most "
                f"{limits.UNPACKED_BYTES // limits.MB:,} MB."
            )
        step = rows if self._by_column else max(1, _BLOCK_BYTES // row_bytes)
        with self._stream() as file:
            self._header(file)
            for first in range(0, rows, step):
                count = min(step, rows - first)
                if len(data := file.read(count * row_bytes)) < count * row_bytes:
                    raise self._source.error("the array is cut off. Save or copy it again.")
                block = np.frombuffer(data, self.dtype)
                block = block.reshape(count, *self.shape[1:], order="F" if self._by_column else "C")
                yield from np.array_split(block, -(-len(data) // _BLOCK_BYTES))

    def values(self) -> list[Any]:
        """Its rows, with text for numbers."""
        texts = (
            np.char.decode(block, errors="replace")
            if block.dtype.kind == "S"
            else block.astype(str)
            for block in self.blocks()
        )
        return [row for block in texts for row in block.tolist()]

    def _header(self, file: Any) -> tuple[tuple[int, ...], bool, "np.dtype[Any]"]:
        try:
            old = npy.read_magic(file) == (1, 0)
            return (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
        except (ValueError, TypeError, SyntaxError, TokenError):
            raise self._source.error("the array is damaged. Save or copy it again.") from None


def read_arrays(source: Source) -> dict[str, Array]:
    """By name. The one array of a .npy file has none."""

    @contextmanager
    def stream(member: str | None) -> Iterator[Any]:
        if member is None:
            with source.open() as (file, _):
                yield file
        else:
            with opened(source) as archive, archive.open(member) as file:
                yield file

    if source.binary == NUMPY:
        return {"": Array(source, partial(stream, None))}
    with opened(source) as archive:
        members = archive.namelist()[: limits.JSON_KEYS]
    return {name.removesuffix(".npy"): Array(source, partial(stream, name)) for name in members}
