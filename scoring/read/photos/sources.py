"""Tells what a file holds, and reads its photos."""

from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from scoring.core.records import PhotoRecord
from scoring.errors import InputError
from scoring.read.choosing import fitting
from scoring.read.entries.listing import Values
from scoring.read.given.document import Document, Fit
from scoring.read.given.hints import Hints, Understood
from scoring.read.gold import read_labels
from scoring.read.photos.flickr import flickr_photos
from scoring.read.photos.harrison import find_lists, harrison_photos
from scoring.read.photos.responses import find_responses
from scoring.read.photos.table import READ_COLUMNS, holds_rankings, settle, table_photos
from scoring.read.photos.yfcc import yfcc_photos, yfcc_separator
from scoring.read.tables.columns import Wanted
from scoring.read.tables.opening import find_table, no_header
from scoring.read.tables.table import Table
from scoring.read.text.folders import NOT_READ, File
from scoring.read.text.jsontext import looks_like_json
from scoring.read.text.own import refuse_own_file
from scoring.read.text.remarks import Remarks
from scoring.read.text.source import NUMPY, Source

_PACKED = (".gz", ".bz2", ".xz")
_DATA: tuple[str, ...] = (
    ".csv",
    ".tsv",
    ".tab",
    ".xlsx",
    ".xlsm",
    ".xls",
    ".json",
    ".jsonl",
    ".ndjson",
    ".xml",
)
_DATA += (".parquet",)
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


def find_sources(files: list[File], remarks: Remarks, hints: Hints) -> Iterator[Found]:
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
            paths, tags = (hints.open(one.path, one.name) for one in lists)
            yield Found(
                Kind.HARRISON,
                lists[0],
                _read(harrison_photos(paths, tags), remarks, hints, paths, tags),
            )
            continue
        name = Path(file.name.lower())
        suffix = (Path(name.stem) if name.suffix in _PACKED else name).suffix
        meant = file.named and (suffix in _DATA or len(files) == 1)
        found = None
        if file.named or suffix in _DATA or suffix in _PERHAPS_DATA:
            try:
                found = _recognise(file, remarks, hints, meant=meant, plain=suffix not in _DATA)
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
    file: File, remarks: Remarks, hints: Hints, *, meant: bool, plain: bool
) -> Found | None:
    source = hints.open(file.path, file.name)
    source.require_content()
    refuse_own_file(source, as_photos=True)
    if responses := find_responses(source):
        photos = (
            photo for response in responses for photo in flickr_photos(response, file.name, remarks)
        )
        return Found(Kind.FLICKR, file, _read(photos, remarks, hints, source))
    if not looks_like_json(source) and (separator := yfcc_separator(source)):
        rows = yfcc_photos(source, separator, remarks)
        return Found(Kind.YFCC, file, _read(rows, remarks, hints, source))
    if meant and (found := _in_shared_layout(file, source, remarks, hints, only_sure=True)):
        return found
    wanted = Wanted(READ_COLUMNS, ["photo_id|image"], hints.options.columns)
    table = None if source.binary == NUMPY else find_table(source, wanted)
    # In a README, a line that says just "photo" is no header.
    if table and wanted.is_met(table.columns) and (meant or not plain or len(table.columns) > 1):
        return _in_table(file, table, remarks, hints, meant=meant)
    if meant and not (found := _in_shared_layout(file, source, remarks, hints, only_sure=False)):
        hints.files.append(Understood(file.name, columns=table.roles_by_name({}) if table else {}))
        raise no_header(
            source,
            table,
            ["photo_id"],
            ", name the ids with --column photo_id=NAME, or give images, Flickr responses, "
            "HARRISON's lists or YFCC100M rows",
        )
    return found if meant else None


def _in_table(
    file: File, table: Table, remarks: Remarks, hints: Hints, *, meant: bool
) -> Found | None:
    if holds_rankings(table) and hints.options.layout != "long":
        if not meant:
            return None
        raise table.source.error(
            "this looks like a run or judgments, not photos. Import it as that; or, if each row "
            "has one of a photo's own tags, give --layout long.",
            table.header.line,
        )
    if "photo_id" not in table:
        table.columns["photo_id"] = table.columns["image"]
    hints.files.append(understood := Understood(file.name, None, ["long", "wide"]))
    understood.columns = table.roles_by_name({})
    understood.layout, *understood.others = settle(table, hints)
    understood.columns = table.roles_by_name({})
    hints.used.update(["layout"] if understood.layout == hints.options.layout else [])
    photos = table_photos(table, file, remarks, hints, long=understood.layout == "long")
    others = set(table.columns.values()) - {table.columns["photo_id"]}
    may_be_run = others == {table.columns.get("tags", table.columns.get("tag"))}
    return Found(Kind.TABLE, file, _read(photos, remarks, hints, table.source), may_be_run)


def _in_shared_layout(
    file: File, source: Source, remarks: Remarks, hints: Hints, *, only_sure: bool
) -> Found | None:
    """Photos with the tags that the file would give as gold. With `only_sure`, only in the
    layouts that could pass for a photos table with columns that are not read.
    """
    document = Document(source, hints, "photos")
    try:
        fits = fitting(document)
    except InputError:
        return None
    usable = {name for name, fit in fits.items() if fit > Fit.ASKED} - {"long", "wide", "judgments"}
    if only_sure:
        usable &= {"coco", "label-studio", "columns"} if not _has_fields(document) else set()
    # A photos table has neither labels nor keys of classes.
    if hints.options.layout == "long" and "long" in fits and (table := document.table):
        coded = hints.vocabulary or "score" in table or "grade" in table
        usable |= {"long"} if coded and not _has_fields(document) else set()
    if not usable and hints.options.layout not in fits.keys() - {"long", "wide"}:
        return None
    listing = read_labels(document)
    ranked = listing.kind not in (Values.NONE, Values.LABELS) and "long" not in usable
    if ranked or document.understood.layout == "qrels":
        raise source.error("this looks like a run or judgments, not photos. Import it as that.", 1)
    lists = listing.lists
    if listing.kind is Values.LABELS and listing.values is not None:
        lists = lists.keep(listing.values >= 1)
    photos = (
        PhotoRecord(photo, file.name, tags=list(dict.fromkeys(tags)))
        for photo, tags in zip(listing.photos, lists, strict=True)
    )
    return Found(Kind.TABLE, file, _read(photos, remarks, hints, source), may_be_run=True)


def _has_fields(document: Document) -> bool:
    """Whether it is a table that tells more of its photos than their ids and tags."""
    table = document.table
    found = Wanted(READ_COLUMNS).match(table.names) if table else {}
    return bool(found.keys() - {"photo_id", "tag", "tags"})


def _read(
    photos: Iterator[PhotoRecord], remarks: Remarks, hints: Hints, *sources: Source
) -> Iterator[PhotoRecord]:
    try:
        yield from photos
    except InputError as error:
        raise _placed(error, sources[0].name) from None
    for source in sources:
        hints.finish(source)
        remarks.reading.notes += source.notes
        remarks.reading.warnings += source.warnings


def _placed(error: InputError, name: str) -> InputError:
    return InputError(error.problem, file=error.file or name, line=error.line)
