"""Tables with a row for each photo: its tags are in one cell, or in numbered columns."""

import re
from typing import Any

from scoring.errors import counted
from scoring.read.entries.listing import SWAPPED, Listing
from scoring.read.given.document import Document, Fit
from scoring.read.layouts.collecting import Cells, read_cells
from scoring.read.layouts.roles import cell_fits, first_cell, is_number, tagged_table
from scoring.read.tables.columns import name_key
from scoring.read.tables.table import Table
from scoring.read.text.source import ZIP


def fits(document: Document) -> Fit:
    table = tagged_table(document)
    if table and document.has_header and not table.columns.keys() & {"tag", "tags", "tag1"}:
        return Fit.LOOSE
    return cell_fits(document)[1]


def read(document: Document) -> list[Listing]:
    table = tagged_table(document)
    assert table
    if "tags" not in table and "tag" not in table:
        raise document.source.error(
            f"this table has gold tags, but none that a system gave. {SWAPPED}", table.header.line
        )
    # Ranks or scores count only as a list beside the tags.
    renamed = {"tags": "tag"} if "tag" in table else {}
    for noun in ("rank", "score"):
        if first_cell(table, noun) and not is_number(first_cell(table, noun)):
            renamed[noun + "s"] = noun
    table = table.with_roles(renamed, without=("rank", "score", "grade", "assessor"))
    noun = next((noun for noun in ("rank", "score") if noun + "s" in table), "")
    roles = ["tags", noun + "s"] if noun else ["tags"]
    document.tell_columns(table)
    columns, lines = _columns(table, [table.columns[role] for role in roles])
    cells = Cells([], columns[0], subject=f'the tags in "{table.name_of("tags")}"')
    cells.numbers = (noun, columns[1]) if noun else None
    return _read(document, table, cells, columns[len(roles) :], lines)


def fits_numbered(document: Document) -> Fit:
    table = tagged_table(document)
    if not table or "tag1" not in table:
        return Fit.NO
    return Fit.LIKELY if "photo_id" in table else Fit.LOOSE


def read_numbered(document: Document) -> list[Listing]:
    """tag1, tag2, … in the order of their numbers. Scores beside them add nothing to that."""
    table = tagged_table(document)
    assert table
    stem = re.escape(name_key(table.name_of("tag1")).rstrip("01"))
    keys = list(map(name_key, table.names))
    matches = [re.fullmatch(stem + "([0-9]{1,9})", key) for key in keys]
    places = [place for _, place in sorted((int(m[1]), n) for n, m in enumerate(matches) if m)]
    scores = [n for n, key in enumerate(keys) if re.fullmatch(r"\w*(score|prob|conf)\w*\d", key)]
    table = table.with_roles({}, without=("rank", "score", "ranks", "scores", "grade"))
    document.tell_columns(table, dict.fromkeys(scores, "score") | dict.fromkeys(places, "tags"))
    columns, lines = _columns(table, places)
    cells = Cells([], list(map(list, zip(*columns[: len(places)], strict=True))))
    return _read(document, table, cells, columns[len(places) :], lines)


_OF_PHOTOS = ("photo_id", "system", "split", "other_id")


def _columns(table: Table, places: list[int]) -> tuple[list[list[Any]], list[int]]:
    """The cells at `places`, then those of `_OF_PHOTOS` that the table has; and the lines."""
    own = [table.columns[role] for role in _OF_PHOTOS if role in table]
    readers = [(place, table.value) for place in places] + [(place, table.text) for place in own]
    columns: list[list[Any]] = [[] for _ in readers]
    lines: list[int] = []
    for batch_lines, rows in table.batches():
        lines += batch_lines
        for column, (place, read_cell) in zip(columns, readers, strict=True):
            column += [read_cell(row[place]) for row in rows]
    return columns, lines


def _read(
    document: Document, table: Table, cells: Cells, columns: list[list[str]], lines: list[int]
) -> list[Listing]:
    own = dict(zip((role for role in _OF_PHOTOS if role in table), columns, strict=True))
    photos = own.get("photo_id")
    # pandas numbers the rows of a table that has no ids.
    indexed = photos and table.name_of("photo_id") in ("", "index") and document.ids_for(len(lines))
    if photos is None or (indexed and photos == list(map(str, range(len(photos))))):
        photos = document.name_rows(len(lines), "row")
    cells.photos, cells.systems, cells.line_of = photos, own.get("system"), lines.__getitem__
    listings = read_cells(document, cells)
    for listing in listings:
        listing.splits = dict(zip(photos, own.get("split", ()), strict=False))
        listing.images = dict(zip(photos, own.get("other_id", ()), strict=False))
    empty = [line for line, value in zip(lines, cells.values, strict=True) if not any(value)]
    if empty and document.source.binary == ZIP:
        document.source.warn(
            f"no tags in {counted(len(empty), 'row')}, first on line {empty[0]}. A cell with an "
            "error, or with a formula whose result was never saved, is read as empty."
        )
    return listings
