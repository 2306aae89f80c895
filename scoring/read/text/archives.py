"""Reads or unpacks a zip from someone who may not be trusted."""

import io
import os
import shutil
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath

from scoring.errors import InputError, quoted
from scoring.read.text import limits
from scoring.read.text.source import Source
from scoring.support.progress import Progress, silent

MAX_ENTRIES = 200_000
MAX_UNPACKED_BYTES = 200_000_000_000
MAX_FOLDER_DEPTH = 32
#: Photos hardly shrink, and tables shrink about tenfold. A zip that unpacks to little may have any
#: ratio.
MAX_RATIO = 100
_ANY_RATIO_BYTES = 500_000_000
_MAX_DIRECTORY_BYTES = 64_000_000

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OverflowError, ValueError)
_DAMAGED = "the zip is damaged or cut off. Make or copy it again."
_TOO_MANY = f"the zip holds more than {MAX_ENTRIES:,} entries. Split it into several."


class _GuardedFile(io.BufferedReader):
    """`zipfile` reads a zip's directory whole and builds an object per entry; this refuses a huge
    one before that.
    """

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > _MAX_DIRECTORY_BYTES:
            raise InputError(_TOO_MANY)
        data = super().read(size)
        if data.startswith(b"PK\1\2") and data.count(b"PK\1\2") > MAX_ENTRIES:
            raise InputError(_TOO_MANY)
        return data


@contextmanager
def opened(source: Source, most: int | None = None) -> Iterator[zipfile.ZipFile]:
    """A zip to read in place, such as a workbook, which unpacks to at most `most` bytes."""
    held = source.seekable()
    try:
        with (
            _GuardedFile(io.FileIO(held)) if isinstance(held, Path) else held as file,
            zipfile.ZipFile(file) as archive,
        ):
            size = sum(entry.file_size for entry in archive.infolist())
            if most and (problem := limits.unpacking_problem(size, file.seek(0, 2), most)):
                raise InputError(problem)
            for entry in archive.infolist():
                _check_method(entry)
            yield archive
    except InputError as error:
        raise (error if error.file else source.error(error.problem)) from None
    except (*_DAMAGE, OSError):
        raise source.error(_DAMAGED) from None


def unpack(
    zip_path: Path, folder: Path, *, name: str | None = None, progress: Progress = silent
) -> None:
    """Writes the zip's files into `folder`, which must be new or empty, and is removed if the zip
    is refused.

    Limits and names are checked before anything is written. A zip inside the zip stays a file.
    """
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise FileExistsError(f"{folder} is not empty")
    try:
        _unpack(zip_path, folder, progress)
    except BaseException as error:
        shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, InputError):
            raise InputError(error.problem, file=name or zip_path.name) from None
        raise


def _unpack(zip_path: Path, folder: Path, progress: Progress) -> None:
    try:
        with _GuardedFile(io.FileIO(zip_path)) as file, zipfile.ZipFile(file) as archive:
            _check_size(archive.infolist(), zip_path.stat().st_size, folder)
            entries = [(entry, _parts(entry)) for entry in archive.infolist()]
            files = [
                (entry, parts)
                for entry, parts in entries
                if parts and not entry.filename.endswith(("/", "\\"))
            ]
            for done, (entry, parts) in enumerate(files, 1):
                _write(archive, entry, folder.joinpath(*parts))
                progress("Unpacking", done, len(files))
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(_DAMAGED) from None
    except OSError as error:
        raise InputError(f"the zip cannot be unpacked: {error.strerror}.") from None


def _check_size(entries: list[zipfile.ZipInfo], packed: int, folder: Path) -> None:
    if len(entries) > MAX_ENTRIES:
        raise InputError(_TOO_MANY)
    # The declared sizes can be trusted: zipfile never gives more of an entry than it declares.
    size = sum(entry.file_size for entry in entries)
    unpacks = f"the zip would unpack to {size / 1e9:,.1f} GB"
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{unpacks}; the limit is {MAX_UNPACKED_BYTES // 10**9} GB. Split it into several."
        )
    if size > max(_ANY_RATIO_BYTES, MAX_RATIO * packed):
        raise InputError(
            f"{unpacks}, more than {MAX_RATIO} times its size. "
            "Check its contents, or unpack it yourself."
        )
    if size > (free := shutil.disk_usage(folder).free):
        raise InputError(
            f"{unpacks}, and the disk has {free / 1e9:,.1f} GB free. Make room, or split the zip."
        )


def _parts(entry: zipfile.ZipInfo) -> list[str]:
    """The entry's path below the target folder, if it is fit to unpack."""
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:
        # macOS and Info-ZIP write UTF-8 without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    # Windows drops trailing dots and spaces, and reads a colon as a drive or a stream.
    climbs = any(not part.rstrip(". ") or (os.name == "nt" and ":" in part) for part in parts)
    if climbs or PureWindowsPath(name).anchor:
        raise InputError(
            f"the entry {quoted(name)} points outside the zip. Zip the folder again from inside it."
        )
    if len(parts) > MAX_FOLDER_DEPTH + 1:
        raise InputError(
            f"the entry {quoted(name)} lies more than {MAX_FOLDER_DEPTH} folders deep. Move it up."
        )
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise InputError(
            f"the entry {quoted(name)} is a link. Zip the file that it points to instead."
        )
    _check_method(entry)
    return parts


def _check_method(entry: zipfile.ZipInfo) -> None:
    if entry.flag_bits & _ENCRYPTED:
        raise InputError("the zip needs a password. Make it again without one.")
    # zipfile puts no bound on the memory that the other methods take.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(
            f"the entry {quoted(entry.filename)} is compressed in an unusual way. "
            "Zip it with the Deflate method."
        )


def _write(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, target: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(entry) as source, target.open("xb") as output:
            shutil.copyfileobj(source, output, 1 << 20)
    except (FileExistsError, NotADirectoryError):
        raise InputError(
            f"the zip holds the name {quoted(entry.filename)} twice. Rename one of them."
        ) from None
