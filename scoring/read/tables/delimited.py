"""CSV and its kin: finding the separator and the way of quoting."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, chain, islice
from typing import Any

from scoring.errors import InputError
from scoring.read.tables.columns import Columns, Header, find_header, name_key
from scoring.read.tables.table import Batch, Table
from scoring.read.text import limits
from scoring.read.text.source import Source

_BATCH = 512
_FIRST_LINES = 200


def _reader(lines: Iterable[str], delimiter: str, **options: Any) -> Any:
    if csv.field_size_limit() < limits.LINE_CHARACTERS:
        csv.field_size_limit(limits.LINE_CHARACTERS)
    if delimiter == " ":
        lines = (line.strip(" \r\n") + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, **options)


def _find_header(
    lines: list[str], delimiter: str, columns: Columns, required: Sequence[str]
) -> Header | None:
    # Line by line, so that a stray quotation mark in a title cannot swallow the header.
    rows = (
        (number, list[str](next(_reader([line], delimiter), ())))
        for number, line in enumerate(lines, 1)
    )
    header = find_header(rows, columns, required)
    if header and delimiter == " ":
        # Any sentence splits at spaces, and "photo tag" may be two tags: only a name such as
        # photo_id counts.
        plain = '"' not in lines[header.line - 1] and not any(
            name_key(cell).endswith("id") for cell in header.cells
        )
        padded = not {",", ";", "|"}.isdisjoint(header.cells)
        if plain or padded or header.above or len(header.found) < 2:
            return None
    return header


def _long_cell(source: Source, line: int) -> InputError:
    problem = (
        f"a cell is longer than the limit of {limits.LINE_CHARACTERS:,} characters. "
        "Close its quotation marks."
    )
    return source.error(problem, line)


def _body(source: Source, header: Header) -> Iterator[str]:
    return islice(source.lines(), header.line, None)


def _quoting(source: Source, header: Header, delimiter: str, header_quoted: bool) -> dict[str, Any]:
    """The options under which every quotation mark in the file is closed where it should be."""
    if not any(b'"' in chunk for chunk in source.chunks()):
        return {}
    padding = re.compile(f'" +(?=[{re.escape(delimiter)}\r\n]|$)')
    trouble = 0
    choices: list[dict[str, Any]] = [{}]
    if header_quoted and any(b'\\"' in chunk for chunk in source.chunks()):
        # R's write.table, whose separator is a space unless another is asked for.
        choices.insert(delimiter != " ", {"escapechar": "\\", "doublequote": False})
    with suppress(csv.Error):
        # Nearly every file passes this, which is quicker than allowing for padding and keeping
        # track of lines.
        deque(_reader(_body(source, header), delimiter, strict=True, **choices[0]), maxlen=0)
        return choices[0]
    for options in choices:
        lines = (
            padding.sub('"', line) if '" ' in line and delimiter != " " else line
            for line in _body(source, header)
        )
        reader, done = _reader(lines, delimiter, strict=True, **options), 0
        try:
            for _ in reader:
                done = reader.line_num
        except csv.Error as error:
            trouble = trouble or header.line + done + 1
            if "limit" in str(error) and delimiter != "\t":
                raise _long_cell(source, trouble) from None
        else:
            return options
    if delimiter == "\t" and not header_quoted:
        return {"quoting": csv.QUOTE_NONE}
    raise source.error(
        "a quotation mark is not closed at the end of its cell, or the file is cut off. "
        'Close it, and write a quotation mark inside a cell twice ("").',
        trouble,
    )


def _bare_na(delimiter: str) -> re.Pattern[str]:
    mark = re.escape(delimiter)
    return re.compile(f"(?:^|(?<={mark}))NA(?={mark}|[\r\n]|$)")


def _without_na(lines: Iterable[str], delimiter: str, *, escaped: bool) -> Iterator[str]:
    """R quotes all text, so an NA without quotation marks is an empty cell."""
    bare, inside = _bare_na(delimiter), 0
    for line in lines:
        parts = re.split(r'(?<!\\)"' if escaped else '"', line)
        parts[inside::2] = [bare.sub('""', part) for part in parts[inside::2]]
        inside = (inside + len(parts) - 1) % 2
        yield '"'.join(parts)


def _batches(
    source: Source, header: Header, delimiter: str, options: dict[str, Any], from_r: bool = False
) -> Iterator[Batch]:
    body = _body(source, header)
    if from_r:
        body = _without_na(body, delimiter, escaped="escapechar" in options)
    reader = _reader(body, delimiter, **options)
    line, last = header.line + 1, None
    try:
        while rows := list(islice(reader, _BATCH)):
            end = header.line + reader.line_num + 1
            lines: Sequence[int] = range(line, end)
            if len(lines) != len(rows):
                heights = (1 + len(re.findall(r"\r\n?|\n", ",".join(row))) for row in rows[:-1])
                lines = list(accumulate(heights, initial=line))
            if last:
                yield last
            line, last = end, (lines, rows)
    except csv.Error:
        raise _long_cell(source, header.line + reader.line_num) from None
    if last:
        row = last[1][-1]
        short = any(map(str.strip, row)) and len(row) <= max(header.found.values())
        if short and not deque(source.lines(), maxlen=1)[0].endswith(("\n", "\r")):
            raise source.error(
                f"the last row stops after {len(row)} of {len(header.cells)} cells, "
                "so the file is probably cut off. Save or copy it again.",
                last[0][-1],
            )
        yield last


def find_delimited(source: Source, columns: Columns, required: Sequence[str]) -> Table | None:
    lines = list(islice(source.lines(), _FIRST_LINES))
    delimiters = ",\t;| "
    if stated := re.fullmatch(r'"?sep=([^\w"\r\n])"?\s*', lines[0]):
        lines[0], delimiters = "", stated[1]
    headers = {
        mark: header
        for mark in delimiters
        if (header := _find_header(lines, mark, columns, required))
    }
    if not headers:
        return None
    delimiter = max(
        headers,
        key=lambda mark: (len(headers[mark].found), -headers[mark].line, len(headers[mark].cells)),
    )
    header = headers[delimiter]
    if len(header.cells) > limits.COLUMNS:
        raise source.error(
            f"the table has more than {limits.COLUMNS:,} columns, which is the limit.", header.line
        )
    quoted_names = lines[header.line - 1].startswith('"')
    options = _quoting(source, header, delimiter, quoted_names)
    rows = chain.from_iterable(
        rows for _, rows in islice(_batches(source, header, delimiter, options), 1)
    )
    if _has_row_names(header, [row for row in rows if row], quoted_names):
        found = {column: place + 1 for column, place in header.found.items()}
        header = header._replace(cells=["", *header.cells], found=found)
    from_r = quoted_names and any(b"NA" in chunk for chunk in source.chunks())
    if from_r := from_r and any(map(_bare_na(delimiter).search, _body(source, header))):
        source.note("NA without quotation marks is read as an empty cell, as R means it.")
    table = Table(
        source, header, lambda: _batches(source, header, delimiter, options, from_r), delimited=True
    )
    table.plain_delimiter = None if options or from_r or delimiter == " " else delimiter
    return table


def _has_row_names(header: Header, rows: list[list[str]], quoted_names: bool) -> bool:
    """R's write.table numbers the rows, and gives that column no cell in the header."""
    if not rows or any(len(row) != len(header.cells) + 1 or not row[0].isdigit() for row in rows):
        return False
    return any(row[-1] for row in rows) and (
        quoted_names or all(row[0] == str(n) for n, row in enumerate(rows, 1))
    )
