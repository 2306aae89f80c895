"""The backup archive: a zip that every later release must be able to read.

manifest.json        see `Manifest`
tables/NAME.jsonl    a model's rows, one JSON array on each line
files/images/...     the display copies, under their names in storage
"""

import hashlib
import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO, Any

from django.utils import timezone

from judging.db.bulk import batches
from scoring.errors import InputError, quoted
from scoring.support.progress import Progress

FORMAT = 1
MANIFEST = "manifest.json"
ENTRY_NAME = re.compile(r"tables/\w+\.jsonl|files/images/\d+/\w[\w.-]*", re.ASCII)
#: For the manifest and for one row. A manifest of this size lists two million images.
MAX_JSON_BYTES = 2**28
# The standard library's zipfile answers a damaged file with any of these.
UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    ValueError,
    RuntimeError,
    OSError,
    OverflowError,
)


@dataclass
class Manifest:
    release: str
    #: The last migration of `judging`. The tables have the shape that it gave them.
    migration: str
    created_at: str = field(default_factory=lambda: timezone.now().isoformat(timespec="seconds"))
    columns: dict[str, list[str]] = field(default_factory=dict)
    rows: dict[str, int] = field(default_factory=dict)
    sha256: dict[str, str] = field(default_factory=dict)

    @property
    def files(self) -> list[str]:
        return [name.removeprefix("files/") for name in self.sha256 if name.startswith("files/")]


class Writer:
    def __init__(self, archive: zipfile.ZipFile, manifest: Manifest) -> None:
        self._zip, self.manifest = archive, manifest

    def add_table(self, name: str, columns: list[str], rows: Iterable[tuple[Any, ...]]) -> None:
        encode = json.JSONEncoder(separators=(",", ":"), default=str).encode
        self.manifest.columns[name], self.manifest.rows[name] = columns, 0

        def chunks() -> Iterator[bytes]:
            for batch in batches(rows, 1000):
                self.manifest.rows[name] += len(batch)
                yield "".join([encode(row) + "\n" for row in batch]).encode()

        self._add(f"tables/{name}.jsonl", chunks(), zipfile.ZIP_DEFLATED)

    def add_file(self, name: str, file: IO[bytes]) -> None:
        self._add(f"files/{name}", iter(lambda: file.read(2**20), b""), zipfile.ZIP_STORED)

    def _add(self, name: str, chunks: Iterable[bytes], compression: int) -> None:
        digest = hashlib.sha256()
        self._zip.compression = compression
        with self._zip.open(name, "w", force_zip64=True) as entry:
            for chunk in chunks:
                digest.update(chunk)
                entry.write(chunk)
        self.manifest.sha256[name] = digest.hexdigest()


@contextmanager
def writing_archive(file: IO[bytes], manifest: Manifest) -> Iterator[Writer]:
    with zipfile.ZipFile(file, "w", compresslevel=1) as archive:
        yield Writer(archive, manifest)
        text = json.dumps({"tagpool_backup": FORMAT, **asdict(manifest)}, indent=1)
        archive.writestr(MANIFEST, text, zipfile.ZIP_DEFLATED)


class Reader:
    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._zip, self.name = archive, name
        self.manifest = self._read_manifest()

    def damaged(self, detail: str) -> InputError:
        return _refusal(
            self.name, f"the archive is damaged: {detail}. Use another copy or an earlier backup"
        )

    def newer(self, release: object) -> InputError:
        problem = (
            f"the archive is from a newer release of Tagpool, {quoted(str(release))}. "
            "Upgrade Tagpool first"
        )
        return _refusal(self.name, problem)

    def verify(self, progress: Progress) -> None:
        for done, (name, expected) in enumerate(self.manifest.sha256.items()):
            progress("Checking the archive", done, len(self.manifest.sha256))
            try:
                with self._zip.open(name) as entry:
                    intact = sha256(entry) == expected
            except UNREADABLE:
                intact = False
            if not intact:
                raise self.damaged(f"{name} is missing or does not match its checksum")

    def rows(self, table: str) -> Iterator[list[Any]]:
        width = len(self.manifest.columns[table])
        with self._zip.open(f"tables/{table}.jsonl") as entry:
            while line := entry.readline(MAX_JSON_BYTES):
                if not isinstance(row := json.loads(line), list) or len(row) != width:
                    raise self.damaged(f"a row of {table} does not fit its columns")
                yield row

    def open_file(self, name: str) -> IO[bytes]:
        return self._zip.open(f"files/{name}")

    def _read_manifest(self) -> Manifest:
        if MANIFEST not in self._zip.namelist():
            raise _refusal(self.name, "this zip is not an archive that `tagpool backup` wrote")
        try:
            with self._zip.open(MANIFEST) as entry:
                fields = json.loads(entry.read(MAX_JSON_BYTES))
            version = fields.pop("tagpool_backup")
            manifest = None if version > FORMAT else Manifest(**fields)
            sound = manifest is None or _is_sound(manifest)
        except (*UNREADABLE, TypeError, AttributeError):
            sound = False
        if not sound:
            raise self.damaged("its manifest cannot be read")
        if manifest is None:
            raise self.newer(fields.get("release"))
        return manifest


def _is_sound(manifest: Manifest) -> bool:
    return (
        all(isinstance(text, str) for text in (manifest.migration, manifest.created_at))
        and all(ENTRY_NAME.fullmatch(name) for name in manifest.sha256.keys())  # noqa: SIM118
        and all(f"tables/{table}.jsonl" in manifest.sha256 for table in manifest.columns)
        and all(isinstance(name, str) for names in manifest.columns.values() for name in names)
        and manifest.rows.keys() == manifest.columns.keys()
        and all(isinstance(count, int) for count in manifest.rows.values())
    )


@contextmanager
def reading_archive(path: Path) -> Iterator[Reader]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise _refusal(str(path), f"the file cannot be read ({error.strerror})") from None
    with file:
        try:
            archive = zipfile.ZipFile(file)
        except UNREADABLE:
            problem = (
                "this is not an archive that `tagpool backup` wrote, or it is cut short or damaged"
            )
            raise _refusal(str(path), problem) from None
        with archive:
            yield Reader(archive, str(path))


def sha256(file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    while chunk := file.read(2**20):
        digest.update(chunk)
    return digest.hexdigest()


def _refusal(name: str, problem: str) -> InputError:
    return InputError(f"{problem}. Nothing was changed.", file=name)
