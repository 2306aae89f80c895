"""Opening any input: compression, text encoding and the limits on size."""

import codecs
import io
import os
import re
import stat
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

from scoring.errors import InputError, quoted
from scoring.read.text import limits
from scoring.read.text.decoding import is_wide, other_encoding

FilePath: TypeAlias = str | os.PathLike[str]

_CHUNK = 1 << 18
_HEAD = 1 << 16
_PACKERS = {b"\x1f\x8b": "gzip", b"\xfd7zXZ\x00": "lzma"} | {
    b"BZh%d1AY&SY" % level: "bz2" for level in range(1, 10)
}
# Such bytes hardly ever meet by chance in Windows-1252. A single pair can, as in "É…".
_UTF8_LETTER = rb"[\xc2-\xc5][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}|(?:[\xc6-\xdf][\x80-\xbf]){2}"
_NAME_IT = "Save it again as UTF-8, or name its encoding, as in --encoding cp1251 or cp850."
_BINARY = "this is binary data, not text. Give a CSV, XLSX, JSON or TREC file."
FOLDER, ZIP, NUMPY, PARQUET = "a folder", "a zip archive", "a NumPy array", "a Parquet file"
_FORMATS = {
    b"PK\x03\x04": ZIP,
    b"\x93NUMPY": NUMPY,
    b"PAR1\x15": PARQUET,
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    b"\x80\x04\x95": "a Python pickle",
    b"\x80\x05\x95": "a Python pickle",
    b"%PDF-": "a PDF document",
    b"\xff\xd8\xff": "an image",
    b"\x89PNG": "an image",
}
_EXTENSIONS = (
    r"(\.(gz|bz2|xz|zip|csv|tsv|tab|txt|xlsx|xlsm|xls|json|jsonl|ndjson|npy|npz|parquet|run|trec"
    r"|res|qrels?|out|dat))+$"
)


class Named:
    """An input as messages speak of it."""

    def __init__(self, name: str) -> None:
        self.name = name
        #: How it was understood, and what looks wrong, as sentences that begin with its name.
        self.notes: list[str] = []
        self.warnings: list[str] = []

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(problem, file=self.name, line=line)

    def note(self, text: str) -> None:
        if (sentence := f"{self.name}: {text}") not in self.notes:
            self.notes.append(sentence)

    def warn(self, text: str) -> None:
        if (sentence := f"{self.name}: {text}") not in self.warnings:
            self.warnings.append(sentence)

    @property
    def stem(self) -> str:
        """The name without its folder and extensions. The `.5` of `alpha0.5.csv` is none."""
        base = re.split(r"[/\\]", self.name.rstrip("/\\"))[-1]
        return re.sub(_EXTENSIONS, "", base, flags=re.IGNORECASE) or base


