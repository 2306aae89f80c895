"""A table whose header has been found: its rows one at a time, or its columns in batches."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import TypeAlias

from scoring.errors import InputError, counted, quoted, some
from scoring.read.tables.columns import Header, name_key
from scoring.read.tables.tagcells import TagSplitter, choose_splitter
from scoring.read.text.source import Source
from scoring.read.text.spreadsheet import unguard
from scoring.read.text.values import read_id, read_tag

#: The line on which each row starts, and the rows.
Batch: TypeAlias = tuple[Sequence[int], list[list[str]]]

_FOOTERS = ("Total", "TOTAL", "Totals", "Grand Total", "```")


class Table:
    """Every pass reads the file anew, so memory does not grow with it.

    Notes and warnings go to `source`.
    """

    def __init__(
        self,
        source: Source,
        header: Header,
        read: Callable[[], Iterator[Batch]],
        *,
        delimited: bool = False,
    ) -> None:
        self.source, self.header, self._read, self._delimited = source, header, read, delimited
        # JSON has no header line, and has never been through a spreadsheet.
        self._from_sheet = header.line > 0
        #: The position of each column that the file has.
        self.columns = dict(header.found)
        self._lead = self.columns.get("photo_id", min(self.columns.values()))
        #: A row with one of these in place of its photo's id may be blank, a repeated header or a
        #: footer.
        self.doubtful_ids = {"", header.cells[self._lead].strip(), *_FOOTERS}
        #: For a text file that is quoted in the usual way.
        self.plain_delimiter: str | None = None
        self._lone_line = 0
        keys = [name_key(cell) for cell in header.cells]
        for place in self.columns.values():
            if keys[place] and keys.count(keys[place]) > 1:
                problem = (
                    f"two columns are named {quoted(header.cells[place].strip())}. "
                    "Remove or rename one."
                )
                raise source.error(problem, header.line)
        if header.above:
            shown = some(" ".join(cell.strip() for cell in row).strip() for row in header.above)
            like_data = any(
                sum(map(bool, row)) >= max(2, len(self.columns)) for row in header.above
            )
            tell = source.warn if like_data else source.note
            tell(f"skipped {counted(len(header.above), 'line')} above the header: {shown}.")

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    @property
    def unused(self) -> list[str]:
        return self.names_other_than(self.columns.values())

    def names_other_than(self, places: Collection[int]) -> list[str]:
        """The names of the other columns, but for an index that pandas or R added."""
        names = (
            cell.strip() for place, cell in enumerate(self.header.cells) if place not in places
        )
        return [
            name
            for name in names
            if not re.fullmatch(r"(Unnamed: \d+|index|X|\.\.\.1|_row)?", name)
        ]

    def text(self, cell: str) -> str:
        """What a raw cell says: trimmed, and without the guard against formulas."""
        cell = cell.strip()
        return unguard(cell).strip() if self._from_sheet and cell.startswith(("'", "=")) else cell

    def rows(self) -> Iterator["Row"]:
        for lines, rows in self._batches():
            for line, cells in zip(lines, rows, strict=True):
                yield Row(self, line, cells)

    def column_batches(self, *columns: str) -> Iterator[tuple[Sequence[int], list[list[str]]]]:
        """Line numbers, and the raw cells of each of `columns`: much faster than `rows`."""
        getters = [itemgetter(self.columns[column]) for column in columns]
        for lines, rows in self._batches():
            yield lines, [list(map(getter, rows)) for getter in getters]

    def cells(self, column: str) -> Iterator[str]:
        return map(
            self.text, chain.from_iterable(cells for _, (cells,) in self.column_batches(column))
        )

    def tag_splitter(self, column: str, separator: str | None = None) -> TagSplitter:
        """Decide, from all of the column, how its cells split into tags, and note the decision."""
        splitter = choose_splitter(self.cells(column) if column in self else (), separator)
        if column in self:
            splitter.tell(
                self.source,
                f"the tags in {quoted(self.header.cells[self.columns[column]].strip())}",
            )
        return splitter

    def _batches(self) -> Iterator[Batch]:
        """The rows below the header, without blank ones, each as wide as the header."""
        names, first = self.header.cells, self._lead
        for lines, rows in self._read():
            if not rows:
                continue
            even = lines[0] > self.header.line and set(map(len, rows)) == {len(names)}
            if even and self.doubtful_ids.isdisjoint(map(str.strip, map(itemgetter(first), rows))):
                yield lines, rows
                continue
            kept = [
                (line, self._fit(line, row))
                for line, row in zip(lines, rows, strict=True)
                if self._is_data(line, row)
            ]
            if kept:
                yield [line for line, _ in kept], [row for _, row in kept]

    def _is_data(self, line: int, row: list[str]) -> bool:
        if line <= self.header.line or not any(map(str.strip, row)):
            return False
        if len(self.columns) > 1 and list(map(str.strip, row)) == list(
            map(str.strip, self.header.cells)
        ):
            self.source.note("the header comes again further down, and was skipped there.")
            return False
        lead = "".join(row[self._lead : self._lead + 1]).strip()
        if (
            self._from_sheet
            and lead in _FOOTERS
            and sum(any(map(str.isalpha, cell)) for cell in row) <= 1
        ):
            self.source.warn(
                f"skipped line {line}, which starts with {quoted(lead)} and is taken for a footer."
            )
            return False
        return True

    def _fit(self, line: int, row: list[str]) -> list[str]:
        width = len(self.header.cells)
        if self._delimited and any(map(str.strip, row[width:])):
            raise self.source.error(
                f"the row has {len(row)} cells, but the header has {width}. "
                "Put quotation marks around a cell that holds the separator, or name every column.",
                line,
            )
        if any(map(str.strip, row[width:])):
            self.source.warn("some cells stand in columns without a name, and were not read.")
        if self._delimited and len(row) == 1 < width and not self._lone_line:
            self._lone_line = line
            self.source.warn(
                f"line {line} has only one cell, {quoted(row[0].strip())}. "
                "The others are read as empty."
            )
        return row[:width] + [""] * (width - len(row))


class Row:
    __slots__ = ("cells", "line", "table")

    def __init__(self, table: Table, line: int, cells: list[str]) -> None:
        self.table, self.line, self.cells = table, line, cells

    def get(self, column: str) -> str | None:
        """The cell's text; None if the file has no such column."""
        place = self.table.columns.get(column)
        return None if place is None else self.table.text(self.cells[place])

    def __getitem__(self, column: str) -> str:
        return self.get(column) or ""

    @property
    def place(self) -> str:
        return f"{self.table.source.name}, line {self.line}"

    def error(self, problem: str) -> InputError:
        return self.table.source.error(problem, self.line)

    def photo_id(self, column: str = "photo_id") -> str:
        try:
            return read_id(self[column])
        except InputError as error:
            raise self.error(error.problem) from None

    def tag(self, column: str = "tag") -> str:
        try:
            return read_tag(self[column])
        except InputError as error:
            raise self.error(error.problem) from None

    def tags(self, column: str, splitter: TagSplitter) -> list[str]:
        try:
            return splitter(self[column])
        except InputError as error:
            raise self.error(error.problem) from None
