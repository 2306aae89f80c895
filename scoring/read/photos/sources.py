"""Tells what a file holds, and reads its photos."""

from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from scoring.core.records import PhotoRecord
from scoring.errors import InputError
from scoring.read.photos.flickr import flickr_photos
from scoring.read.photos.folders import NOT_READ, File
from scoring.read.photos.harrison import find_lists, harrison_photos
from scoring.read.photos.remarks import Remarks
from scoring.read.photos.responses import find_responses
from scoring.read.photos.table import COLUMNS, holds_rankings, table_photos
from scoring.read.photos.yfcc import yfcc_photos, yfcc_separator
from scoring.read.tables import find_table
from scoring.read.tables.opening import no_header
from scoring.read.text.jsontext import looks_like_json
from scoring.read.text.source import Source

_PACKED = (".gz", ".bz2", ".xz")
_DATA = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".json", ".jsonl", ".ndjson", ".xml")
_PERHAPS_DATA = ("", ".txt", ".dat")


class Kind(Enum):
    """Where two sources give the same field of a photo, the one listed first wins."""

    TABLE = "photos tables"
    FLICKR = "Flickr responses"
    YFCC = "YFCC100M rows"
    HARRISON = "HARRISON's lists"


class Found(NamedTuple):
    kind: Kind
    file: File
    photos: Iterator[PhotoRecord]
    #: A table of just ids and tags has the shape of a run too.
    may_be_run: bool = False


def find_sources(files: list[File], remarks: Remarks, tag_separator: str | None) -> Iterator[Found]:
    """The files that list photos.

    Any other is an error if it was clearly meant as one, and else gets a warning.
    """
    seen: set[Path] = set()
    for file in files:
        if file.is_image or file.path.absolute() in seen:
            continue
        seen.add(file.path.absolute())
        if lists := find_lists(file):
            seen.update(one.path.absolute() for one in lists)
            paths, tags = (Source(one.path, one.name) for one in lists)
            yield Found(
                Kind.HARRISON, lists[0], _read(harrison_photos(paths, tags), remarks, paths, tags)
            )
            continue
        name = Path(file.name.lower())
        suffix = (Path(name.stem) if name.suffix in _PACKED else name).suffix
        meant = file.named and (suffix in _DATA or len(files) == 1)
        found = None
        if file.named or suffix in _DATA or suffix in _PERHAPS_DATA:
            try:
                found = _recognise(
                    file, remarks, tag_separator, meant=meant, plain=suffix not in _DATA
                )
            except InputError as error:
                if meant or suffix in _DATA:
                    raise _placed(error, file.name) from None
                remarks.warn(
                    f"Files not read, since {error.problem.partition('. ')[0].rstrip('.')}",
                    file.name,
                )
                continue
        if found:
            yield found
        elif suffix in _DATA:
            remarks.warn(
                "Files that are neither a photos table with photo_id nor a Flickr response, "
                "not read",
                file.name,
            )
        else:
            remarks.warn(NOT_READ, file.name)


def _recognise(
    file: File, remarks: Remarks, tag_separator: str | None, *, meant: bool, plain: bool
) -> Found | None:
    source = Source(file.path, file.name)
    if responses := find_responses(source):
        photos = (
            photo for response in responses for photo in flickr_photos(response, file.name, remarks)
        )
        return Found(Kind.FLICKR, file, _read(photos, remarks, source))
    if not looks_like_json(source) and (separator := yfcc_separator(source)):
        return Found(
            Kind.YFCC, file, _read(yfcc_photos(source, separator, remarks), remarks, source)
        )
    table = find_table(source, COLUMNS, required=["photo_id"])
    if table and holds_rankings(table):
        if meant:
            raise source.error(
                "this looks like a run or judgments, not photos. Import it as that.",
                table.header.line,
            )
        return None
    # In a README, a line that says just "photo" is no header.
    if table and (meant or not plain or len(table.columns) > 1):
        rows = _read(table_photos(table, file, remarks, tag_separator), remarks, source)
        return Found(Kind.TABLE, file, rows, may_be_run=set(table.columns) == {"photo_id", "tags"})
    if meant:
        raise no_header(
            source,
            ["photo_id"],
            ", or give images, Flickr responses, HARRISON's lists or YFCC100M rows",
        )
    return None


def _read(
    photos: Iterator[PhotoRecord], remarks: Remarks, *sources: Source
) -> Iterator[PhotoRecord]:
    try:
        yield from photos
    except InputError as error:
        raise _placed(error, sources[0].name) from None
    for source in sources:
        remarks.reading.notes += source.notes
        remarks.reading.warnings += source.warnings


def _placed(error: InputError, name: str) -> InputError:
    return InputError(error.problem, file=error.file or name, line=error.line)
