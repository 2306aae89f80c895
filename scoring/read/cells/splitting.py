"""How a cell of several tags splits: decided once for a whole column."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from scoring.errors import InputError, counted, quoted
from scoring.read.cells.literals import EMPTY_LISTS, QUOTED_LIST, parse_list
from scoring.read.text.source import Named

LIST, NUMBERED, SPACE = "list", "numbered", "space"
_NAMES = {",": "commas", ";": "semicolons", "|": "vertical bars", "\t": "tabs", "\n": "line breaks"}
_SPELLED = {
    **{"comma": ",", "semicolon": ";", "pipe": "|", "tab": "\t", "\\t": "\t"},
    **{"newline": "\n", "\\n": "\n", " ": SPACE, "whitespace": SPACE},
}
_BRACKETED = re.compile(r"\[[^\[\]]*\]")
_FENCED = re.compile(r"```\w*\s*(.*?)\s*```", re.DOTALL)
# As language models answer: "1. sea", "2) sun" or "- sky".
_ITEMS = [
    re.compile(rf"^{mark}[ \t]*(.*)", re.MULTILINE)
    for mark in (r"[ \t]*[0-9]{1,3}[.):](?![0-9])", r"[-*•](?=\s)", r"[ \t]*[-*•](?=\s)")
]
# What they say before the tags, and after each.
_LEAD = re.compile(
    r"(?i)[^,;|:\n]{0,80}\b(?:(?:hash)?tags|keywords|labels)\b[^,;|:\n]{0,60}:\**\s+"
)
_REMARK = re.compile(r":\**\s|\s[-–—]\s|\s\(")
_NUMBERED = re.compile(
    r"(?m)^[ \t]*(?:1[.):](?![0-9])(?:.*\n)*?.*?\b2[.):](?![0-9])|([-*•] ).*\n\1)"
)


class Splitter(NamedTuple):
    separator: str
    #: Why it may be the wrong one.
    doubt: str = ""
    #: The user chose it.
    given: bool = False
    #: An example of the words around the tags that are left out.
    aside: str = ""

    def parse(self, cell: str) -> Any:
        """A list, or a mapping from tag to score."""
        if self.separator == LIST:
            return parse_list(_unfenced(cell))
        if (self.aside or self.separator == NUMBERED) and (lead := _LEAD.match(cell)):
            cell = cell[lead.end() :].removesuffix(".")
        if self.separator == SPACE:
            return cell.split()
        if self.separator == NUMBERED:
            parts = [_REMARK.split(item)[0].strip(' \t\r*"`,;.') for item in _items(cell)]
            return list(filter(None, parts))
        parts = cell.split(self.separator)
        if '"' in cell and self.separator in (",", ";", "|", "\t"):
            with suppress(csv.Error):
                [parts] = csv.reader(
                    [cell], delimiter=self.separator, skipinitialspace=True, strict=True
                )
        return [part for part in map(str.strip, parts) if part]

    def tell(self, source: Named, subject: str) -> None:
        at = (_NAMES | {SPACE: "white space"}).get(self.separator, quoted(self.separator))
        if self.aside:
            source.warn(f"text such as {quoted(self.aside)} is taken for no tag, and left out.")
        if self.separator == LIST:
            source.note(f"{subject} are read as lists.")
        elif self.separator == NUMBERED:
            source.note(f"{subject} are read as numbered lists, without the text around them.")
        elif self.doubt:
            source.warn(
                f"{subject} are split at {at}, but {self.doubt}. "
                "If that is wrong, set --tag-separator."
            )
        else:
            source.note(f"{subject} are split at {at}.")


def _unfenced(cell: str) -> str:
    fenced = cell.startswith("```") and _FENCED.fullmatch(cell)
    return fenced[1] if fenced else cell


def _items(cell: str) -> list[str]:
    """Those of the outermost list, each with any remark after it."""
    found = [pattern.findall(cell) for pattern in _ITEMS]
    items: list[str] = next((each for each in found if each[1:]), found[0] or found[2])
    if len(items) == 1:
        items = re.split(r"[,;\s]\s*[0-9]{1,3}[.):](?![0-9])", items[0])
    return items or re.split(r"[,\n]", cell)


def _aside(cell: str, separator: str) -> str:
    """Words in the cell that are neither a tag nor plainly prose around a list."""
    if separator != NUMBERED:
        lead = ":" in cell and separator != LIST and _LEAD.match(cell)
        return lead[0].strip() if lead else ""
    items = _items(cell)
    remarks = [item[found.start() :] for item in items if (found := _REMARK.search(item))]
    remarks += [item for item in _ITEMS[2].findall(cell) if item not in items]
    return remarks[0].strip() if remarks else ""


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
                cell
                for cell in map(_unfenced, batch)
                if not QUOTED_LIST.match(cell) and cell not in EMPTY_LISTS
            ]
            counts[LIST] += len(batch) - len(others)
            batch = others
        if any(mark in joined for mark in ("1.", "1)", "1:", "\n")):
            counts[NUMBERED] += sum(bool(_NUMBERED.search(cell[:2000])) for cell in batch)
        counts["several"] += sum("," in cell or cell.count(" ") > 1 for cell in batch)
        for mark in (*_NAMES, " "):
            if mark in joined:
                counts[mark] += sum(mark in cell for cell in batch)
    return counts


def choose_for_answers(cells: Sequence[str], separator: str | None) -> Splitter:
    """As `choose_splitter`, for cells that a language model may have written."""
    splitter = choose_splitter(cells, separator)
    asides = (_aside(cell, splitter.separator) for cell in cells)
    return splitter._replace(aside=next(filter(None, asides), ""))


def choose_splitter(cells: Iterable[str], separator: str | None = None) -> Splitter:
    """A list, else punctuation, else white space; or `separator`, a character or its name."""
    if separator == "":
        raise InputError(
            "The tag separator is empty. Give a character, or comma, semicolon, tab, space or list."
        )
    counts = _count(cells)
    if counts[LIST] == counts["filled"] > 0:
        return Splitter(LIST, given=separator == LIST)
    if 10 * counts[NUMBERED] > counts["filled"]:
        return Splitter(NUMBERED)
    separator = separator and _SPELLED.get(separator, separator)
    # One option serves all files, and "space" is not meant for a file that has none.
    if separator and (separator != SPACE or counts[" "] or counts["\t"] or counts["\n"]):
        return Splitter(separator, given=True)
    if counts[LIST] >= max(1, counts["several"]) or counts["bracketed"] == counts["filled"] > 0:
        return Splitter(LIST)
    # A rare bar among cells of many words is part of a tag. Of two marks that are as frequent, a
    # comma is the likelier in a tag.
    most = [mark for mark in "\t\n" if 2 * counts[mark] > counts["filled"]]
    bars = ["|"] if 2 * counts["|"] > counts["several"] else []
    marks = most + bars + [mark for mark in ";," if counts[mark]]
    marks = marks or [mark for mark in "\t\n" if 2 * counts[mark] > counts["several"]]
    if not marks:
        rare = f"there are vertical bars in {counted(counts['|'], 'cell')}"
        return Splitter(SPACE, rare if 20 * counts["|"] > counts["filled"] else "")
    best = max(marks, key=counts.__getitem__)
    if 2 * counts[best] < counts[" "]:
        cells_with = f"{counts[best]:,} of {counted(counts['filled'], 'cell')}"
        return Splitter(best, f"those are in only {cells_with}")
    if other := next((mark for mark in marks if mark != best), None):
        return Splitter(best, f"there are also {_NAMES[other]} in {counted(counts[other], 'cell')}")
    return Splitter(best)
