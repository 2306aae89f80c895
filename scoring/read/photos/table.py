"""The photos table."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from scoring.core.ids import IMAGE_SUFFIX
from scoring.core.records import PhotoRecord
from scoring.errors import InputError, quoted, some
from scoring.read.cells.objects import Unpacker, by_score
from scoring.read.cells.splitting import Splitter, choose_splitter
from scoring.read.given.document import Fit
from scoring.read.given.hints import Hints
from scoring.read.layouts.roles import one_or_several
from scoring.read.photos.fields import tidy
from scoring.read.photos.licences import LICENCES, licence_by_id
from scoring.read.tables import columns as known
from scoring.read.tables.columns import Columns, name_key, names
from scoring.read.tables.table import Row, Table
from scoring.read.text.folders import File
from scoring.read.text.remarks import Remarks
from scoring.read.text.spreadsheet import csv_line
from scoring.read.text.values import placed, read_id, read_tag

COLUMNS: Columns = {
    "photo_id": known.PHOTO_ID,
    "image": known.IMAGE,
    "title": names("photo_title headline"),
    "description": names("caption desc"),
    "owner": names("owner_name user_name user author photographer creator uploader user_id"),
    "tags": (*names("owner_tags own_tags user_tags"), *known.TAGS),
    "shown_tags": names("raw_tags"),
    "gold_tags": known.GOLD_TAGS,
    "page_url": names("page photo_page page_link link permalink source_url"),
    "licence": names("license licence_name license_name licence_id license_id"),
    "topic": names("category theme"),
    "split": known.SPLIT,
}
#: A table may also have a row for each of a photo's tags.
READ_COLUMNS: Columns = {**COLUMNS, "tag": (*known.TAG, "label")}
_OF_RANKINGS = {
    "rank",
    "grade",
    "outcome",
    "system",
    "score",
    "confidence",
    "relevance",
    "relevant",
}
_TEXTS = ("title", "description", "owner", "page_url", "licence", "topic", "split")
_TAG_LISTS = ("tags", "shown_tags", "gold_tags")
#: How R, pandas and Excel write a missing value. Only where it cannot be meant as text is it read
#: as one.
_MISSING = ("NA", "N/A", "#N/A", "nan", "NaN", "None", "NULL", "null")
# Two letters or more, so that a Windows drive is no scheme.
_SCHEME = re.compile(
    r"[A-Za-z][A-Za-z0-9+.-]+://|(?:https?|javascript|vbscript|data|file|blob):", re.IGNORECASE
)


def holds_rankings(table: Table) -> bool:
    """Whether the table is a run or a set of judgments, which name photos too."""
    others = set(map(name_key, table.unused))
    if "tag" in table:
        return not others.isdisjoint(_OF_RANKINGS)
    return "system" in others and set(table.columns) == {"photo_id", "tags"}


def settle(table: Table, hints: Hints) -> list[str]:
    """Decide what a column of single tags holds. Gives the layouts that fit, the chosen first."""
    columns, options = table.columns, hints.options
    if "tag" in table and "tags" in table:
        del columns["tags" if "tag" in options.columns else "tag"]
    role = next((role for role in ("tag", "gold_tags", "tags") if role in table), None)
    if not role:
        return ["wide"]
    if options.layout == "long" or (role == "tag" and _repeats(table)):
        return ["long"]
    if role != "tag":
        return ["wide", "long"]
    long, wide = one_or_several(list(table.cells("tag")), options.tag_separator or None)
    if min(long, wide) > Fit.ASKED and options.layout != "wide" and "tag" not in options.columns:
        raise table.source.error(
            f"a cell such as {quoted(table.first_rows[0]['tag'])} may hold one tag or several. "
            "Give --layout long for one, or --layout wide for several."
        )
    if options.layout != "wide" and (long is Fit.LIKELY or "tag" in options.columns):
        return ["long", "wide"]
    columns["tags"] = columns.pop("tag")
    return ["wide", "long"]


def _repeats(table: Table) -> bool:
    photos = list(table.cells("photo_id"))
    return len(set(photos)) < len(photos)


def table_photos(
    table: Table, file: File, remarks: Remarks, hints: Hints, *, long: bool
) -> Iterator[PhotoRecord]:
    """If `long`, each row has one of its photo's tags."""
    _tell_of_columns(table)
    lists = [column for column in ("tag", *_TAG_LISTS) if column in table]
    if long:
        lists.sort(key=("tag", "gold_tags", "tags", "shown_tags").index)
    single = lists.pop(0) if long else None
    splitters = {column: _splitter(table, column, hints) for column in lists}
    photos = _photos(table, file, remarks, splitters, Unpacker(hints.options.columns))
    if not single:
        yield from (photo for _, photo in photos)
        return
    # Rows of one photo are merged later, like any others, so each gets the same list.
    gathered: dict[str, list[str]] = {}
    rows = list(photos)
    for row, photo in rows:
        tags = gathered.setdefault(photo.id, [])
        with placed(table.source, row.line):
            if row[single] and (tag := read_tag(row[single])) not in tags:
                tags.append(tag)
        setattr(photo, "tags" if single == "tag" else single, tags)
    firsts: dict[str, PhotoRecord] = {}
    for _, photo in rows:
        first = firsts.setdefault(photo.id, photo)
        if first is photo or replace(photo, place=first.place) != first:
            yield photo