class Source(Named):
    """One file, which can be read from its start any number of times, and is not held open.

    `encoding` is for text that is not Unicode, so that one option can serve several files.
    """

    def __init__(
        self, path: FilePath, name: str | None = None, encoding: str | None = None
    ) -> None:
        super().__init__(name or os.fspath(path))
        self.path, self._given_encoding = Path(path), encoding
        #: Once the text has been read, its encoding if that is not Unicode.
        self.legacy_encoding: str | None = None
        self._piped: bytes | None = None
        self._packer: str | None = None
        #: The first bytes, unpacked; and what it is, if it is not text.
        self.start = b""
        self.binary: str | None = FOLDER
        if not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
            self._look()

    def _look(self) -> None:
        with self.open() as (file, _):
            # On Windows, a pipe claims to be seekable.
            if stat.S_ISFIFO(os.fstat(file.fileno()).st_mode) or not file.seekable():
                self._piped = self._joined(iter(lambda: file.read(_CHUNK), b""))
        self.start = self._first_bytes()
        self._packer = _by_magic(self.start, _PACKERS)
        if self._packer:
            self.start = self._first_bytes()
        self.binary = _by_magic(self.start, _FORMATS)

    @cached_property
    def head_encoding(self) -> str:
        """Good enough for `head`, where only ASCII matters."""
        return (is_wide(self.start) and other_encoding(self.start)) or "utf-8"

    @cached_property
    def head(self) -> str:
        """The start of the text, good enough to tell the format by."""
        if self.binary:
            return ""
        return self.start.decode(self.head_encoding, "replace").lstrip("\ufeff")

    def require_content(self) -> None:
        if not self.binary and len(self.start) < _HEAD and not self.head.strip():
            raise self.error("the file is empty. Check that it was saved or copied completely.")

    def chunks(self, size: int = _CHUNK) -> Iterator[bytes]:
        """The unpacked bytes."""
        total = 0
        with self.open() as (file, packed):
            while chunk := file.read(size):
                total += len(chunk)
                if self._packer and (problem := limits.unpacking_problem(total, packed.tell())):
                    raise self.error(problem)
                yield chunk

    def read_text(self, most: int = limits.IN_MEMORY_BYTES) -> str:
        """All the text, with no limit on the length of a line."""
        data = self._joined(self.chunks(), most)
        return data.decode(self._find_encoding(limit_lines=False)).lstrip("\ufeff")

    def seekable(self) -> "Path | io.BytesIO":
        """The unpacked bytes, for a library that jumps about in them."""
        return io.BytesIO(self._joined(self.chunks())) if self._packer or self._piped else self.path

    def lines(self) -> Iterator[str]:
        """The lines with their ends, which may be LF, CRLF or CR."""
        return chain.from_iterable(self._line_batches())

    def _line_batches(self) -> Iterator[list[str]]:
        encoding = self.encoding
        with self.open() as (file, _), io.TextIOWrapper(file, encoding, newline="") as text:
            while lines := text.readlines(_HEAD):
                # Files that were joined end to end have byte-order marks in the middle.
                if "\ufeff" in "".join(lines):
                    lines = [line.lstrip("\ufeff") for line in lines]
                yield lines

    @cached_property
    def encoding(self) -> str:
        """Checked on the whole file, which refuses a damaged one before any of it is used."""
        return self._find_encoding(limit_lines=True)

    def _find_encoding(self, *, limit_lines: bool) -> str:
        if self.binary:
            raise self.error(
                f"this is {self.binary}, which cannot be read here. "
                "Save the data as CSV, XLSX or JSON."
            )
        encoding = self.head_encoding
        line = self._scan(encoding, limit_lines)
        if line and encoding == "utf-8":
            encoding = self.legacy_encoding = self._given_encoding or self._guessed_encoding(line)
            line = self._scan(encoding, limit_lines)
        if line:
            raise self.error(
                f"the text is cut off, damaged or in mixed encodings. {_NAME_IT}", line
            )
        return encoding

    def _guessed_encoding(self, line: int) -> str:
        if is_wide(self.start):
            raise self.error(_BINARY, line)
        # Damaged UTF-8 must not pass for another encoding.
        if any(re.search(_UTF8_LETTER, chunk) for chunk in self.chunks() if not chunk.isascii()):
            return "utf-8"
        letters = next(chunk for chunk in self.chunks() if not chunk.isascii())
        runs = re.findall(rb"[\x80-\xff]+", letters)
        if 2 * sum(len(run) > 3 for run in runs) > len(runs):
            word = quoted(max(runs, key=len).decode("cp1252", "replace"))
            raise self.error(f"it is not UTF-8, and in Windows-1252 has {word}. {_NAME_IT}", line)
        return other_encoding(self.start) or "utf-8"

    def _scan(self, encoding: str, limit_lines: bool) -> int | None:
        """The first line that does not decode, if there is one."""
        decoder, line, length = codecs.getincrementaldecoder(encoding)(), 1, 0
        for chunk in chain(self.chunks(), [b""]):
            try:
                text = decoder.decode(chunk, final=not chunk)
            except UnicodeError as error:
                return line + chunk[: getattr(error, "start", 0)].count(b"\n")
            if "\0" in text:
                raise self.error(_BINARY, line + text.count("\n", 0, text.index("\0")))
            ends = [end for end in (text.find("\n"), text.find("\r")) if end >= 0]
            if limit_lines and length + min(ends, default=len(text)) > limits.LINE_CHARACTERS:
                raise self.error(
                    f"the line is longer than the limit of {limits.LINE_CHARACTERS:,} characters. "
                    "Check that the file has one record a line.",
                    line,
                )
            length += len(text)
            if ends:
                length = len(text) - 1 - max(text.rfind("\n"), text.rfind("\r"))
            line += text.count("\n") or text.count("\r")
        return None

    def _first_bytes(self) -> bytes:
        with self.open() as (file, _):
            return bytes(file.read(_HEAD))

    def _joined(self, chunks: Iterator[bytes], most: int = limits.IN_MEMORY_BYTES) -> bytes:
        held = io.BytesIO()
        for chunk in chunks:
            if held.tell() + len(chunk) > most:
                raise self.error(
                    f"it is larger than {most // limits.MB:,} MB, the limit for input that is read "
                    "whole. Give a CSV, JSON Lines or TREC file instead."
                )
            held.write(chunk)
        return held.getvalue()

    @contextmanager
    def open(self) -> Iterator[tuple[Any, io.BufferedIOBase]]:
        """The unpacked stream, and the stream under it."""
        damage: tuple[type[Exception], ...] = (OSError, EOFError, zlib.error)
        if self._packer == "lzma":
            damage += (import_module("lzma").LZMAError,)
        with ExitStack() as stack:
            try:
                packed = stack.enter_context(
                    self.path.open("rb") if self._piped is None else io.BytesIO(self._piped)
                )
            except FileNotFoundError:
                raise self.error("there is no such file. Check the name and the folder.") from None
            except (OSError, ValueError) as error:
                cause = getattr(error, "strerror", None) or error
                raise self.error(
                    f"the file cannot be opened ({cause}). Check its name and permissions."
                ) from None
            try:
                if self._packer:
                    yield stack.enter_context(import_module(self._packer).open(packed)), packed
                else:
                    yield packed, packed
            except damage as error:
                damaged = "the compressed file is cut off or damaged"
                cause = damaged if self._packer else f"reading failed ({error})"
                raise self.error(f"{cause}. Copy or download it again.") from None


def _by_magic(start: bytes, kinds: dict[bytes, str]) -> str | None:
    return next((kind for magic, kind in kinds.items() if start.startswith(magic)), None)
