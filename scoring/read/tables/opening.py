"""Telling a table's format by its content."""

from collections.abc import Sequence

from scoring.errors import InputError, quoted
from scoring.read.tables.columns import Columns, Wanted
from scoring.read.tables.delimited import find_delimited
from scoring.read.tables.records import as_records, find_in_records
from scoring.read.tables.table import Table
from scoring.read.text.jsontext import Json, looks_like_json
from scoring.read.text.source import PARQUET, ZIP, Source


def find_table(source: Source, wanted: Wanted, json: Json | None = None) -> Table | None:
    """The likeliest table in `source`, even if it lacks the required columns."""
    if source.binary == ZIP:
        from scoring.read.tables.workbook import find_in_workbook

        return find_in_workbook(source, wanted)
    if source.binary == PARQUET:
        from scoring.read.tables.parquet import find_in_parquet

        return find_in_parquet(source, wanted)
    if not looks_like_json(source):
        return find_delimited(source, wanted)
    json = json or Json(source)
    if json.is_lines:
        return find_in_records(source, json.items, wanted)
    records = as_records(json.value, wanted) or []
    if records is json.value:
        return find_in_records(source, json.items, wanted)
    return find_in_records(source, lambda: ((1, record) for record in records), wanted)


def open_table(source: Source, columns: Columns, *, required: Sequence[str] = ()) -> Table:
    source.require_content()
    wanted = Wanted(columns, required)
    table = find_table(source, wanted)
    if table and wanted.is_met(table.columns):
        return table
    raise no_header(source, table, required)


def no_header(
    source: Source, table: Table | None, required: Sequence[str], otherwise: str = ""
) -> InputError:
    starts = [(line, text) for line, text in enumerate(source.head.splitlines(), 1) if text.strip()]
    line, start = starts[0] if starts else (1, ", ".join(table.names if table else ()))
    names = " and ".join(choice.replace("|", " or ") for choice in required) or "known"
    columns = "columns" if len(required) > 1 else "column"
    return source.error(
        f"found no header with the {columns} {names}; the file starts with "
        f"{quoted(start.strip())}. Add or correct the header{otherwise}.",
        line,
    )
