"""XLSX workbooks, with each cell as the text that its author saw."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time
from itertools import islice
from typing import Any, NamedTuple

from scoring.errors import InputError, quoted, some
from scoring.read.tables.columns import Columns, find_header
from scoring.read.tables.table import Batch, Table
from scoring.read.tables.xmlparts import check_xml, long_row, too_large
from scoring.read.text import limits
from scoring.read.text.source import Source
from scoring.read.text.values import placed

# Parts that can be large in a sound workbook, and that openpyxl does not read.
_UNREAD = (
    "xl/calcChain",
    "xl/pivotCache/",
    "xl/comments",
    "xl/externalLinks/",
    "xl/drawings/",
    "xl/media/",
)


@contextmanager
def _guarded(source: Source) -> Iterator[None]:
    try:
        with placed(source), warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")
            yield
    except (InputError, MemoryError):
        raise
    # openpyxl has no error of its own for a damaged file: any kind can come out of it.
    except Exception as error:
        raise source.error(
            "the workbook is cut off or damaged. Save it again as XLSX or CSV."
        ) from error


class _Sheet(NamedTuple):
    #: openpyxl's.
    cells: Any
    #: By first row: the column from 0, and the last row, of each cell that is merged downwards.
    merged: dict[int, list[tuple[int, int]]]


def _merged_down(ranges: list[str]) -> dict[int, list[tuple[int, int]]]:
    from openpyxl.utils import column_index_from_string

    merged: dict[int, list[tuple[int, int]]] = {}
    for match in filter(None, map(re.compile(r"([A-Z]+)([0-9]+):\1([0-9]+)").fullmatch, ranges)):
        merged.setdefault(int(match[2]), []).append(
            (column_index_from_string(match[1]) - 1, int(match[3]))
        )
    return merged


def _load(source: Source) -> list[_Sheet]:
    """The sheets, visible ones first."""
    data = source.read_bytes()
    with _guarded(source), zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        if not any(part.filename.startswith("xl/") for part in parts):
            raise source.error(
                "this is a zip archive, not an XLSX workbook. Unpack it, or save it as XLSX or CSV."
            )
        # zipfile never unpacks more than a part's stated size.
        unpacked = sum(part.file_size for part in parts)
        if problem := limits.unpacking_problem(unpacked, len(data), limits.IN_MEMORY_BYTES):
            raise source.error(problem)
        ranges = {}
        for part in parts:
            if not part.filename.startswith(_UNREAD):
                with archive.open(part) as stream:
                    if part.filename.endswith((".xml", ".rels")) or stream.read(1) == b"<":
                        stream.seek(0)
                        ranges[part.filename] = check_xml(stream)
        import openpyxl

        book = openpyxl.load_workbook(
            io.BytesIO(data), read_only=True, data_only=True, keep_links=False
        )
        sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
        return [
            _Sheet(sheet, _merged_down(ranges.get(getattr(sheet, "_worksheet_path", ""), [])))
            for sheet in sheets
        ]


def _text(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        if abs(value) >= 1e15:
            # Excel keeps 15 digits. Spelled like this, an id that has lost the rest is refused.
            return f"{value:.14E}"
        if value == int(value):
            padded = re.fullmatch("0+", cell.number_format or "")
            return str(int(value)).zfill(len(padded[0]) if padded else 0)
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _batches(source: Source, sheet: _Sheet) -> Iterator[Batch]:
    # Some programs state a wrong size, and openpyxl would stop there.
    sheet.cells.reset_dimensions()
    rows, line = sheet.cells.iter_rows(), 0
    # pandas merges the cells of an index that repeat. By column: the text, and the last row that
    # has it.
    spans: dict[int, tuple[str, int]] = {}
    while True:
        batch = []
        with _guarded(source):
            for cells in islice(rows, 256):
                line += 1
                if line > limits.SHEET_ROWS or len(cells) > limits.COLUMNS:
                    raise too_large()
                batch.append(row := list(map(_text, cells)))
                if row and sheet.merged:
                    spans |= {
                        place: (row[place], end)
                        for place, end in sheet.merged.get(line, ())
                        if place < len(row)
                    }
                    for place, (text, end) in spans.items():
                        if line <= end and place < len(row):
                            row[place] = text
                if sum(map(len, row)) > limits.LINE_CHARACTERS:
                    raise source.error(long_row().problem, line)
        if not batch:
            return
        yield range(line - len(batch) + 1, line + 1), batch


def _rows(source: Source, sheet: _Sheet) -> Iterator[tuple[int, list[str]]]:
    for lines, rows in _batches(source, sheet):
        yield from zip(lines, rows, strict=True)


def find_in_workbook(source: Source, columns: Columns, required: Sequence[str]) -> Table | None:
    """The first sheet with the required columns."""
    sheets = _load(source)
    found = [
        (sheet, header)
        for sheet in sheets
        if (header := find_header(_rows(source, sheet), columns, required))
    ]
    if not found:
        return None
    sheet, header = found[0]
    if len(found) > 1:
        others = some(other.cells.title for other, _ in found[1:])
        source.warn(
            f"read the sheet {quoted(sheet.cells.title)} and not {others}. "
            "Save each sheet as a file of its own."
        )
    elif len(sheets) > 1:
        source.note(f"read the sheet {quoted(sheet.cells.title)}.")
    return Table(source, header, lambda: _batches(source, sheet))


def first_row(source: Source) -> list[str]:
    rows = (row for sheet in _load(source) for _, row in _rows(source, sheet))
    return next((row for row in rows if any(row)), [])
