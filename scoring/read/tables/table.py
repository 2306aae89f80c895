"""A table whose header has been found: its rows one at a time, or its columns in batches."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import chain, islice
from operator import itemgetter
from typing import Any, TypeAlias

from scoring.errors import InputError, counted, quoted, some
from scoring.read.tables.columns import Header, name_key
from scoring.read.text.jsontext import as_text
from scoring.read.text.source import Source
from scoring.read.text.spreadsheet import unguard

#: The line on which each row starts, and the rows. A sheet's cells are text; a record's are any
#: JSON values.
Batch: TypeAlias = tuple[Sequence[int], list[list[Any]]]

BATCH_ROWS = 512

_FOOTERS = ("Total", "TOTAL", "Totals", "Grand Total", "```")
_PUBLIC = {
    "other_id": "image",
    "ranks": "rank",
    "scores": "score",
    "label": "tag",
    "predictions": "tags",
    "tag1": "tags",
}
_INDEX = re.compile(r"(Unnamed: \d+|index|X|\.\.\.1|_row)?")


class Table:
    """Every pass reads the file anew, so memory does not grow with it.

    Notes and warnings go to `source`. Records, as of JSON, have a header on line 0.
    """

    def __init__(
        self,
        source: Source,
        header: Header,
        read: Callable[[], Iterator[Batch]],
        *,
        delimited: bool = False,
    ) -> None:
        self.source, self.header, self.raw_batches, self._delimited = (
            source,
            header,
            read,
            delimited,
        )
        self.names = [cell.strip() for cell in header.cells]
        #: The position of each role that the file has.
        self.columns = dict(header.found)
        self._lead = self.columns.get("photo_id", min(self.columns.values(), default=0))
        #: A row with one of these in place of its photo's id may be blank, a repeated header or a
        #: footer.
        self.doubtful_ids = {"", self.names[self._lead], *_FOOTERS}
        #: For a text file that is quoted in the usual way.
        self.plain_delimiter: Callable[[], str | None] = lambda: None
        #: Whether it has been decided which of its columns holds the tags.
        self.settled = False
        self._lone_line = 0

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def with_roles(self, renamed: Mapping[str, str], without: Collection[str] = ()) -> "Table":
        """The same rows, where each role in `renamed` takes over the column of another."""
        table, dropped = copy(self), {*without, *renamed.values()}
        table.columns = {role: place for role, place in self.columns.items() if role not in dropped}
        table.columns |= {role: self.columns[old] for role, old in renamed.items()}
        return table

    def name_of(self, column: str) -> str:
        return self.names[self.columns[column]]

    @property
    def unused(self) -> list[str]:
        return self.names_other_than(self.columns.values())

    def names_other_than(self, places: Collection[int]) -> list[str]:
        """The names of the other columns, but for an index that pandas or R added."""
        taken = set(places)
        others = (name for place, name in enumerate(self.names) if place not in taken)
        return [name for name in others if not _INDEX.fullmatch(name)]

    def roles_by_name(self, more: Mapping[int, str]) -> dict[str, str | None]:
        """In the words of `--column`; None for a column that is not read."""
        roles = {place: _PUBLIC.get(role, role) for role, place in self.columns.items()} | dict(
            more
        )
        shown = set(self.names_other_than([]))
        named = enumerate(self.names)
        return {name: roles.get(place) for place, name in named if name in shown or place in roles}

    def text(self, cell: Any) -> str:
        """What a raw cell says: trimmed, and without the guard against formulas."""
        text = as_text(cell).strip()
        return unguard(text).strip() if self.header.line and text.startswith(("'", "=")) else text

    def value(self, cell: Any) -> Any:
        """As `text`, but a list or an object stays one."""
        return cell if isinstance(cell, list | dict) else self.text(cell)

    def rows(self) -> Iterator["Row"]:
        for lines, rows in self.batches():
            for line, cells in zip(lines, rows, strict=True):
                yield Row(self, line, cells)

    @cached_property
    def first_rows(self) -> list["Row"]:
        """Enough to tell the layout by."""
        return list(islice(self.rows(), BATCH_ROWS))

    def column_batches(self, *columns: str) -> Iterator[tuple[Sequence[int], list[list[str]]]]:
        """Line numbers, and the untrimmed text of each of `columns`: much faster than `rows`."""
        getters = [itemgetter(self.columns[column]) for column in columns]
        for lines, rows in self.batches():
            cells = [map(getter, rows) for getter in getters]
            yield lines, [list(each if self.header.line else map(as_text, each)) for each in cells]

    def cells(self, column: str) -> Iterator[str]:
        return map(
            self.text, chain.from_iterable(cells for _, (cells,) in self.column_batches(column))
        )

    def batches(self) -> Iterator[Batch]:
        """The rows below the header, without blank ones, each as wide as the header."""
        self._check_header()
        for lines, rows in self.raw_batches():
            leads = map(str.strip, map(as_text, map(itemgetter(self._lead), rows)))
            even = set(map(len, rows)) == {len(self.names)} and lines[0] > self.header.line
            if even and self.doubtful_ids.isdisjoint(leads):
                yield lines, rows
                continue
            kept = [place for place, row in enumerate(rows) if self._is_data(lines[place], row)]
            if kept:
                yield [lines[n] for n in kept], [self._fit(lines[n], rows[n]) for n in kept]

    def _check_header(self) -> None:
        keys = list(map(name_key, self.names))
        for place in self.columns.values():
            if keys[place] and keys.count(keys[place]) > 1:
                raise self.source.error(
                    f"two columns are named {quoted(self.names[place])}. Remove or rename one.",
                    self.header.line,
                )
        if above := self.header.above:
            shown = some(" ".join(cell.strip() for cell in row).strip() for row in above)
            like_data = any(sum(map(bool, row)) >= max(2, len(self.columns)) for row in above)
            tell = self.source.warn if like_data else self.source.note
            tell(f"skipped {counted(len(above), 'line')} above the header: {shown}.")

    def _is_data(self, line: int, cells: list[Any]) -> bool:
        row = [as_text(cell).strip() for cell in cells]
        if line <= self.header.line or not any(row):
            return False
        if len(self.names) > 1 and row == self.names:
            self.source.note("the header comes again further down, and was skipped there.")
            return False
        lead = "".join(row[self._lead : self._lead + 1])
        worded = sum(any(map(str.isalpha, cell)) for cell in row)
        if self.header.line and lead in _FOOTERS and worded <= 1:
            self.source.warn(
                f"skipped line {line}, which starts with {quoted(lead)} and is taken for a footer."
            )
            return False
        return True

    def _fit(self, line: int, row: list[Any]) -> list[Any]:
        width = len(self.names)
        if any(map(str.strip, row[width:])):
            if self._delimited:
                remedy = ", or name every column"
                if width == 2:
                    remedy = "; or, if each cell after the id is a tag, give --layout id-tags"
                raise self.source.error(
                    f"the row has {len(row)} cells, but the header has {width}. "
                    f"Put quotation marks around a cell that holds the separator{remedy}.",
                    line,
                )
            self.source.warn("some cells stand in columns without a name, and were not read.")
        if self._delimited and len(row) == 1 < width and self._lone_line in (0, line):
            self._lone_line = line
            self.source.warn(
                f"line {line} has only one cell, {quoted(row[0].strip())}. "
                "The others are read as empty."
            )
        return row[:width] + [""] * (width - len(row))


class Row:
    __slots__ = ("cells", "line", "table")

    def __init__(self, table: Table, line: int, cells: list[Any]) -> None:
        self.table, self.line, self.cells = table, line, cells

    def __getitem__(self, column: str) -> str:
        """The cell's text; empty if the file has no such column."""
        place = self.table.columns.get(column)
        return "" if place is None else self.table.text(self.cells[place])

    @property
    def place(self) -> str:
        return f"{self.table.source.name}, line {self.line}"

    def error(self, problem: str) -> InputError:
        return self.table.source.error(problem, self.line)
