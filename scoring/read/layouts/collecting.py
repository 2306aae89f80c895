"""From one cell of tags for each photo to listings: the last part of most layouts."""

import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import numpy as np

from scoring.core.taglists import Coder, TagLists, starts_of
from scoring.core.vectors import are_vectors
from scoring.errors import InputError, counted, quoted, some
from scoring.read.cells import numeric
from scoring.read.cells.literals import parse_list
from scoring.read.cells.objects import Unpacker, with_numbers
from scoring.read.cells.splitting import LIST, NUMBERED, SPACE, Splitter, choose_for_answers
from scoring.read.entries.columns import Coded, Entries, check_system_count, duplicates
from scoring.read.entries.listing import Listing, Values
from scoring.read.given.document import Document
from scoring.read.layouts.scores import column_names, read_scores, to_block
from scoring.read.text.values import placed, read_id, read_name, read_tag

_SAMPLE = 50
#: Places a problem at a row.
_Error = Callable[[str, int], InputError]


@dataclass
class Cells:
    """A row for each photo, or for each system's photo."""

    photos: Sequence[str]
    #: Text, lists or objects.
    values: Sequence[Any]
    #: From a row to its line.
    line_of: Callable[[int], int | None] = lambda row: None
    subject: str = "the tags"
    systems: Sequence[str] | None = None
    #: "rank" or "score", and for each row a list of those that stands beside its tags.
    numbers: tuple[str, Sequence[Any]] | None = None
    #: Names the place of a row, where that is a file of its own.
    files: Sequence[str] | None = None


def read_cells(document: Document, cells: Cells) -> list[Listing]:
    source = document.source

    def error(problem: str, row: int) -> InputError:
        file = cells.files[row] if cells.files else source.name
        return InputError(problem, file=file, line=cells.line_of(row))

    coder = Coder()
    codes = coder(cells.photos)
    photos = Coded(coder.texts, codes).checked(read_id, error)
    sample = list(islice(filter(None, cells.values), _SAMPLE))
    if width := _vector_width(document, sample):
        if len(photos.texts) < len(codes):
            raise source.error("a photo has several vectors. Give a file for each system.")
        tags = column_names(document, width)
        return [read_scores(document, photos.texts, tags, _blocks(cells, width, error))]
    whole, listings = _unpacked(document, cells, _parsed(document, cells, sample), error), []
    for system, rows in _rows_by_system(document, cells, photos, whole.lists).items():
        wanted = np.zeros(len(codes), bool)
        wanted[rows] = True
        listing = replace(whole) if wanted.all() else whole.keep(wanted.repeat(whole.lists.lengths))
        starts = starts_of(whole.lists.lengths[rows])
        listing.lists = TagLists(listing.lists.vocabulary, listing.lists.codes, starts)
        listing.photos = [photos.texts[code] for code in photos.codes[rows].tolist()]
        listings.append(replace(listing, system=system))
    return listings


def _unpacked(document: Document, cells: Cells, values: Iterator[Any], error: _Error) -> Listing:
    """A list for each row: by score, with ties as they came. The photos are left to the caller."""
    unpack, coder, unscored = Unpacker(document.options.columns), Coder(), 0
    codes, lengths, scores = array("i"), array("q"), dict[int, list[float]]()
    for row, photo in enumerate(cells.photos):
        try:
            tags, numbers = unpack(next(values))
        except InputError as fault:
            raise error(f"photo {quoted(photo)}: {fault.problem}", row) from None
        codes.extend(map(coder.code, tags))
        lengths.append(len(tags))
        if numbers:
            scores[row] = numbers
        elif tags:
            unscored += 1
    document.understood.columns |= unpack.roles
    if unpack.unread:
        document.source.warn(
            f"the tags are taken in the order written, and {some(unpack.unread)} is not read. "
            f"If it is a score, give --column score={next(iter(unpack.unread))}."
        )
    owners = np.arange(len(lengths), dtype=np.int32).repeat(lengths)
    coded = Coded(coder.texts, np.frombuffer(codes, np.int32))
    coded = coded.checked(read_tag, lambda problem, entry: error(problem, int(owners[entry])))

    def line_of(entry: int) -> int:
        return cells.line_of(int(owners[entry])) or 0

    if not scores:
        return Listing([], TagLists(*coded, starts_of(lengths)), line_of=line_of)
    filled = (scores.get(row) or range(length, 0, -1) for row, length in enumerate(lengths))
    flat = np.fromiter(chain.from_iterable(filled), np.float64, len(codes))
    as_ranks = not unscored and document.take_scores_as_ranks()
    flat = -flat if as_ranks else flat
    entries = Entries(document.source, Coded([""] * len(lengths), owners), coded, flat, line_of)
    listing = entries.grouped(entries.score_order(stable=True), Values.SCORES)
    if unscored:
        return replace(listing, kind=Values.NONE, values=None)
    return replace(listing, like_ranks=entries.count_up())