def _tell_of_columns(table: Table) -> None:
    if table.unused:
        table.source.warn(
            f"these columns were not read: {some(table.unused, 10)}. To read one, give --column "
            f"ROLE=NAME, where ROLE is one of {', '.join(READ_COLUMNS)}."
        )
    renamed = [
        f"{quoted(table.name_of(column))} as {column}"
        for column in table.columns
        if name_key(table.name_of(column)) != name_key(column)
    ]
    if renamed:
        table.source.note(f"read the column {', '.join(renamed)}.")


def _splitter(table: Table, column: str, hints: Hints) -> Splitter:
    splitter = choose_splitter(table.cells(column), hints.options.tag_separator or None)
    splitter.tell(table.source, f"the tags in {quoted(table.name_of(column))}")
    hints.used.update(["tag_separator"] if splitter.given else [])
    return splitter


def _photos(
    table: Table, file: File, remarks: Remarks, splitters: dict[str, Splitter], unpack: Unpacker
) -> Iterator[tuple[Row, PhotoRecord]]:
    texts = [column for column in _TEXTS if column in table]
    licence_ids = "licence" in table and _holds_licence_ids(table)
    # A column that serves as both may hold ids that name no file.
    image_is_id = table.columns.get("image") == table.columns["photo_id"]
    for row in table.rows():
        try:
            photo = PhotoRecord(read_id(row["photo_id"]), row.place)
            if len(set(table.columns.values())) > 2 and sum(map(bool, row.cells)) == 1:
                remarks.warn("Rows with nothing but an id, read as photos", photo.id)
            for column, splitter in splitters.items():
                tags = list(map(read_tag, by_score(*unpack(splitter.parse(row[column])))))
                setattr(photo, column, _distinct(tags, photo, remarks))
            for column in texts:
                missing = row[column] in _MISSING and column in ("page_url", "licence", "split")
                setattr(photo, column, "" if missing else row[column])
            if licence_ids:
                photo.licence = licence_by_id(photo.licence or "")
            image = "" if row["image"] in _MISSING else row["image"]
            if _SCHEME.match(image):
                photo.image_url = image
            elif image and (not image_is_id or IMAGE_SUFFIX.search(image)):
                photo.image_path, photo.image_name = file.locate(image), image.replace("\\", "/")
            yield row, tidy(photo, remarks) if texts or image else photo
        except InputError as error:
            raise row.error(error.problem) from None


def _distinct(tags: list[str], photo: PhotoRecord, remarks: Remarks) -> list[str]:
    if tags == ["NA"]:
        remarks.warn('Photos whose only tag is "NA", which may be meant as an empty cell', photo.id)
    if len(set(tags)) < len(tags):
        remarks.note("Photos with a repeated tag, which is kept once", photo.id)
    return list(dict.fromkeys(tags))


def _holds_licence_ids(table: Table) -> bool:
    found = False
    for cell in table.cells("licence"):
        if cell and cell not in _MISSING:
            if cell not in LICENCES:
                return False
            found = True
    if found:
        table.source.note("the licences are numbers, and were read as Flickr's licence ids.")
    return found


def write_photos(records: Iterable[PhotoRecord], *, folder: Path | None = None) -> Iterator[str]:
    """A CSV table with the columns that some record fills.

    Image paths are relative to `folder`, else absolute.
    """
    photos = list(records)
    columns = [
        column
        for column in COLUMNS
        if column == "photo_id" or any(_cell(photo, column, folder) is not None for photo in photos)
    ]
    yield csv_line(columns)
    for photo in photos:
        yield csv_line(_cell(photo, column, folder) for column in columns)


def _cell(photo: PhotoRecord, column: str, folder: Path | None) -> str | None:
    if column == "photo_id":
        return photo.id
    if column == "image":
        return _path_cell(photo.image_path, folder) if photo.image_path else photo.image_url
    value = getattr(photo, column)
    # A list reads back exactly, whatever spaces or commas the tags hold.
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value


def _path_cell(path: Path, folder: Path | None) -> str:
    if folder:
        # On Windows there is no relative path to another drive.
        with suppress(ValueError):
            return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    return path.resolve().as_posix()
