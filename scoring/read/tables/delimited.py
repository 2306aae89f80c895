"""CSV and its kin: finding the separator and the way of quoting."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate, islice
from typing import Any

from scoring.errors import InputError
from scoring.read.tables.columns import Header, Wanted, find_header, merit
from scoring.read.tables.table import BATCH_ROWS, Batch, Table
from scoring.read.text import limits
from scoring.read.text.source import Source

_FIRST_LINES = 200


def reader(lines: Iterable[str], delimiter: str, **options: Any) -> Any:
    if csv.field_size_limit() < limits.LINE_CHARACTERS:
        csv.field_size_limit(limits.LINE_CHARACTERS)
    if delimiter == " ":
        lines = (line.strip(" \r\n") + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, **options)


def find_delimited(source: Source, wanted: Wanted) -> Table | None:
    lines = list(islice(source.lines(), _FIRST_LINES))
    delimiters = ",\t;| "
    if stated := re.fullmatch(r'"?sep=([^\w"\r\n])"?\s*', "".join(lines[:1])):
        lines[0], delimiters = "", stated[1]
    # np.savetxt writes "# " before its header.
    saved = lines[1:] and lines[0].startswith("# ") and re.fullmatch(r"[-+0-9.e\s,;]+", lines[1])
    if saved:
        lines[0] = lines[0][2:]
    headers = [(header, mark) for mark in delimiters if (header := _header(lines, mark, wanted))]
    if saved and len(names := lines[0].split()) == len(lines[1].split()) > 1:
        headers.append((Header(1, names, wanted.match(names), []), " "))
    if not headers:
        return None
    header, delimiter = max(headers, key=lambda each: merit(each[0], wanted))
    if len(header.cells) > limits.COLUMNS:
        raise source.error(
            f"the table has more than {limits.COLUMNS:,} columns, which is the limit.", header.line
        )
    quoted_names = lines[header.line - 1].startswith('"')
    if _has_row_names(header, lines[header.line :], delimiter, quoted_names):
        found = {column: place + 1 for column, place in header.found.items()}
        header = header._replace(cells=["", *header.cells], found=found)
    body = _Body(source, header, delimiter, quoted_names)
    table = Table(source, header, body.batches, delimited=True)
    table.plain_delimiter = body.plain_delimiter
    return table


def _header(lines: list[str], delimiter: str, wanted: Wanted) -> Header | None:
    # Line by line, so that a stray quotation mark in a title cannot swallow the header.
    rows = (list[str](next(reader([line], delimiter), ())) for line in lines)
    header = find_header(enumerate(rows, 1), wanted)
    if header and delimiter == " ":
        # Any sentence splits at spaces, and "photo tag" may be two tags: only a name such as
        # photo_id counts.
        named = '"' in lines[header.line - 1] or header.names_id
        padded = not {",", ";", "|"}.isdisjoint(header.cells)
        too_few = len(header.found) < 2 and wanted.is_met(header.found)
        if not named or padded or header.above or too_few or not header.found:
            return None
    return header


def _has_row_names(header: Header, lines: list[str], delimiter: str, quoted_names: bool) -> bool:
    """R's write.table numbers the rows, and gives that column no cell in the header."""
    escapes = "\\" if delimiter == " " else None
    rows = [row for row in reader(lines[:20], delimiter, escapechar=escapes) if row]
    if not rows or any(len(row) != len(header.cells) + 1 or not row[0].isdigit() for row in rows):
        return False
    counting = all(row[0] == str(number) for number, row in enumerate(rows, 1))
    return any(row[-1] for row in rows) and (quoted_names or counting)


