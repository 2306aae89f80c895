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
from typing import Any, BinaryIO, TypeAlias

from scoring.errors import InputError
from scoring.read.text import limits
from scoring.read.text.decoding import is_wide, other_encoding

FilePath: TypeAlias = str | os.PathLike[str]

_CHUNK = 1 << 18
_HEAD = 1 << 16
_PACKERS = {rb"\x1f\x8b": "gzip", rb"BZh[1-9]1AY&SY": "bz2", rb"\xfd7zXZ\x00": "lzma"}
# Such bytes hardly ever meet by chance in Windows-1252. A single pair can, as in "É…".
_UTF8_LETTER = rb"[\xc2-\xc5][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}|(?:[\xc6-\xdf][\x80-\xbf]){2}"
_BINARY = "this is binary data, not text. Give a CSV, XLSX, JSON or TREC file."
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    b"PAR1\x15": "a Parquet file",
    b"\x93NUMPY": "a NumPy array",
    b"\x80\x04\x95": "a Python pickle",
    b"\x80\x05\x95": "a Python pickle",
    b"%PDF-": "a PDF document",
    b"\xff\xd8\xff": "an image",
    b"\x89PNG": "an image",
    b"PK\x03\x04": "a zip archive",
}
_EXTENSIONS = (
    r"(\.(gz|bz2|xz|csv|tsv|tab|txt|xlsx|xlsm|xls|json|jsonl|ndjson|run|trec|res|qrels?|out|dat))+$"
)


class Source:
    """One input, which can be read from its start any number of times.

    It holds no file open in between.
    """

    def __init__(self, path: FilePath, name: str | None = None) -> None:
        self.path = Path(path)
        #: What messages call it.
        self.name = name or os.fspath(path)
        #: How it was understood, and what looks wrong, as sentences that begin with its name.
        self.notes: list[str] = []
        self.warnings: list[str] = []
        self._piped: bytes | None = None
        self._packer: str | None = None
        with self._open() as (file, _):
            # On Windows, a pipe claims to be seekable.
            if stat.S_ISFIFO(os.fstat(file.fileno()).st_mode) or not file.seekable():
                self._piped = self._drain(file)
        with self._open() as (file, _):
            start = file.read(10)
        self._packer = next(
            (packer for magic, packer in _PACKERS.items() if re.match(magic, start)), None
        )
        with self._open() as (file, _):
            #: The first bytes, unpacked.
            self.start: bytes = file.read(_HEAD)
        if len(self.start) < _HEAD and not self.head.strip():
            raise self.error("the file is empty. Check that it was saved or copied completely.")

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
        """The name without its folder and extensions.

        The `.5` of `alpha0.5.csv` is no extension.
        """
        base = re.split(r"[/\\]", self.name)[-1]
        return re.sub(_EXTENSIONS, "", base, flags=re.IGNORECASE) or base

    @property
    def is_zip(self) -> bool:
        return self.start.startswith(b"PK\x03\x04")

    @cached_property
    def head_encoding(self) -> str:
        """Good enough for `head`, where only ASCII matters."""
        if is_wide(self.start) and not self.is_zip:
            return other_encoding(self.start) or "utf-8"
        return "utf-8"

    @cached_property
    def head(self) -> str:
        """The start of the text, good enough to tell the format by."""
        return self.start.decode(self.head_encoding, "replace").lstrip("\ufeff")

    def chunks(self, size: int = _CHUNK) -> Iterator[bytes]:
        """The unpacked bytes."""
        total = 0
        with self._open() as (file, packed):
            while chunk := file.read(size):
                total += len(chunk)
                if self._packer and (problem := limits.unpacking_problem(total, packed.tell())):
                    raise self.error(problem)
                yield chunk

    def read_bytes(self, most: int = limits.IN_MEMORY_BYTES) -> bytes:
        """All the unpacked bytes, for formats that cannot be streamed."""
        self._check_size(most)
        return b"".join(self.chunks())

    def read_text(self, most: int = limits.IN_MEMORY_BYTES) -> str:
        """All the text, with no limit on the length of a line."""
        self._check_size(most)
        encoding = self._find_encoding(limit_lines=False)
        return b"".join(self.chunks()).decode(encoding).lstrip("\ufeff")

    def lines(self) -> Iterator[str]:
        """The lines with their ends, which may be LF, CRLF or CR."""
        return chain.from_iterable(self.line_batches())

    def line_batches(self) -> Iterator[list[str]]:
        encoding = self.encoding
        with self._open() as (file, _), io.TextIOWrapper(file, encoding, newline="") as text:
            while lines := text.readlines(_HEAD):
                # Files that were joined end to end have byte-order marks in the middle.
                if "\ufeff" in "".join(lines):
                    lines = [line.lstrip("\ufeff") for line in lines]
                yield lines

    @cached_property
    def encoding(self) -> str:
        """Found by reading the whole file once, which also refuses a damaged one before any of it
        is used.
        """
        return self._find_encoding(limit_lines=True)

    def _find_encoding(self, *, limit_lines: bool) -> str:
        for magic, kind in _OTHER_FORMATS.items():
            if self.start.startswith(magic):
                raise self.error(
                    f"this is {kind}, which cannot be read here. "
                    "Save the data as CSV, XLSX or JSON."
                )
        encoding = self.head_encoding
        line = self._scan(encoding, limit_lines)
        if line and encoding == "utf-8" and not self._has_utf8_letters():
            if is_wide(self.start):
                raise self.error(_BINARY, line)
            encoding = other_encoding(self.start) or encoding
            line = self._scan(encoding, limit_lines)
        if line:
            raise self.error(
                "the text is cut off, damaged or in mixed encodings. Save it again as UTF-8.", line
            )
        if encoding == "cp1252":
            self.note("not UTF-8, so read as Windows-1252.")
        return encoding

    def _has_utf8_letters(self) -> bool:
        """Whether this is UTF-8 that is damaged, which must not pass for another encoding."""
        return any(re.search(_UTF8_LETTER, chunk) for chunk in self.chunks() if not chunk.isascii())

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

    def _check_size(self, most: int) -> None:
        total = 0
        for chunk in self.chunks():
            if (total := total + len(chunk)) > most:
                raise self._too_large(most)

    def _too_large(self, most: int) -> InputError:
        return self.error(
            f"it is larger than {most // limits.MB:,} MB, the limit for input that is read whole. "
            "Give a CSV, JSON Lines or TREC file instead."
        )

    def _drain(self, pipe: BinaryIO) -> bytes:
        held = io.BytesIO()
        while chunk := pipe.read(_CHUNK):
            if held.tell() + len(chunk) > limits.IN_MEMORY_BYTES:
                raise self._too_large(limits.IN_MEMORY_BYTES)
            held.write(chunk)
        return held.getvalue()

    @contextmanager
    def _open(self) -> Iterator[tuple[Any, io.BufferedIOBase]]:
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
                if os.path.isdir(self.path):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
                    raise self.error("this is a folder. Name a file in it.") from None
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
