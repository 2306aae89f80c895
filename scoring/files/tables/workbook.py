"""XLSX workbooks, with each cell as the text that its author saw."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time
from itertools import islice
from typing import Any

from scoring.errors import InputError, quoted, some
from scoring.files import limits
from scoring.files.source import Source
from scoring.files.tables.columns import Columns, find_header
from scoring.files.tables.table import Batch, Table
from scoring.files.tables.xmlparts import check_xml, long_row, too_large
from scoring.files.values import placed

# Parts that can be large in a sound workbook, and that openpyxl does not read.
_UNREAD = ("xl/calcChain", "xl/pivotCache/", "xl/comments", "xl/externalLinks/", "xl/drawings/", "xl/media/")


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
        raise source.error("the workbook is cut off or damaged. Save it again as XLSX or CSV.") from error


def _load(source: Source) -> Any:
    data = source.read_bytes()
    with _guarded(source), zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        if not any(part.filename.startswith("xl/") for part in parts):
            raise source.error("this is a zip archive, not an XLSX workbook. Unpack it, or save it as XLSX or CSV.")
        # zipfile never unpacks more than a part's stated size.
        unpacked = sum(part.file_size for part in parts)
        if problem := limits.unpacking_problem(unpacked, len(data), limits.IN_MEMORY_BYTES):
            raise source.error(problem)
        for part in parts:
            if not part.filename.startswith(_UNREAD):
                with archive.open(part) as stream:
                    if part.filename.endswith((".xml", ".rels")) or stream.read(1) == b"<":
                        stream.seek(0)
                        check_xml(stream)
        import openpyxl

        return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)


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


def _batches(source: Source, sheet: Any) -> Iterator[Batch]:
    # Some programs state a wrong size, and openpyxl would stop there.
    sheet.reset_dimensions()
    rows, line = sheet.iter_rows(), 0
    while True:
        batch = []
        with _guarded(source):
            for cells in islice(rows, 256):
                line += 1
                if line > limits.SHEET_ROWS or len(cells) > limits.COLUMNS:
                    raise too_large()
                batch.append(list(map(_text, cells)))
                if sum(map(len, batch[-1])) > limits.LINE_CHARACTERS:
                    raise source.error(long_row().problem, line)
        if not batch:
            return
        yield range(line - len(batch) + 1, line + 1), batch


def _rows(source: Source, sheet: Any) -> Iterator[tuple[int, list[str]]]:
    for lines, rows in _batches(source, sheet):
        yield from zip(lines, rows, strict=True)


def find_in_workbook(source: Source, columns: Columns, required: Sequence[str]) -> Table | None:
    """The first sheet with the required columns, visible sheets first."""
    book = _load(source)
    sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
    found = [(sheet, header) for sheet in sheets if (header := find_header(_rows(source, sheet), columns, required))]
    if not found:
        return None
    sheet, header = found[0]
    if len(found) > 1:
        others = some(other.title for other, _ in found[1:])
        source.warn(f"read the sheet {quoted(sheet.title)} and not {others}. Save each sheet as a file of its own.")
    elif len(sheets) > 1:
        source.note(f"read the sheet {quoted(sheet.title)}.")
    return Table(source, header, lambda: _batches(source, sheet))


def first_row(source: Source) -> list[str]:
    rows = (row for sheet in _load(source).worksheets for _, row in _rows(source, sheet))
    return next((row for row in rows if any(row)), [])
