"""XLSX workbooks, with each cell as the text that its author saw."""

import re
import zipfile
from collections.abc import Iterator
from datetime import date, time
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from scoring.errors import InputError, quoted, some
from scoring.read.tables.columns import Wanted, find_header
from scoring.read.tables.table import Batch, Table
from scoring.read.text import limits
from scoring.read.text.archives import opened
from scoring.read.text.source import Source

_FILLED_CELL = re.compile(rb"""\br\s*=\s*["']([A-Za-z]+)([0-9]{1,20})["'][^>]{0,200}(?<!/)>""")

Rows = list[list[str]]


def find_in_workbook(source: Source, wanted: Wanted) -> Table | None:
    """The first sheet with the required columns, or else the first that is filled."""
    sheets = read_sheets(source)
    headers = {name: find_header(enumerate(rows, 1), wanted) for name, rows in sheets.items()}
    fitting = [name for name, header in headers.items() if header and wanted.is_met(header.found)]
    name, *others = fitting or [name for name in sheets if headers[name]] or [""]
    if not (header := headers.get(name)):
        return None

    def batches() -> Iterator[Batch]:
        if others:
            source.warn(
                f"read the sheet {quoted(name)} and not {some(others)}. "
                "Save each sheet as a file of its own."
            )
        elif len(sheets) > 1:
            source.note(f"read the sheet {quoted(name)}.")
        yield range(1, len(sheets[name]) + 1), sheets[name]

    return Table(source, header, batches)


def read_sheets(source: Source) -> dict[str, Rows]:
    """By name, the visible ones first."""
    with opened(source, limits.IN_MEMORY_BYTES) as archive:
        if not any(name.startswith("xl/") for name in archive.namelist()):
            raise source.error(
                "this is a zip archive, not an XLSX workbook. Unpack it, or save it as XLSX or CSV."
            )
        padded = _check_parts(source, archive)
    try:
        with CalamineWorkbook.from_object(source.seekable()) as book:
            listed = sorted(
                (each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet),
                key=lambda each: each.visible != SheetVisibleEnum.Visible,
            )
            sheets = {each.name: book.get_sheet_by_name(each.name) for each in listed}
            return {name: _rows(source, sheet, padded) for name, sheet in sheets.items()}
    except (InputError, MemoryError, KeyboardInterrupt):
        raise
    # Damage can also come out as a panic of the library's Rust code, which is no Exception.
    except BaseException as error:
        raise source.error(
            "the workbook is cut off or damaged. Save it again as XLSX or CSV."
        ) from error


def _check_parts(source: Source, archive: zipfile.ZipFile) -> bool:
    """Refuse what would take too much memory, since the library would end the process. Gives
    whether some style pads numbers with zeros.
    """
    padded = False
    for name in archive.namelist():
        if name.lower().startswith(("xl/media/", "xl/pivotcache/", "xl/sharedstrings")):
            continue
        data = archive.read(name)
        if b"styleSheet" in data[:2000]:
            padded = re.search(rb'formatCode="00+"', data) is not None
            if data.count(b"<") > 2 * limits.WORKBOOK_SETTINGS:
                raise source.error(
                    f"the workbook has more than the limit of {limits.WORKBOOK_SETTINGS:,} styles. "
                    "Save it as CSV."
                )
        elif b"sheetData" in data and _is_too_large(data):
            raise source.error(
                f"a sheet is larger than the limit of {limits.SHEET_ROWS:,} rows, "
                f"{limits.COLUMNS:,} columns or {limits.SHEET_CELLS:,} cells. "
                "Remove what lies far from the table, or save it as CSV."
            )
    return padded


def _is_too_large(sheet: bytes) -> bool:
    rows = sheet.count(b"<row") + sheet.count(b":row ")
    if rows > limits.SHEET_ROWS:
        return True
    columns = max(row.count(b"<c") + row.count(b":c ") for row in sheet.split(b"row>"))
    letters = set()
    for cell in _FILLED_CELL.finditer(sheet):
        letters.add(cell[1][:5].upper())
        rows = max(rows, int(cell[2]))
    # A cell that does not say where it is lies in the row around it.
    if re.search(rb"[<:]c(?:>| (?![^>]*\br=))", sheet):
        rows += max(map(int, re.findall(rb"""row [^>]*?\br=["']([0-9]{1,20})""", sheet)), default=0)
    for name in letters:
        columns = max(columns, sum((code - 64) * 26**n for n, code in enumerate(name[::-1])))
    too_many = rows * columns > limits.SHEET_CELLS
    return too_many or rows > limits.SHEET_ROWS or columns > limits.COLUMNS


def _rows(source: Source, sheet: CalamineSheet, padded: bool) -> Rows:
    rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    for line, row in enumerate(rows, 1):
        if sum(map(len, row)) > limits.LINE_CHARACTERS:
            raise source.error(
                f"the row is longer than the limit of {limits.LINE_CHARACTERS:,} characters. "
                "Shorten it.",
                line,
            )
    if padded:
        _pad(source, sheet.name, rows)
    # pandas merges the cells of an index that repeat.
    for (top, column), (bottom, right) in sheet.merged_cell_ranges or ():
        if column == right and top < len(rows) and column < len(rows[top]):
            for row in rows[top : bottom + 1]:
                row[column] = rows[top][column]
    return rows


def _pad(source: Source, sheet: str, rows: Rows) -> None:
    """The id 7 in the format 0000 is 0007. Only openpyxl, which is far slower, tells formats."""
    import openpyxl

    with source.open() as (file, _):
        cells = openpyxl.load_workbook(file, read_only=True, data_only=True)[sheet].iter_rows()
        for row, formatted in zip(rows, cells, strict=False):
            for place, cell in enumerate(formatted[: len(row)]):
                if cell.data_type == "n" and re.fullmatch("0+", cell.number_format or ""):
                    row[place] = row[place].zfill(len(cell.number_format) if cell.value else 0)


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        if abs(value) >= 1e15:
            # Excel keeps 15 digits. Spelled like this, an id that has lost the rest is refused.
            return f"{value:.14E}"
        return str(value).removesuffix(".0")
    return value.isoformat() if isinstance(value, date | time) else str(value)
