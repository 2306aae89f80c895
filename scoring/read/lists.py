"""Shapes that give a photo's tags all at once: wide tables, JSON, and one line of tags
per photo.
"""

import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from scoring.core.taglists import Coder, TagLists, repeated, starts_of
from scoring.errors import InputError, counted, quoted
from scoring.read.ids import Ids
from scoring.read.tables import Table, choose_splitter
from scoring.read.tables.columns import name_key
from scoring.read.tables.literals import by_score, parse_list, scored_tags
from scoring.read.text.entries import Coded, Listing, Values, check_system_count, duplicates
from scoring.read.text.jsontext import line_of_key
from scoring.read.text.source import Source
from scoring.read.text.values import read_id, read_name, read_tag


class _Builder:
    """Collects one system's lists. Ids and tags are checked at the end, each distinct one once."""

    def __init__(self, source: Source, line_of: Callable[[int], int | None] | None = None) -> None:
        self.source, self.lines = source, array("q")
        self._line_of = line_of or self.lines.__getitem__
        self._photos: list[str] = []
        self._codes: list[int] = []
        self._coder, self._lengths, self._scores = Coder(), array("q"), array("d")

    def add(self, line: int, photo: str, value: Any) -> None:
        """`value` is a list of tags, or tags with scores."""
        self.lines.append(line)
        self._photos.append(photo)
        try:
            tags, scores = scored_tags(value)
        except InputError as error:
            raise self._error(
                f"photo {quoted(photo)}: {error.problem}", len(self.lines) - 1
            ) from None
        if scores:
            falling = sorted(scores, reverse=True)
            tags = tags if falling == scores else by_score(tags, scores)
            self._scores.fromlist(falling)
        self._codes.extend(map(self._coder.code, tags))
        self._lengths.append(len(tags))

    def _error(self, problem: str, row: int) -> InputError:
        return self.source.error(problem, self._line_of(row))

    def finish(self, system: str | None = None) -> Listing:
        starts, coder = starts_of(self._lengths), Coder()
        tags = Coded(self._coder.texts, np.array(self._codes, np.int32)).checked(
            read_tag,
            lambda problem, entry: self._error(
                problem, int(starts.searchsorted(entry, "right")) - 1
            ),
        )
        codes = coder(self._photos)
        photos = Coded(coder.texts, codes).checked(read_id, self._error)
        listing = Listing(photos.texts, TagLists(*tags, starts), system=system)
        if len(self._scores) == len(self._codes) > 0:
            listing.kind, listing.values = Values.SCORES, np.array(self._scores)
        if len(photos.texts) < len(photos.codes):
            self._drop_duplicates(listing, photos)
        return listing

    def _drop_duplicates(self, listing: Listing, photos: Coded) -> None:
        lists, again = listing.lists, repeated(photos.codes)
        _, firsts = np.unique(photos.codes, return_index=True)
        for row, first in zip(again.tolist(), firsts[photos.codes[again]].tolist(), strict=True):
            if lists[row] != lists[first]:
                raise self._error(
                    f"photo {quoted(photos.at(row))} has other tags on line "
                    f"{self._line_of(first)}. Keep one of the two entries; or, if the table has "
                    "one tag a row, name the column tag.",
                    row,
                )
        self.source.warn(duplicates(len(again), self._line_of(int(again[0]))))
        if listing.values is not None:
            listing.values = listing.values[
                TagLists([], np.arange(len(lists.codes)), lists.starts).take(firsts).codes
            ]
        listing.lists = lists.take(firsts)


def numbered_columns(table: Table) -> list[int]:
    """The positions of tag1, tag2, …, in the order of their numbers."""
    keys = [name_key(cell) for cell in table.header.cells]
    pattern = re.compile(re.escape(keys[table.columns["tag1"]].rstrip("01")) + "([0-9]{1,9})")
    numbered = [
        (int(match[1]), place)
        for place, key in enumerate(keys)
        if (match := pattern.fullmatch(key))
    ]
    return [place for _, place in sorted(numbered)]


def _with_numbers(tags: Any, cell: str, noun: str) -> list[dict[str, Any]]:
    numbers = parse_list(cell) if cell.startswith(("[", "c(")) else re.findall(r"[^\s,;|]+", cell)
    if not isinstance(tags, list) or len(tags) != len(numbers):
        raise InputError(
            f"there are {counted(len(tags), 'tag')} but {counted(len(numbers), noun)}. "
            "Give one for each."
        )
    return [{"tag": tag, noun: number} for tag, number in zip(tags, numbers, strict=True)]


