"""Rows of YFCC100M: tab-separated, without a header, and with URL-encoded text."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from urllib.parse import unquote_plus

from scoring.core.records import PhotoRecord
from scoring.core.tags import is_machine_tag, normalizer
from scoring.errors import InputError, quoted
from scoring.read.photos.fields import tidy
from scoring.read.photos.flickr import MACHINE_TAGS, VIDEOS
from scoring.read.photos.licences import licence_by_url
from scoring.read.text.remarks import Remarks
from scoring.read.text.source import Source
from scoring.read.text.values import read_id, read_tag

_FIELDS = 23
_ACCOUNT_FIELD = re.compile(r'[\t,;][ "]*\d+@N\d+[ "]*([\t,;])')
_ID, _ACCOUNT, _NICKNAME, _TITLE, _DESCRIPTION, _TAGS, _MACHINE = 0, 1, 2, 6, 7, 8, 9
_PAGE, _IMAGE, _LICENCE, _LICENCE_URL, _VIDEO = 13, 14, 15, 16, 22

_clean_form = normalizer("flickr")


def yfcc_separator(source: Source) -> str | None:
    """What parts the fields, if the file starts with such a row: a tab, unless it has been through
    a spreadsheet.
    """
    first = source.head.lstrip().partition("\n")[0].partition("\r")[0]
    match = _ACCOUNT_FIELD.search(first, 0, 120)
    return match[1] if match and first.count(match[1]) >= _FIELDS // 2 and "://" in first else None


def yfcc_photos(source: Source, separator: str, remarks: Remarks) -> Iterator[PhotoRecord]:
    for number, line in enumerate(source.lines(), 1):
        fields = _fields(line, separator)
        if not fields:
            continue
        if len(fields) == _FIELDS + 2:
            # The later release puts a line number before the id and a hash after it.
            del fields[2], fields[0]
        try:
            if len(fields) != _FIELDS:
                raise InputError(
                    f"the row has {len(fields)} fields, and a YFCC100M row has {_FIELDS} or "
                    f"{_FIELDS + 2}. Check that the file is not cut off."
                )
            if not read_id(fields[_ID]).isdecimal() or fields[_VIDEO] not in ("0", "1"):
                raise InputError(
                    f"the id {quoted(fields[_ID])} or the video marker {quoted(fields[_VIDEO])} is "
                    "not a plain number. Use the rows as they were published."
                )
            if fields[_VIDEO] == "1":
                remarks.warn(VIDEOS, fields[_ID])
            else:
                yield _photo(fields, f"{source.name}, line {number}", remarks)
        except InputError as error:
            raise source.error(error.problem, number) from None


def _fields(line: str, separator: str) -> list[str]:
    line = line.rstrip(separator + " \r\n")
    fields = line.split(separator)
    if '"' in line:
        with suppress(csv.Error):
            fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [field.strip() for field in fields] if line.strip() else []


def _photo(fields: list[str], place: str, remarks: Remarks) -> PhotoRecord:
    shown: dict[str, str] = {}
    for matched, raw in filter(None, map(_tag, fields[_TAGS].split(","))):
        if is_machine_tag(raw):
            remarks.note(MACHINE_TAGS, raw)
        else:
            shown.setdefault(matched, raw)
    for tag in filter(None, fields[_MACHINE].split(",")):
        remarks.note(MACHINE_TAGS, unquote_plus(tag))
    photo = PhotoRecord(
        fields[_ID],
        place,
        image_url=fields[_IMAGE] or None,
        title=unquote_plus(fields[_TITLE]),
        description=unquote_plus(fields[_DESCRIPTION]),
        owner=unquote_plus(fields[_NICKNAME]) or fields[_ACCOUNT],
        tags=list(shown),
        shown_tags=list(shown.values()),
        page_url=fields[_PAGE],
        licence=licence_by_url(fields[_LICENCE_URL]) or fields[_LICENCE],
    )
    return tidy(photo, remarks)


@lru_cache(maxsize=1 << 16)
def _tag(encoded: str) -> tuple[str, str] | None:
    """The clean and the raw form. The rows give only the raw one."""
    raw = " ".join(unquote_plus(encoded).split())
    return (read_tag(_clean_form(raw)), read_tag(raw)) if raw else None