class _Body:
    """The lines below a header. R quotes its header and all text, so `quoted_names` marks its
    files.
    """

    def __init__(self, source: Source, header: Header, delimiter: str, quoted_names: bool) -> None:
        self._source, self._header = source, header
        self._delimiter, self._quoted_names = delimiter, quoted_names
        self._bare_na = rf"(?:^|(?<={re.escape(delimiter)}))NA(?={re.escape(delimiter)}|[\r\n]|$)"

    def plain_delimiter(self) -> str | None:
        unusual = self._quoting or self._has_bare_na or self._delimiter == " "
        return None if unusual else self._delimiter

    def batches(self) -> Iterator[Batch]:
        lines = self._without_na() if self._has_bare_na else self._lines()
        rows_of = reader(lines, self._delimiter, **self._quoting)
        line, last = self._header.line + 1, None
        try:
            while rows := list(islice(rows_of, BATCH_ROWS)):
                end = self._header.line + rows_of.line_num + 1
                numbers: Sequence[int] = range(line, end)
                if len(numbers) != len(rows):
                    heights = (1 + len(re.findall(r"\r\n?|\n", ",".join(row))) for row in rows[:-1])
                    numbers = list(accumulate(heights, initial=line))
                if last:
                    yield last
                line, last = end, (numbers, rows)
        except csv.Error:
            raise self._long_cell(self._header.line + rows_of.line_num) from None
        if last:
            self._check_end(last[0][-1], last[1][-1])
            yield last

    def _lines(self) -> Iterator[str]:
        return islice(self._source.lines(), self._header.line, None)

    def _holds(self, text: bytes) -> bool:
        return any(text in chunk for chunk in self._source.chunks())

    @cached_property
    def _quoting(self) -> dict[str, Any]:
        """The options under which every quotation mark is closed where it should be."""
        if not self._holds(b'"'):
            return {}
        choices: list[dict[str, Any]] = [{}]
        if self._quoted_names and self._holds(b'\\"'):
            # R's write.table, whose separator is a space unless another is asked for.
            choices.insert(self._delimiter != " ", {"escapechar": "\\", "doublequote": False})
        faults = []
        for options in choices:
            if not (fault := self._unclosed(options)):
                return options
            faults.append(fault)
        if self._delimiter == "\t" and not self._quoted_names:
            return {"quoting": csv.QUOTE_NONE}
        raise faults[0]

    def _unclosed(self, options: dict[str, Any]) -> InputError | None:
        with suppress(csv.Error):
            # Nearly every file passes this, which is quicker than allowing for padding.
            deque(reader(self._lines(), self._delimiter, strict=True, **options), maxlen=0)
            return None
        padding = re.compile(f'" +(?=[{re.escape(self._delimiter)}\r\n]|$)')
        lines = (
            padding.sub('"', line) if '" ' in line and self._delimiter != " " else line
            for line in self._lines()
        )
        rows, done = reader(lines, self._delimiter, strict=True, **options), 0
        try:
            for _ in rows:
                done = rows.line_num
        except csv.Error as error:
            if "limit" in str(error):
                return self._long_cell(self._header.line + done + 1)
            return self._source.error(
                "a quotation mark is not closed at the end of its cell, or the file is cut off. "
                'Close it, and write a quotation mark inside a cell twice ("").',
                self._header.line + done + 1,
            )
        return None

    @cached_property
    def _has_bare_na(self) -> bool:
        if not self._quoted_names or not self._holds(b"NA"):
            return False
        return any(map(re.compile(self._bare_na).search, self._lines()))

    def _without_na(self) -> Iterator[str]:
        self._source.note("NA without quotation marks is read as an empty cell, as R means it.")
        inside = 0
        for line in self._lines():
            parts = re.split(r'(?<!\\)"' if "escapechar" in self._quoting else '"', line)
            parts[inside::2] = [re.sub(self._bare_na, '""', part) for part in parts[inside::2]]
            inside = (inside + len(parts) - 1) % 2
            yield '"'.join(parts)

    def _check_end(self, line: int, row: list[str]) -> None:
        short = any(map(str.strip, row)) and len(row) <= max(self._header.found.values(), default=0)
        if short and not deque(self._source.lines(), maxlen=1)[0].endswith(("\n", "\r")):
            raise self._source.error(
                f"the last row stops after {len(row)} of {len(self._header.cells)} cells, "
                "so the file is probably cut off. Save or copy it again.",
                line,
            )

    def _long_cell(self, line: int) -> InputError:
        return self._source.error(
            f"a cell is longer than the limit of {limits.LINE_CHARACTERS:,} characters. "
            "Close its quotation marks.",
            line,
        )