def read_wide(table: Table, column: str, tag_separator: str | None) -> list[Listing]:
    """A row per photo, with its tags in `column`, or in numbered columns if that is `tag1`."""
    source, builders = table.source, dict[str | None, _Builder]()
    places = numbered_columns(table) if column == "tag1" else []
    splitter = None if places else table.tag_splitter(column, tag_separator)
    # The column of ranks, or else of scores, that goes with a cell of tags.
    noun = next((noun for noun in ("rank", "score") if f"{noun}s" in table), None)
    for row in table.rows():
        try:
            if splitter:
                value = splitter.parse(row[column])
                if noun and column != "gold_tags":
                    value = _with_numbers(value, row[f"{noun}s"], noun)
            else:
                value = [table.text(row.cells[place]) for place in places]
            system = read_name(row["system"]) if "system" in table else None
        except InputError as error:
            raise row.error(error.problem) from None
        if system not in builders:
            builders[system] = _Builder(source)
            check_system_count(source, len(builders))
        builders[system].add(row.line, row["photo_id"], value)
    return [builder.finish(system) for system, builder in builders.items()]


def read_mapping(
    source: Source, text: str, mapping: dict[str, Any], tag_separator: str | None
) -> Listing:
    """`{id: [tags]}` or `{id: {tag: score}}`, parsed from `text`."""
    builder = _Builder(source, lambda row: line_of_key(text, list(mapping)[row]))
    splitter = None
    if all(type(value) is str for value in mapping.values()):
        splitter = choose_splitter(mapping.values(), tag_separator)
        splitter.tell(source, "the tags")
    for photo, value in mapping.items():
        try:
            tags = splitter.parse(value) if splitter else value
        except InputError as error:
            raise source.error(error.problem, line_of_key(text, photo)) from None
        builder.add(0, photo, tags)
    return builder.finish()


def read_aligned(source: Source, values: Sequence[Any], ids: Ids) -> Listing:
    """A JSON list with one list of tags per id."""
    if len(values) != len(ids.photos):
        raise _other_count(source, counted(len(values), "list"), ids, None)
    return read_pairs(
        source, ((0, photo, value) for photo, value in zip(ids.photos, values, strict=True))
    )


def read_pairs(source: Source, entries: Iterable[tuple[int, str, Any]]) -> Listing:
    """Each entry is a line, a photo and its tags."""
    builder = _Builder(source)
    for entry in entries:
        builder.add(*entry)
    return builder.finish()


def _other_count(source: Source, found: str, ids: Ids, line: int | None) -> InputError:
    return source.error(
        f"it has {found} of tags, but {ids.name} has {counted(len(ids.photos), 'id')}. "
        "Give one for each id, in the same order; an empty line stands for a photo without tags.",
        line,
    )


def read_lines(source: Source, ids: Ids, tag_separator: str | None) -> Listing:
    """One line of tags for each id."""
    photos = ids.photos
    cells = list(map(str.strip, source.lines()))
    lines: Sequence[int] = range(1, len(cells) + 1)
    if len(cells) > len(photos):
        filled = [line for line in lines if cells[line - 1]]
        if len(filled) == len(photos):
            if filled[-1] > len(photos):
                source.note(f"skipped {counted(len(cells) - len(photos), 'blank line')}.")
            lines, cells = filled, [cells[line - 1] for line in filled]
        elif not any(cells[len(photos) :]):
            lines, cells = lines[: len(photos)], cells[: len(photos)]
    if len(cells) != len(photos):
        raise _other_count(
            source, counted(len(cells), "line"), ids, min(len(cells), len(photos) + 1)
        )
    first = zip(photos[:9], cells, strict=False)
    if len(photos) > 1 and all(re.match(rf"{re.escape(id_)}[\s,;]", cell) for id_, cell in first):
        raise source.error(
            "each line starts with its photo's id. "
            "Remove the ids, or add the header photo_id,tags.",
            1,
        )
    splitter, builder = choose_splitter(cells, tag_separator), _Builder(source)
    splitter.tell(source, "the tags")
    for line, photo, cell in zip(lines, photos, cells, strict=True):
        try:
            value = splitter.parse(cell)
        except InputError as error:
            raise source.error(error.problem, line) from None
        builder.add(line, photo, value)
    return builder.finish()
