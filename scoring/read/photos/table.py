"""The photos table."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from scoring.core.records import PhotoRecord
from scoring.errors import InputError, quoted, some
from scoring.read.photos.fields import tidy
from scoring.read.photos.folders import File
from scoring.read.photos.licences import LICENCES, licence_by_id
from scoring.read.photos.remarks import Remarks
from scoring.read.tables import GOLD_TAGS, PHOTO_ID, TAGS, Columns, Table
from scoring.read.tables.columns import name_key
from scoring.read.text.spreadsheet import csv_line
from scoring.read.text.values import read_id

COLUMNS: Columns = {
    "photo_id": PHOTO_ID,
    "image": (
        "image_path",
        "image_file",
        "image_url",
        "img",
        "img_path",
        "img_url",
        "photo_path",
        "photo_file",
        "file",
        "file_name",
        "file_path",
        "path",
        "url_l",
        "download_url",
        "photo_url",
        "src",
        "url",
        "picture",
    ),
    "title": ("photo_title", "headline"),
    "description": ("caption", "desc"),
    "owner": (
        "owner_name",
        "user_name",
        "user",
        "author",
        "photographer",
        "creator",
        "uploader",
        "user_id",
    ),
    "tags": ("owner_tags", "own_tags", "user_tags", *TAGS),
    "shown_tags": ("raw_tags",),
    "gold_tags": GOLD_TAGS,
    "page_url": ("page", "photo_page", "page_link", "link", "permalink", "source_url"),
    "licence": ("license", "licence_name", "license_name", "licence_id", "license_id"),
    "topic": ("category", "theme"),
    "split": ("subset", "partition", "set"),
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
    has_tag = "tag" in others and bool(others & {"rank", "score", "grade", "system"})
    return has_tag or ("system" in others and set(table.columns) == {"photo_id", "tags"})


def table_photos(
    table: Table, file: File, remarks: Remarks, tag_separator: str | None
) -> Iterator[PhotoRecord]:
    if table.unused:
        table.source.warn(
            f"these columns were not read: {some(table.unused, 10)}. "
            f"Known are {', '.join(COLUMNS)}."
        )
    renamed = [
        f"{quoted(table.header.cells[place].strip())} as {column}"
        for column, place in table.columns.items()
        if name_key(table.header.cells[place]) != name_key(column)
    ]
    if renamed:
        table.source.note(f"read the column {', '.join(renamed)}.")
    splitters = {
        column: table.tag_splitter(column, tag_separator)
        for column in _TAG_LISTS
        if column in table
    }
    texts = [column for column in _TEXTS if column in table]
    has_image = "image" in table
    licence_ids = "licence" in table and _holds_licence_ids(table)
    for row in table.rows():
        try:
            photo = PhotoRecord(read_id(row["photo_id"]), row.place)
            if len(table.columns) > 2 and sum(map(bool, row.cells)) == 1:
                remarks.warn("Rows with nothing but an id, read as photos", photo.id)
            for column, split in splitters.items():
                tags = split(row[column])
                if len(set(tags)) < len(tags):
                    remarks.note("Photos with a repeated tag, which is kept once", photo.id)
                    tags = list(dict.fromkeys(tags))
                if tags == ["NA"]:
                    remarks.warn(
                        'Photos whose only tag is "NA", which may be meant as an empty cell',
                        photo.id,
                    )
                setattr(photo, column, tags)
            for column in texts:
                text = row[column]
                setattr(
                    photo,
                    column,
                    "" if text in _MISSING and column in ("page_url", "licence", "split") else text,
                )
            if licence_ids:
                photo.licence = licence_by_id(photo.licence or "")
            if has_image and (image := row["image"]) and image not in _MISSING:
                if _SCHEME.match(image):
                    photo.image_url = image
                else:
                    photo.image_path = file.locate(image)
            yield tidy(photo, remarks) if texts or has_image else photo
        except InputError as error:
            raise row.error(error.problem) from None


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
