"""Step 1: one input as a table, as JSON, as arrays, as lines or as a folder of files.

Each view is made when a layout first asks for it, and then kept.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from enum import IntEnum
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from scoring.errors import InputError, counted
from scoring.read.given.hints import Hints, Understood
from scoring.read.given.lists import Ids
from scoring.read.tables.columns import ROLES, TAG_ROLES, Wanted
from scoring.read.text.source import FOLDER, NUMPY, ZIP, Source

# A TREC file needs none of these, and start-up is a good part of the time that it takes.
if TYPE_CHECKING:
    from scoring.read.tables.arrays import Array
    from scoring.read.tables.table import Table
    from scoring.read.text.folders import File
    from scoring.read.text.jsontext import Json

_NUMBERS = r"[-+0-9.eE\s,;\[\]]+"

Purpose = Literal["run", "gold", "judgments", "photos"]


class Fit(IntEnum):
    """How well a layout fits a file."""

    NO = 0
    #: Only if the user asks for it.
    ASKED = 1
    #: If nothing fits better.
    LOOSE = 2
    LIKELY = 3
    #: The file can be nothing else.
    SURE = 4


class Document(ExitStack):
    """Leaving it as a context removes what was unpacked for it."""

    def __init__(
        self,
        source: Source,
        hints: Hints,
        purpose: Purpose,
        *,
        depth: int | None = None,
        min_grade: float | None = None,
        keeps_scores: bool = False,
    ) -> None:
        super().__init__()
        self.source, self.hints, self.options, self.purpose = source, hints, hints.options, purpose
        #: What is needed of a matrix: so many tags a photo of a run, and such labels of gold.
        self.depth, self.min_grade = depth, min_grade
        #: Whether a run's scores are needed beyond putting its tags in order.
        self.keeps_scores = keeps_scores
        self.is_run, self.understood = purpose == "run", Understood(source.name)
        self.wanted = Wanted(ROLES, ("photo_id", "|".join(TAG_ROLES)), self.options.columns)

    @cached_property
    def json(self) -> "Json | None":
        from scoring.read.text.jsontext import Json, looks_like_json

        return Json(self.source) if looks_like_json(self.source) else None

    @property
    def is_text(self) -> bool:
        """Plain lines, that is."""
        return not self.source.binary and not self.json

    @cached_property
    def table(self) -> "Table | None":
        """The likeliest table, which may lack ids or tags."""
        from scoring.read.tables.opening import find_table

        if self.arrays or self.members is not None:
            return None
        table = find_table(self.source, self.wanted, self.json)
        # A column without a name holds the ids only if no other could.
        unnamed = table and "photo_id" in table and not table.name_of("photo_id")
        if table and unnamed and (table.unused or table.header.above):
            del table.columns["photo_id"]
        return None if table and self._header_is_tags(table) else table

    @property
    def has_header(self) -> bool:
        """Whether this is a table that names a column of ids and one of tags."""
        return self.table is not None and self.wanted.is_met(self.table.columns)

    @cached_property
    def arrays(self) -> "dict[str, Array]":
        zipped = self._zipped and all(name.endswith(".npy") for name in self._zipped)
        if self.source.binary != NUMPY and not zipped:
            return {}
        from scoring.read.tables.arrays import read_arrays

        return read_arrays(self.source)

    @cached_property
    def members(self) -> "list[File] | None":
        """The files of a folder, or of a zip that is no workbook and holds no arrays."""
        is_workbook = any(name.startswith("xl/") for name in self._zipped)
        if self.source.binary not in (FOLDER, ZIP) or is_workbook or self.arrays:
            return None
        from tempfile import TemporaryDirectory

        from scoring.read.text.folders import files_in

        scratch = Path(self.enter_context(TemporaryDirectory(prefix="tagpool-")))
        lists = (self.hints.ids, self.hints.photos, self.hints.vocabulary)
        given = {each.path.resolve() for each in lists if each and each.path}
        return [file for file in files_in(self.source, scratch) if file.path.resolve() not in given]

    @cached_property
    def line_counts(self) -> tuple[int, int, int]:
        """How many lines there are: in all, up to the last that is filled, and filled."""
        blank = [not line.strip() for line in self.source.lines()]
        ending = next((n for n, is_blank in enumerate(reversed(blank)) if not is_blank), len(blank))
        return len(blank), len(blank) - ending, blank.count(False)

    @cached_property
    def line_ids(self) -> Ids | None:
        """The list of ids that has one for each line. Blank lines may count or not."""
        for ids in self.hints.row_names(run=self.is_run):
            total, last, filled = self.line_counts
            if last <= len(ids.photos) <= total or len(ids.photos) == filled:
                return ids
        return None

    def ids_for(self, rows: int) -> Ids | None:
        lists = self.hints.row_names(run=self.is_run)
        return next((ids for ids in lists if len(ids.photos) == rows), None)

    def name_rows(self, rows: int, noun: str) -> list[str]:
        """The photos of a file that has no ids of its own."""
        if self.hints.by_position and not self.hints.row_names(run=self.is_run):
            self.hints.ids = Ids(map(str, range(rows)), None, self.source.name)
            self.source.note("no file names the photos, so each goes by its row's number from 0.")
        if not (ids := self.ids_for(rows)):
            raise self.unnamed_rows(rows, noun)
        return self.use(ids)

    def use(self, ids: Ids) -> list[str]:
        """Take `ids` for the rows, and say so where another list has as many."""
        ids.used = True
        for other in self.hints.row_names(run=self.is_run):
            if len(other.photos) == len(ids.photos) and other.photos != ids.photos:
                told = f"its rows are named by {ids.name}, though {other.name} has as many ids."
                if other is self.hints.ids:
                    self.source.warn(f"{told} If they follow that list, leave out --photos.")
                else:
                    self.source.note(told)
        return ids.photos

    def unnamed_rows(self, rows: int, noun: str) -> InputError:
        lists = self.hints.row_names(run=self.is_run)
        sizes = " and ".join(f"{ids.name} has {counted(len(ids.photos), 'id')}" for ids in lists)
        also = ""
        if not self.hints.vocabulary and (self.arrays or re.fullmatch(_NUMBERS, self.source.head)):
            also = "; and the tags of its columns or classes with --vocabulary"
        if not lists:
            return self.source.error(
                f"it has {counted(rows, noun)} of tags, but names no photo. "
                f"Give the photos' ids with --photos, one a line in the same order{also}."
            )
        return self.source.error(
            f"it has {counted(rows, noun)} of tags, but {sizes}. Give one id for each, in the "
            "same order; an empty line stands for a photo without tags."
        )

    def take_scores_as_ranks(self) -> bool:
        """Whether --column rank=score says so, of a run whose numbers have no name."""
        if asked := self.is_run and self.options.columns.get("rank") == "score":
            self.understood.columns["score"] = "rank"
        return asked

    def tell_columns(self, table: "Table", more: Mapping[int, str] | None = None) -> None:
        """Record the role of each column. `more` has further roles by position."""
        self.understood.columns = table.roles_by_name(more or {})

    def first_lines(self) -> Iterator[str]:
        """Those that are neither blank nor comments, good enough to tell the layout by."""
        lines = self.source.head.replace("\r", "\n").split("\n", 2000)[:2000]
        return (line for line in lines if line.strip() and not line.lstrip().startswith("#"))

    @cached_property
    def _zipped(self) -> list[str]:
        if self.source.binary != ZIP:
            return []
        from scoring.read.text.archives import opened

        with opened(self.source) as archive:
            return archive.namelist()

    def _header_is_tags(self, table: "Table") -> bool:
        """Whether the header is just a line of tags, such as `photo, label`."""
        header = table.header
        if not self.is_text or header.names_id or not self.wanted.is_met(table.columns):
            return False
        starts_with_id = 0 not in header.found.values() and re.match(r"\S*[1-9]", table.names[0])
        if "tag1" in header.found and not table.name_of("tag1").isdigit():
            return False
        if starts_with_id or sum(sum(map(bool, row)) > 1 for row in header.above) > 5:
            return True
        if not self.line_ids:
            return False
        below = "".join(islice(self.source.lines(), header.line, header.line + 20))
        cells = set(map(str.strip, re.split(r'[,;|"\t\r\n]', below)))
        return cells.isdisjoint(self.line_ids.photos)