def _vector_width(document: Document, sample: list[Any]) -> int:
    """The length of the cells' vectors of flags or scores; 0 if they are something else."""
    rows = []
    for value in sample:
        if not (row := numeric.as_numbers(numeric.vector(value))):
            return 0
        rows.append(row)
    if (
        not rows
        or len(rows[0]) < 2
        or 2 * sum(len(row) == len(rows[0]) for row in rows) <= len(rows)
    ):
        return 0
    if document.options.layout == "matrix":
        document.hints.used.add("layout")
        return len(rows[0])
    alike = are_vectors(rows, document.hints.classes)
    return (
        len(rows[0]) if alike and not numeric.pair_pattern(list(map(numeric.flat, sample))) else 0
    )


def _blocks(cells: Cells, width: int, error: _Error) -> Iterator[Any]:
    for first in range(0, len(cells.values), 256):
        rows = list(map(numeric.vector, cells.values[first : first + 256]))
        for row, items in enumerate(rows, first):
            if len(items) != width:
                found = counted(len(items), "number")
                raise error(
                    f"this vector has {found}, and the first has {width}. Complete it.", row
                )
        yield to_block(rows)


def _parsed(document: Document, cells: Cells, sample: list[Any]) -> Iterator[Any]:
    """Each row's list or object."""
    values: Any = cells.values
    texts = all(type(value) is str for value in values)
    separator = document.options.tag_separator or None
    # Among lists, a text is a single tag.
    splitter = choose_for_answers(values, separator) if texts else Splitter(LIST)
    if texts and splitter.separator == LIST:
        sample = [value for value in sample if value.count("[") == 1 and "(" not in value]
        sample = [value.replace("'", "").replace('"', "").strip("[]") for value in sample]
    flat = list(map(numeric.flat, sample))
    # An item of a JSON list, such as "web 2.0", is one tag.
    whole = document.json and not texts and not re.search(r"[\t:=(] ?-?[0-9.]", " ".join(flat))
    if not whole and splitter.separator != NUMBERED and (pattern := numeric.pair_pattern(flat)):
        if texts and splitter.separator == LIST:
            values = [splitter.parse(value) for value in values]
        pairs = [numeric.split_pairs(pattern, numeric.flat(value)) for value in values]
        if None not in pairs:
            document.source.note(f"{cells.subject} alternate with their scores.")
            return iter(pairs)
    if texts:
        splitter.tell(document.source, cells.subject)
        document.understood.separator = splitter.separator
        if splitter.given:
            document.hints.used.add("tag_separator")
        elif separator and splitter.separator != SPACE:
            document.source.warn(f"--tag-separator does not fit {cells.subject}.")
        values = map(splitter.parse, cells.values)
    if not cells.numbers:
        return (value for value in values)
    noun, numbers = cells.numbers
    return (
        with_numbers(tags, _listed(cell), noun) for tags, cell in zip(values, numbers, strict=True)
    )


def _listed(cell: Any) -> list[Any]:
    if isinstance(cell, str) and cell.startswith("c("):
        return list(parse_list(cell) if '"' in cell else numeric.vector(cell[1:]))
    return list(numeric.vector(cell.replace("|", " ") if isinstance(cell, str) else cell))


def _rows_by_system(
    document: Document, cells: Cells, photos: Coded, lists: TagLists
) -> dict[str | None, list[int]]:
    """Without the rows that only repeat an earlier one."""
    if cells.systems is None and len(photos.texts) == len(lists):
        return {None: list(range(len(lists)))}
    firsts: dict[str | None, dict[int, int]] = {}
    again = []
    for row, code in enumerate(photos.codes.tolist()):
        with placed(document.source, cells.line_of(row) if cells.systems else None):
            system = read_name(cells.systems[row]) if cells.systems else None
        first = firsts.setdefault(system, {}).setdefault(code, row)
        if first != row and lists[first] != lists[row]:
            raise document.source.error(
                f"photo {quoted(photos.texts[code])} has other tags on line "
                f"{cells.line_of(first) or first + 1}. Keep one of the two entries; or, if the "
                "table has one tag a row, give --layout long.",
                cells.line_of(row),
            )
        if first != row:
            again.append(row)
    check_system_count(document.source, len(firsts))
    if again:
        document.source.warn(duplicates(len(again), cells.line_of(again[0])))
    return {system: list(rows.values()) for system, rows in firsts.items()}
