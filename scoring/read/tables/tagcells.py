"""How a cell of several tags splits: decided once for a whole column."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from itertools import filterfalse, islice
from typing import Any

from scoring.errors import InputError, counted, quoted
from scoring.read.tables.literals import EMPTY_LISTS, QUOTED_LIST, parse_list, tags_of
from scoring.read.text.source import Source
from scoring.read.text.values import read_tag

_LIST, _SPACE = "list", "space"
_NAMES = {",": "commas", ";": "semicolons", "|": "vertical bars", "\t": "tabs", "\n": "line breaks"}
_SPELLED = {
    "comma": ",",
    "semicolon": ";",
    "pipe": "|",
    "tab": "\t",
    "\\t": "\t",
    " ": _SPACE,
    "whitespace": _SPACE,
}
_BRACKETED = re.compile(r"\[[^\[\]]*\]")


class TagSplitter:
    """Called with a cell, gives its tags, cleaned and checked."""

    def __init__(self, separator: str, doubt: str = "") -> None:
        self.separator, self._doubt = separator, doubt

    @property
    def is_list(self) -> bool:
        return self.separator == _LIST

    def __call__(self, cell: str) -> list[str]:
        return list(map(read_tag, self.split(cell)))

    def split(self, cell: str) -> list[str]:
        """The tags as they are written."""
        if self.separator == _LIST:
            return tags_of(self.parse(cell))
        if self.separator == _SPACE:
            return cell.split()
        parts = cell.split(self.separator)
        if '"' in cell and self.separator in ",;|\t" and len(self.separator) == 1:
            try:
                parts = next(
                    csv.reader([cell], delimiter=self.separator, skipinitialspace=True, strict=True)
                )
            except csv.Error:
                parts = cell.split(self.separator)
        return [part for part in map(str.strip, parts) if part]

    def parse(self, cell: str) -> Any:
        """A list, or a mapping from tag to score."""
        return parse_list(cell) if self.separator == _LIST else self.split(cell)

    def tell(self, source: Source, subject: str) -> None:
        if self.separator == _LIST:
            source.note(f"{subject} are read as lists.")
            return
        at = (_NAMES | {_SPACE: "white space"}).get(self.separator, quoted(self.separator))
        if self._doubt:
            source.warn(
                f"{subject} are split at {at}, but {self._doubt}. "
                "If that is wrong, set --tag-separator."
            )
        else:
            source.note(f"{subject} are split at {at}.")


def _count(cells: Iterable[str]) -> Counter[str]:
    """How many cells there are of each kind."""
    counts: Counter[str] = Counter()
    filled = filter(None, cells)
    while batch := list(islice(filled, 4096)):
        counts["filled"] += len(batch)
        joined = "".join(batch)
        if any(mark in joined for mark in "[({"):
            counts["bracketed"] += sum(map(bool, map(_BRACKETED.fullmatch, batch)))
            others = [
                cell for cell in filterfalse(QUOTED_LIST.match, batch) if cell not in EMPTY_LISTS
            ]
            counts[_LIST] += len(batch) - len(others)
            batch = others
        counts["several"] += sum("," in cell or cell.count(" ") > 1 for cell in batch)
        for mark in (*_NAMES, " "):
            if mark in joined:
                counts[mark] += sum(mark in cell for cell in batch)
    return counts


def choose_splitter(cells: Iterable[str], separator: str | None = None) -> TagSplitter:
    """A list literal, else commas or semicolons, else white space; or `separator`, a character or
    its name.
    """
    if separator is not None:
        if not separator:
            raise InputError(
                "The tag separator is empty. "
                "Give a character, or comma, semicolon, tab, space or list."
            )
        return TagSplitter(_SPELLED.get(separator, separator))
    counts = _count(cells)
    if counts[_LIST] >= max(1, counts["several"]) or counts["bracketed"] == counts["filled"] > 0:
        return TagSplitter(_LIST)
    # The rarer separators count only where most cells have them. Of two as frequent, a comma is the
    # likelier in a tag.
    marks = [mark for mark in "\t\n|" if 2 * counts[mark] > counts["filled"]] + [
        mark for mark in ";," if counts[mark]
    ]
    if not marks:
        return TagSplitter(_SPACE)
    best = max(marks, key=counts.__getitem__)
    if 2 * counts[best] < counts[" "]:
        return TagSplitter(
            best, f"those are in only {counts[best]:,} of {counted(counts['filled'], 'cell')}"
        )
    if other := next((mark for mark in marks if mark != best), None):
        return TagSplitter(
            best, f"there are also {_NAMES[other]} in {counted(counts[other], 'cell')}"
        )
    return TagSplitter(best)
