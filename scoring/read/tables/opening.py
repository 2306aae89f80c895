"""Telling a table's format by its content."""

from collections.abc import Sequence

from scoring.errors import InputError, quoted
from scoring.read.tables.columns import Columns
from scoring.read.tables.delimited import find_delimited
from scoring.read.tables.layouts import find_in_json, find_in_json_lines
from scoring.read.tables.table import Table
from scoring.read.text.jsontext import is_json_lines, looks_like_json, parse_json
from scoring.read.text.source import Source


def find_table(source: Source, columns: Columns, *, required: Sequence[str] = ()) -> Table | None:
    """The table in `source`, or None if no header has the `required` columns.

    `tag|tags` requires either.
    """
    if source.is_zip:
        from scoring.read.tables.workbook import find_in_workbook

        return find_in_workbook(source, columns, required)
    if not looks_like_json(source):
        return find_delimited(source, columns, required)
    if is_json_lines(source):
        return find_in_json_lines(source, columns, required)
    text = source.read_text()
    return find_in_json(source, text, parse_json(text, file=source.name), columns, required)


def open_table(source: Source, columns: Columns, *, required: Sequence[str] = ()) -> Table:
    if table := find_table(source, columns, required=required):
        return table
    raise no_header(source, required)


def no_header(source: Source, required: Sequence[str], otherwise: str = "") -> InputError:
    if source.is_zip:
        from scoring.read.tables.workbook import first_row

        line, start = 1, ", ".join(first_row(source))
    else:
        numbered = enumerate(source.head.splitlines(), 1)
        line, start = next(((number, text) for number, text in numbered if text.strip()), (1, ""))
    names = " and ".join(choice.replace("|", " or ") for choice in required) or "known"
    columns = "columns" if len(required) > 1 else "column"
    return source.error(
        f"found no header with the {columns} {names}; the file starts with "
        f"{quoted(start.strip())}. Add or correct the header{otherwise}.",
        line,
    )
